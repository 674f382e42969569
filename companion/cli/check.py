"""`companion check`: mark the exercises in learners' notebooks."""

import argparse
import asyncio
import os
import sys
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from companion.cli.folders import make_folder
from companion.cli.notebooks import LESSONS, choose_lessons
from companion.errors import SetupError
from companion.exercises import EXERCISES, Status
from companion.files import write_whole
from companion.marking import feedback
from companion.marking.gradebook import Row, gradebook, row_of
from companion.marking.hand_ins import HandIn, collect
from companion.marking.kernel import Rules
from companion.marking.marker import CELLS_PER_NOTEBOOK, mark
from companion.marking.private import load_assignments
from companion.marking.reports import in_words, junit_xml, notebook_table, plain
from companion.marking.roster import read_roster, with_roster
from companion.marking.sandbox import Sandbox, best_sandbox
from companion.marking.students import students_of
from companion.marking.submission import Lesson, Submission, Syllabus, in_full, right_in
from companion.text import count, one_line, say

CELL_SECONDS = 40  # Longer than a check gives an endless loop, since its message says more.
MOST_JOBS = 32
MEMORY_MB, LEAST_MEMORY_MB = 2_000, 500
NO_SANDBOX = (
    "There is no sandbox on this computer. Accidents are stopped, but a student's code that sets out to can read and "
    "change your files and use the network. "
    + ("Install bubblewrap to get one." if sys.platform == "linux" else "For credit, mark on Linux, which has one.")
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "The learners' code runs in a sandbox, if the system has one, and their files are never changed. "
        "Exit status: 0 if every exercise is right, 1 if not, 2 for a wrong argument."
    )
    add = parser.add_argument
    add("paths", nargs="+", type=Path, metavar="PATH", help="a notebook, a folder, or a ZIP from Moodle or Canvas")
    add("--lessons", nargs="+", default=[], metavar="LESSON", help="the lessons that were set (default: any)")
    add("--exercises", action="append", default=[], type=Path, metavar="FILE", help="a file of private exercises")
    add("--gradebook", type=Path, metavar="FILE", help="write a CSV file with a row for each student")
    add("--roster", type=Path, metavar="FILE", help="the class list, to add those who handed in nothing")
    add("--feedback", type=Path, metavar="FOLDER", help="write a page for each student")
    add("--csv", type=Path, metavar="FILE", help="write a CSV file with a row for each notebook")
    add("--junit-xml", type=Path, metavar="FILE", help="write each exercise as a test case")
    jobs = f"how many notebooks to run at once, up to {MOST_JOBS} (default: %(default)s)"
    add("--jobs", type=int, default=min(os.cpu_count() or 1, 4), metavar="N", help=jobs)
    timeout = f"the time for one cell (default: %(default)s); a notebook has {CELLS_PER_NOTEBOOK} times as much"
    add("--timeout", type=int, default=CELL_SECONDS, metavar="SECONDS", help=timeout)
    add("--memory", type=int, default=MEMORY_MB, metavar="MB", help="for one notebook (default: %(default)s)")


def run(args: argparse.Namespace) -> int:
    _check_options(args)
    assignments = load_assignments(args.exercises)
    names = [assignment.name for assignment in assignments]
    syllabus = Syllabus(assignments, [*dict.fromkeys(map(_lesson_number, args.lessons)), *names])
    roster = read_roster(args.roster) if args.roster else None
    inputs = [*args.exercises, *filter(None, [args.roster])]
    reports = [file for file in (args.gradebook, args.csv, args.junit_xml) if file]
    with TemporaryDirectory(prefix="companion-export-", ignore_cleanup_errors=True) as unpacked:
        hand_ins = collect(args.paths, Path(unpacked), [*inputs, *reports, *filter(None, [args.feedback])])
        work = [hand_in for hand_in in hand_ins if hand_in.notebook or hand_in.problem]
        _check_report_files(reports, [*inputs, *args.paths])
        students = students_of(hand_ins, names)
        if not (work or (students and (args.gradebook or args.feedback))):
            places = ", ".join(map(str, args.paths))
            raise SetupError(f"There are no notebooks in {places}. Give a .ipynb file, or a folder or ZIP of some.")
        students = with_roster(students, roster) if roster else sorted(students, key=lambda s: s.name.casefold())
        pages = feedback.page_files(students, args.feedback) if args.feedback else []
        if pages:
            make_folder(args.feedback)
        rules = Rules(_sandbox_for([*args.paths, *inputs, Path(unpacked)]), args.timeout, args.memory)
        marked = _mark_and_tell(work, syllabus, rules, args.jobs)

    submissions = list(marked.values())
    for file, render in [(args.csv, notebook_table), (args.junit_xml, junit_xml)]:
        if file:
            _write(file, render(submissions, syllabus))
    if not (args.gradebook or args.feedback):
        if others := [str(file.path) for file in hand_ins if file not in marked and not file.is_folder]:
            say(f"Passed over {count(len(others), 'other file')}: {one_line(', '.join(others), 400)}")
        return 0 if all(submission.passed for submission in submissions) else 1

    lessons = syllabus.wanted or sorted({lesson for submission in submissions for lesson in submission.marks})
    rows = [row_of(student, marked, lessons) for student in students]
    _tell_about(rows)
    if args.gradebook:
        _write(args.gradebook, gradebook(rows, lessons))
    if pages:
        for file, row in zip(pages, rows, strict=True):
            write_whole(file, feedback.page(row, lessons, syllabus))
        say(f"Wrote {count(len(pages), 'page')} in {args.feedback}")
    return 0 if lessons and all(row.has_full_marks(lessons) for row in rows) else 1


def _check_options(args: argparse.Namespace) -> None:
    if not 1 <= args.jobs <= MOST_JOBS:
        raise SetupError(f"--jobs must be from 1 to {MOST_JOBS}, but it is {args.jobs}.")
    if args.timeout < 1:
        raise SetupError(f"--timeout must be 1 second or more, but it is {args.timeout}.")
    if args.memory < LEAST_MEMORY_MB:
        raise SetupError(f"--memory must be {LEAST_MEMORY_MB} MB or more, but it is {args.memory}.")
    if args.roster and not (args.gradebook or args.feedback):
        raise SetupError("--roster is for a report by student. Add --gradebook book.csv, or --feedback FOLDER.")
    if args.feedback and any(path.resolve().is_relative_to(args.feedback.resolve()) for path in args.paths):
        raise SetupError(f"{args.feedback} holds the work that is to be marked. Give the feedback a folder of its own.")


def _lesson_number(word: str) -> Lesson:
    chosen = choose_lessons([word.strip(",")])
    numbers = {f"{exercise.lesson:02}": exercise.lesson for exercise in EXERCISES.values()}
    if len(chosen) > 1 or chosen[0].name[:2] not in numbers:
        raise SetupError(f"{word} is not a lesson with exercises. Give --lessons numbers, such as 03 04.")
    return numbers[chosen[0].name[:2]]


def _check_report_files(files: list[Path], inputs: list[Path]) -> None:
    """Before the marking, so that a slip costs neither a learner's work nor the wait."""
    if len({file.resolve() for file in files}) < len(files):
        raise SetupError("Two reports name the same file. Give each its own.")
    for file in files:
        if file.exists() and not file.is_file():
            raise SetupError(f"{file} is not a file. Give the report a name, such as marks.csv or marks.xml.")
        if ".ipynb" in file.name.lower() or file.suffix.lower() in (".zip", ".py", ".xlsx"):
            raise SetupError(f"{file} is no name for a report. Give it its own, such as marks.csv or marks.xml.")
        if file.exists() and any(map(file.samefile, inputs)):
            raise SetupError(f"{file} is one of the files to read. Give the report its own name, such as marks.csv.")
        if not (file.parent.is_dir() and os.access(file.parent, os.W_OK)):
            raise SetupError(f"{file.parent} is not a folder that you can write in. Create it, or choose another.")
        if file.exists():
            try:
                file.open("ab").close()
            except PermissionError:
                raise SetupError(f"{file} cannot be written. Close it if it is open, or choose another.") from None


def _sandbox_for(private: list[Path]) -> Sandbox:
    sandbox = best_sandbox()
    for path in filter(sandbox.shows, private):
        if not path.resolve().is_relative_to(LESSONS.resolve()):
            raise SetupError(f"{path} lies among Python's own files, which students' code can read. Move it elsewhere.")
    if type(sandbox) is Sandbox:
        say(NO_SANDBOX)
    return sandbox


def _mark_and_tell(work: list[HandIn], syllabus: Syllabus, rules: Rules, jobs: int) -> dict[HandIn, Submission]:
    waiting, marked = iter(work), dict[HandIn, Submission]()

    async def take_turns() -> None:
        for hand_in in waiting:
            marked[hand_in] = await mark(hand_in, syllabus, rules)
            say(f"[{len(marked)}/{len(work)}] {_summary(marked[hand_in])}")

    async def mark_all() -> None:
        await asyncio.gather(*(take_turns() for _ in range(jobs)))

    inside = "" if type(rules.sandbox) is Sandbox else f", in a sandbox ({rules.sandbox.name})"
    say(f"Marking {count(len(work), 'notebook')}{inside}.")
    if len(work) > 2 * jobs:  # A student's process cannot save bytecode, so on a new install each would compile these.
        for module in ("companion.marking.inside", "openai.resources.chat", "matplotlib.pyplot", "ipywidgets"):
            import_module(module)
    asyncio.run(mark_all())
    passed = sum(submission.passed for submission in marked.values())
    unmarked = sum(bool(submission.problem) for submission in marked.values())
    say(f"Full marks: {passed} of {count(len(work), 'notebook')}." + (f" Not marked: {unmarked}." if unmarked else ""))
    return {hand_in: marked[hand_in] for hand_in in work}


def _summary(submission: Submission) -> str:
    if submission.problem:
        return f"{submission.path}: not marked. {submission.problem}"
    scores = (f"{in_full(lesson)}, {right_in(each)} of {len(each)} right" for lesson, each in submission.marks.items())
    lines = [f"{submission.path}: {'; '.join(scores)}", *submission.notes]
    for key, verdict in (item for verdicts in submission.marks.values() for item in verdicts.items()):
        if verdict.status != Status.RIGHT:
            lines.append(f"{key} {in_words(verdict.status)}: {one_line(plain(verdict.message), 200)}")
    return "\n  ".join(lines)


def _tell_about(rows: list[Row]) -> None:
    unmarked = [row.student.name for row in rows if not row.best]
    nothing = f" Nothing to mark for {len(unmarked)}: {one_line(', '.join(unmarked), 400)}" if unmarked else ""
    say(f"{count(len(rows), 'student')}.{nothing}")


def _write(file: Path, text: str) -> None:
    write_whole(file, text)
    say(f"Wrote {file}")
