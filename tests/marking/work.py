"""Students' notebooks and exports, made to order."""

import csv
import io
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

from companion.exercises import EXERCISES

IMPORTS = "from companion.exercises import check"
WARM_UP = EXERCISES["0.1"].solution_cell
THIRD = [exercise for exercise in EXERCISES.values() if exercise.lesson == 3]


def solved(*exercises):
    return [exercise.solution_cell for exercise in exercises]


def notebook(*cells, **metadata):
    cells = [new_code_cell(cell) if isinstance(cell, str) else cell for cell in (IMPORTS, *cells)]
    return new_notebook(cells=cells, metadata=metadata)


def saved(*cells, **metadata):
    return nbformat.writes(notebook(*cells, **metadata)).encode()


def hand_in(path, *cells, **metadata):
    lay_out(path.parent, {path.name: saved(*cells, **metadata)})
    return str(path)


def lay_out(folder, files):
    """A name that ends in / is an empty folder."""
    for name, content in files.items():
        path = Path(folder, name)
        (path if name.endswith("/") else path.parent).mkdir(parents=True, exist_ok=True)
        if not name.endswith("/"):
            path.write_bytes(content)
    return Path(folder)


def zipped(files):
    content = io.BytesIO()
    with ZipFile(content, "w", ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def rows_of(text):
    assert text.startswith("\ufeff")
    return list(csv.DictReader(io.StringIO(text[1:], newline="")))


def rows_in(path):
    return rows_of(Path(path).read_bytes().decode("utf-8"))
