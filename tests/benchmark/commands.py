"""The `companion` commands, each as a whole process, on a few notebooks and on ten times as many or more."""

import csv
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from companion.cli.notebooks import choose_lessons, read_notebook, write_notebook
from companion.exercises import EXERCISES
from companion.text import count
from tests.benchmark.processes import python, require, seconds_of
from tests.benchmark.report import Section, figure, table

LESSON = "03"
CLASSES = (8, 80)


def companion(*words) -> float:
    return seconds_of(partial(python, "-m", "companion", *words))


def hand_in(folder: Path, learners: int) -> None:
    """Copies of the lesson, with every exercise solved."""
    (path,) = choose_lessons([LESSON])
    notebook = read_notebook(path)
    for cell in notebook.cells:
        for key, exercise in EXERCISES.items():
            if "exercise" in cell.metadata.get("tags", []) and f'check("{key}"' in cell.source:
                cell.source = exercise.solution_cell
    for number in range(learners):
        write_notebook(notebook, folder / f"learner_{number}.ipynb")


def marking(learners: int) -> list[str]:
    with TemporaryDirectory() as scratch:
        hand_in(Path(scratch), learners)
        gradebook = Path(scratch, "marks.csv")
        seconds = companion("check", scratch, "--jobs", 2, "--csv", gradebook)  # It fails unless all are right.
        rows = list(csv.reader(gradebook.read_text(encoding="utf-8-sig").splitlines()))
    require(len(rows) == learners + 1, f"The gradebook has {len(rows) - 1} rows for {learners} learners.")
    return ["`companion check --jobs 2`", f"{learners} copies of lesson {LESSON}", figure(seconds)]


def exporting(command: str, lessons: list[str]) -> list[str]:
    wanted = len(choose_lessons(lessons))
    with TemporaryDirectory() as scratch:
        seconds = companion(command, scratch, *lessons)
        require(len(list(Path(scratch).iterdir())) == wanted, f"companion {command} did not write a file a lesson.")
    return [f"`companion {command}`", count(wanted, "lesson"), figure(seconds)]


def refreshing() -> list[str]:
    with TemporaryDirectory() as scratch:
        return [
            "`companion record`, by replay",
            f"lesson {LESSON}",
            figure(companion("record", LESSON, "--out", scratch)),
        ]


def measure() -> Section:
    companion("--help")  # Bytecode is made only once.
    rows = [["`companion --help`", "", figure(companion("--help"))], refreshing()]
    print("  exports", file=sys.stderr)
    rows += [exporting(command, lessons) for command in ("colab", "slides") for lessons in ([LESSON], [])]
    print("  marking", file=sys.stderr)
    rows += map(marking, CLASSES)
    return Section([table(["Command", "Size", "Seconds"], rows)], packages=["nbclient", "nbconvert"])
