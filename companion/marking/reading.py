"""What a notebook's source says: its lessons, where its answers are checked, and whether any was borrowed."""

import ast
import inspect
import re
import warnings
from collections import Counter
from collections.abc import Iterable
from functools import cache

from nbformat import NotebookNode

from companion.cli.notebooks import LESSONS, notebooks_in, read_notebook
from companion.errors import SetupError
from companion.exercises import EXERCISES
from companion.marking.submission import Lesson, Syllabus
from companion.text import clean
from companion.wire import as_object

LONGEST_PARSED = 200_000
"""Characters of a cell. A longer one still runs."""
FEWEST_PASTED = 5
"""Statements. Anyone may write a shorter solution word for word."""
_CHECKS = ("check", "check_examples")
_CHECK_LINE = re.compile(r"""^[^#\n]*?\bcheck(?:_examples)?\(\s*["']([^"'\s]+)["']""", re.MULTILINE)
_IMPORT = re.compile(r"companion\.exercises(\.| import .*)(lesson_\d|capstone)|\]\.solution|\bexec\(.*\bsolution")


class Source:
    def __init__(self, notebook: NotebookNode) -> None:
        numbered = enumerate(notebook.cells, 1)
        self.cells = {number: clean(cell.source) for number, cell in numbered if cell.cell_type == "code"}
        """Each code cell, by its number among all the cells."""
        trees = {number: _parse(code) for number, code in self.cells.items()}
        self.checks = {number: _checks_in(self.cells[number], tree) for number, tree in trees.items()}
        """The exercises that each cell checks, each with the expression for its answer, or "" if that is unclear."""
        nodes = [node for tree in trees.values() if tree for node in ast.walk(tree)]
        self.functions = [node for node in nodes if isinstance(node, ast.FunctionDef)]

    def borrowings(self, keys: Iterable[str]) -> list[str]:
        lines = (line.partition("#")[0][:500] for code in self.cells.values() for line in code.splitlines())
        notes = (
            ["It imports a published solution. An answer that calls one earns nothing."]
            if any(map(_IMPORT.search, lines))
            else []
        )
        written = {form for function in self.functions for form in _forms(function)}
        if pasted := [key for key in keys if key in EXERCISES and _sign_of_a_paste(key) in written]:
            notes.append(f"The answer is the same as the published solution in {', '.join(pasted)}.")
        return notes


def lessons_of(notebook: NotebookNode, source: Source, syllabus: Syllabus) -> list[Lesson]:
    """Its own first: by its metadata, unless its checks say otherwise. Either may have been lost."""
    checked = Counter(
        syllabus.lessons[key] for keys in source.checks.values() for key in keys if key in syllabus.lessons
    )
    defined = {function.name for function in source.functions}
    answered = [each.name for each in syllabus.assignments if defined & {*syllabus.names_in(each.name).values()}]
    stated = as_object(notebook.metadata.get("companion")).get("lesson")
    titled = (_lesson_titles().get(_first_line(cell)) for cell in notebook.cells)
    by_checks = [lesson for lesson, _ in checked.most_common()]
    for guess in [stated, *by_checks, *titled, *answered]:
        for own in (lesson for lesson in by_checks or syllabus.lessons.values() if lesson == guess):
            return list(dict.fromkeys([own, *by_checks]))
    if isinstance(stated, str) and stated:
        raise SetupError(f"This notebook is a handout, {stated:.50}. Name its file with --exercises.")
    raise SetupError("This notebook is not one of the lessons with exercises. Check that it is the right file.")


@cache
def _lesson_titles() -> dict[str, int | None]:
    lessons = map(read_notebook, notebooks_in(LESSONS))
    return {_first_line(lesson.cells[0]): lesson.metadata.get("companion", {}).get("lesson") for lesson in lessons}


def _first_line(cell: NotebookNode) -> str:
    return str(cell.source.strip().partition("\n")[0].strip())


def _parse(code: str) -> ast.Module | None:
    if len(code) > LONGEST_PARSED:
        return None
    for python in (code, re.sub(r"(?m)^([ \t]*)[%!].*", r"\1pass", code)):  # The second has no IPython lines.
        try:
            with warnings.catch_warnings(action="ignore"):
                tree = ast.parse(python)
            ast.unparse(tree)  # What is too deep to write out is too deep to read.
        except (SyntaxError, ValueError, RecursionError, MemoryError):
            continue
        return tree
    return None


def _checks_in(code: str, tree: ast.Module | None) -> dict[str, str]:
    if tree is None:
        return dict.fromkeys(_CHECK_LINE.findall(code), "")
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
    checks = {}
    for call in sorted(calls, key=lambda call: call.lineno):
        if getattr(call.func, "id", None) in _CHECKS or getattr(call.func, "attr", None) in _CHECKS:
            given = dict(zip(["exercise_id", "function"], call.args, strict=False))
            given |= {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
            if isinstance(key := given.get("exercise_id"), ast.Constant):
                checks[str(key.value)] = ast.unparse(given["function"]) if "function" in given else ""
    return checks


@cache
def _sign_of_a_paste(key: str) -> str:
    """A short solution, or a small change to a starter, is given away only by its types, which no starter has."""
    exercise = EXERCISES[key]
    function = ast.parse(inspect.getsource(exercise.solution)).body[0]
    assert isinstance(function, ast.FunctionDef)
    is_long = sum(isinstance(node, ast.stmt) for node in ast.walk(function)) > FEWEST_PASTED
    body, with_types = _forms(function)
    return body if is_long and exercise.starter.strip() in ("", "...") else with_types


def _forms(function: ast.FunctionDef) -> tuple[str, str]:
    """Its body, without and with its parameters, whatever its name, comments and layout."""
    body = "\n".join(map(ast.unparse, function.body[1:] if ast.get_docstring(function) else function.body))
    return body, f"{ast.unparse(function.args)}: {body}"
