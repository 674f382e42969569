"""Carrying what a learner wrote in one edition of a lesson into the next."""

import ast
import re
from collections import defaultdict
from copy import deepcopy

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell

from companion.cli.my_lessons.cells import (
    CHECK,
    exercises_in,
    fingerprint,
    is_exercise,
    names_made,
    names_used,
    statements,
)

Cells = list[NotebookNode]


def carry_over(old: Cells, copied: dict[str, str], new: Cells) -> Cells:
    """The new cells, with the learner's answers in place, and the cells that they added beside the same neighbours.

    Their edit to one of the lesson's own cells is kept if that cell is still there, unchanged.
    """
    old = [cell for cell in deepcopy(old) if cell.source.strip()]
    places = _places(old, copied, new)
    cells, theirs = list(new), []
    added_before: dict[int, Cells] = defaultdict(list)
    previous = None
    for at, (cell, place) in enumerate(zip(old, places, strict=True)):
        is_theirs = fingerprint(cell) not in copied.values()
        if is_theirs and place is not None:
            cell.id, cell.metadata = new[place].id, new[place].metadata
            cells[place] = cell
            theirs.append(cell)
        elif is_theirs and (cell.get("id") not in copied or is_exercise(cell) or CHECK.search(cell.source)):
            cell.id = f"yours-{at}"  # Its old id may be that of a cell in the new lesson.
            following = next((later for later in places[at:] if later is not None), len(new))
            added_before[following if previous is None else previous + 1].append(cell)
            theirs.append(cell)
            continue
        previous = place
    merged = [cell for at in range(len(cells) + 1) for cell in [*added_before[at], *cells[at : at + 1]]]
    return _with_what_they_need(merged, theirs, old)


def _places(old: Cells, copied: dict[str, str], new: Cells) -> list[int | None]:
    """Where each old cell is in the new lesson. Ids and positions change between editions, so neither is used."""
    free = dict(enumerate(new))
    prints = [fingerprint(cell) for cell in new]

    def take(cell: NotebookNode, may_answer: bool) -> int | None:
        was = copied.get(cell.get("id", ""), fingerprint(cell))
        fitting = (at for at, other in free.items() if prints[at] == was or (may_answer and _answers(cell, other)))
        place = next(fitting, None)
        if place is not None:
            del free[place]
        return place

    places = [take(cell, is_exercise(cell)) for cell in old]
    # Where the starter's cell is gone, the answer is in a cell of their own. A new starter below would overwrite it.
    return [take(cell, cell.cell_type == "code") if at is None else at for cell, at in zip(old, places, strict=True)]


def _answers(cell: NotebookNode, exercise: NotebookNode) -> bool:
    return any(
        number in exercises_in(cell) or re.search(rf"^def {name}\b", cell.source, re.MULTILINE)
        for number, name in exercises_in(exercise).items()
    )


def _with_what_they_need(cells: Cells, theirs: Cells, old: Cells) -> Cells:
    """An answer may use an import or a function that only the old lesson has. Those come along, in one cell."""
    made = set().union(*(names_made(statements(cell)) for cell in cells))
    lacking = {id(cell): names_used(statements(cell)) - made for cell in theirs}
    needed = set().union(*lacking.values())
    makers = [(statement, names_made([statement])) for cell in old for statement in statements(cell)]
    while True:  # A function may use another that stands below it.
        brought = [statement for statement, names in makers if names & needed]
        if (more := names_used(brought) - made) <= needed:
            break
        needed |= more
    if not brought:
        return cells
    first = next(at for at, cell in enumerate(cells) if lacking.get(id(cell), set()) & names_made(brought))
    lines = ["# From the earlier edition of this lesson, since your code uses it.", *map(ast.unparse, brought)]
    return [*cells[:first], new_code_cell("\n".join(lines)), *cells[first:]]
