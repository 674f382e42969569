"""`companion check`: mark the exercises in learners' notebooks."""

import argparse
import asyncio
import os
from pathlib import Path

from companion.cli.marking import CELLS_PER_NOTEBOOK, Submission, mark
from companion.cli.notebooks import find_notebooks, write_whole
from companion.cli.reports import gradebook, in_words, junit_xml, plain
from companion.errors import SetupError
from companion.exercises import Status
from companion.text import count, one_line, say

CELL_SECONDS = 40  # Longer than a check gives an endless loop, since its message says more.
MOST_JOBS = 32


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "This runs the learners' code as you, with no sandbox. It never changes their files. "
        "Exit status: 0 if every exercise is right, 1 if not, 2 for a wrong argument."
    )
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a notebook, or a folder to search")
    parser.add_argument("--junit-xml", type=Path, metavar="FILE", help="write each exercise as a test case")
    parser.add_argument("--csv", type=Path, metavar="FILE", help="write a gradebook, with a row for each notebook")
    parser.add_argument(
        "--jobs",
        type=int,
        default=min(os.cpu_count() or 1, 4),
        metavar="N",
        help=f"how many notebooks to run at once, up to {MOST_JOBS} (default: %(default)s)",
    )
    parser.add_argument(
        "--timeout",
        type=int,
        default=CELL_SECONDS,
        metavar="SECONDS",
        help=f"the time for one cell (default: %(default)s); a notebook has {CELLS_PER_NOTEBOOK} times as much",
    )


def run(args: argparse.Namespace) -> int:
    if not 1 <= args.jobs <= MOST_JOBS:
        raise SetupError(f"--jobs must be from 1 to {MOST_JOBS}, but it is {args.jobs}.")
    if args.timeout < 1:
        raise SetupError(f"--timeout must be 1 second or more, but it is {args.timeout}.")
    paths = find_notebooks(args.paths)
    reports = [(file, render) for file, render in [(args.csv, gradebook), (args.junit_xml, junit_xml)] if file]
    _check_report_files([file for file, _ in reports], paths)

    say(f"Marking {count(len(paths), 'notebook')}.")
    submissions = asyncio.run(_mark_all(paths, args.jobs, args.timeout))
    passed = sum(submission.passed for submission in submissions)
    unmarked = sum(bool(submission.problem) for submission in submissions)
    say(f"Full marks: {passed} of {count(len(paths), 'notebook')}." + (f" Not marked: {unmarked}." if unmarked else ""))
    for file, render in reports:
        write_whole(file, render(submissions))
        say(f"Wrote {file}")
    return 0 if passed == len(paths) else 1


def _check_report_files(files: list[Path], submissions: list[Path]) -> None:
    """Before the marking, so that a slip costs neither a learner's work nor the wait."""
    if len({file.resolve() for file in files}) < len(files):
        raise SetupError("--csv and --junit-xml name the same file. Give each its own.")
    for file in files:
        is_submission = file.exists() and any(path.exists() and file.samefile(path) for path in submissions)
        if is_submission or ".ipynb" in file.name.lower():
            raise SetupError(f"{file} is a notebook's name. Give the report its own, such as marks.csv or marks.xml.")
        if file.exists() and not file.is_file():
            raise SetupError(f"{file} is not a file. Give the report a name, such as marks.csv or marks.xml.")
        if not (file.parent.is_dir() and os.access(file.parent, os.W_OK)):
            raise SetupError(f"{file.parent} is not a folder that you can write in. Create it, or choose another.")
        if file.exists():
            try:
                file.open("ab").close()
            except PermissionError:
                raise SetupError(f"{file} cannot be written. Close it if it is open, or choose another.") from None


async def _mark_all(paths: list[Path], jobs: int, cell_seconds: float) -> list[Submission]:
    waiting, marked = iter(paths), dict[Path, Submission]()

    async def work() -> None:
        for path in waiting:
            marked[path] = await mark(path, cell_seconds)
            say(f"[{len(marked)}/{len(paths)}] {_summary(marked[path])}")

    async with asyncio.TaskGroup() as workers:
        for _ in range(jobs):
            workers.create_task(work())
    return [marked[path] for path in paths]


def _summary(submission: Submission) -> str:
    if submission.problem:
        return f"{submission.path}: not marked. {submission.problem}"
    lines = [
        f"{submission.path}: lesson {submission.lesson:02}, {submission.right} of {len(submission.verdicts)} right"
    ]
    for key, verdict in submission.verdicts.items():
        if verdict.status != Status.RIGHT:
            lines.append(f"  {key} {in_words(verdict.status)}: {one_line(plain(verdict.message), 200)}")
    return "\n".join(lines)
