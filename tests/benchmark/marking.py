"""Marking a class, beside the first release. For another size: python -m tests.benchmark.marking --students 8"""

import argparse
import io
import subprocess
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from companion.marking.sandbox import best_sandbox
from tests.benchmark.processes import ROOT, isolate, require, seconds_of
from tests.benchmark.report import Goal, Section, figure, table

RELEASE = "9c4b0ec"
HAND_IN = "import sys, pathlib, tests.benchmark.commands as c; c.hand_in(pathlib.Path(sys.argv[1]), int(sys.argv[2]))"


def python_in(tree: Path, *arguments) -> None:
    command = ["env", f"PYTHONPATH={tree}", sys.executable, *map(str, arguments)]
    done = subprocess.run(command, cwd=tree, capture_output=True, encoding="utf-8")
    require(done.returncode == 0, f"In {tree}, {arguments} failed:\n{(done.stdout + done.stderr)[-2000:]}")


def seconds_to_mark(tree: Path, students: int, report: str) -> float:
    """Each version marks its own lesson 03, solved. The command fails unless every exercise is right."""
    with TemporaryDirectory() as inbox:
        python_in(tree, "-c", HAND_IN, inbox, students)
        check = partial(python_in, tree, "-m", "companion", "check")
        check(Path(inbox, "learner_0.ipynb"))  # Bytecode is made only once.
        return seconds_of(partial(check, inbox, "--jobs", 2, report, Path(inbox, "marks.csv")))


def measure(students: int = 80) -> Section:
    archive = subprocess.run(["git", "archive", "--format=zip", RELEASE], cwd=ROOT, capture_output=True)
    require(archive.returncode == 0, f"This needs a git clone that holds commit {RELEASE}.")
    with TemporaryDirectory() as released:
        ZipFile(io.BytesIO(archive.stdout)).extractall(released)
        before = seconds_to_mark(Path(released), students, "--csv")
    now = seconds_to_mark(ROOT, students, "--gradebook")
    rows = [
        [f"This version, with {best_sandbox().name}", figure(now)],
        [f"Commit {RELEASE}, with none", figure(before)],
    ]
    goal = Goal(f"Marking {students} students, against commit {RELEASE}", now / before, 1.25, " times")
    return Section([table([f"{students} copies of lesson 03, 2 at a time", "Seconds"], rows)], [goal], ["ipython"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=80)
    students = parser.parse_args().students
    isolate()
    [goal] = (section := measure(students)).goals
    print(*section.tables, " | ".join(goal.row()), sep="\n\n")
    sys.exit(not goal.met)
