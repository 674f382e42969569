"""Saying which outputs of a notebook changed."""

from itertools import zip_longest
from os.path import commonprefix

from nbformat import NotebookNode

from companion.text import one_line


def changed_outputs(before: NotebookNode, after: NotebookNode) -> list[str]:
    """For each cell whose output changed: the cell, and the first line that differs."""
    changes = []
    for number, (old, new) in enumerate(zip(before.cells, after.cells, strict=True), 1):
        pairs = zip_longest(_lines(old), _lines(new), fillvalue="(nothing)")
        if differing := next((pair for pair in pairs if pair[0] != pair[1]), None):
            start = max(0, len(commonprefix(differing)) - 50)
            was, now = (("..." if start else "") + one_line(line[start:], 100) for line in differing)
            changes.append(f"  cell {number}: {one_line(new.source, 60)}\n    was: {was}\n    now: {now}")
        elif _rich_forms(old) != _rich_forms(new):
            changes.append(f"  cell {number}: {one_line(new.source, 60)}\n    the text is the same, but not its look")
    return changes


def _lines(cell: NotebookNode) -> list[str]:
    texts = (
        output.get("text") or output.get("data", {}).get("text/plain") or output.get("evalue", "")
        for output in cell.get("outputs", [])
    )
    return [line for text in texts for line in text.splitlines()]


def _rich_forms(cell: NotebookNode) -> list[NotebookNode]:
    return [output.data for output in cell.get("outputs", []) if "data" in output]
