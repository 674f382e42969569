"""The course home: how far the learner has got, read from their saved notebooks. Nothing is run."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote

from nbformat import NotebookNode

from companion.cli.my_lessons.cells import exercises_in, fingerprint
from companion.cli.my_lessons.keeping import write_page
from companion.cli.my_lessons.manual import pages, title_of
from companion.cli.my_lessons.practice import copied_cells
from companion.cli.notebooks import LESSONS, notebooks_in, read_notebook
from companion.errors import SetupError
from companion.models.missing import OLD_LESSONS
from companion.text import count

HOME = "Home.md"
_VERDICT = re.compile(r"<b>Exercise (\d+\.\d+)</b>.*?>([✓✗○]) [\w ]+</b>", re.DOTALL)
"""The card that `check` leaves. Any text of the learner's in it is escaped, so it cannot match."""


@dataclass
class Progress:
    copy: Path
    title: str
    exercises: list[str]
    cells: list[NotebookNode] = field(default_factory=list)
    done: set[str] = field(default_factory=set)
    tried: set[str] = field(default_factory=set)
    problem: str = ""

    @property
    def to_do(self) -> list[str]:
        return [number for number in self.exercises if number not in self.done]

    @property
    def cells_run(self) -> list[NotebookNode]:
        return [cell for cell in self.cells if cell.get("execution_count")]

    def link(self, words: str, cell: NotebookNode | None = None) -> str:
        return f"[{words}]({quote(self.copy.name)}{f'#cell-id={quote(cell.id)}' if cell and 'id' in cell else ''})"

    def heading_of(self, number: str) -> NotebookNode | None:
        heading = re.compile(rf"^#+ Exercise {re.escape(number)}\b", re.MULTILINE)
        return next((cell for cell in self.cells if heading.search(cell.source)), None)


def write_home(folder: Path) -> None:
    lessons = [_progress(folder / lesson.name, lesson) for lesson in notebooks_in(LESSONS)]
    done, total = sum(len(lesson.done) for lesson in lessons), sum(len(lesson.exercises) for lesson in lessons)
    manual = [f"[{title_of(page.read_text(encoding='utf-8'))}](docs/{page.name})" for page in pages()]
    parts = [
        "# Your First Agent",
        f"**{_next_step(lessons)}**",
        "A lesson that you open again shows what you saved, but Python has forgotten it. Click on the cell that you "
        "have reached, and choose **Run > Run All Above Selected Cell**.",
        f"## Your progress: {done} of {count(total, 'exercise')}",
        "\n".join(["| Lesson | Done | To do |", "| :-- | :-- | :-- |", *map(_row, lessons)]),
        "An exercise is done when its saved check says Right. To see new progress, close this page and open it again.",
        *_old_files(folder),
        "## The manual",
        " · ".join(manual),
    ]
    write_page(folder / HOME, "\n\n".join(parts) + "\n", folder)


def _progress(copy: Path, lesson: Path) -> Progress:
    original = read_notebook(lesson).cells
    progress = Progress(copy, title_of(original[0].source), [n for cell in original for n in exercises_in(cell)])
    try:
        notebook = read_notebook(copy)
    except (SetupError, OSError):
        progress.problem = "This file is missing or damaged. Rename it if it is there, and start the course again."
        return progress
    copied = copied_cells(notebook, copy.name).values()
    progress.cells = notebook.cells
    progress.tried = {n for cell in notebook.cells if fingerprint(cell) not in copied for n in exercises_in(cell)}
    for output in (output for cell in progress.cells for output in cell.get("outputs", [])):
        verdict = _VERDICT.search(output.get("data", {}).get("text/html", "")[:2000])
        if verdict and verdict[1] in progress.exercises and verdict[2] != "○":
            (progress.done if verdict[2] == "✓" else progress.tried).add(verdict[1])
    return progress


def _next_step(lessons: list[Progress]) -> str:
    """Carry on in the lesson that was saved last, or else in the next that is not finished."""
    begun = [at for at, lesson in enumerate(lessons) if lesson.cells_run or lesson.tried]
    last = max(begun, key=lambda at: (lessons[at].copy.stat().st_mtime, at), default=0)
    lesson = next((lesson for lesson in lessons[last:] + lessons[:last] if lesson.to_do and not lesson.problem), None)
    if lesson is None:
        return "There is no exercise left to do here."
    if lesson.done or lesson.tried or any(map(exercises_in, lesson.cells_run)):
        return lesson.link(f"Carry on: {lesson.title}, exercise {lesson.to_do[0]}", lesson.heading_of(lesson.to_do[0]))
    reached = lesson.cells_run[-1] if lesson.cells_run else None
    return lesson.link(f"{'Carry on' if begun else 'Start'}: {lesson.title}", reached)


def _row(lesson: Progress) -> str:
    if lesson.problem:
        return f"| {lesson.title} | | {lesson.problem} |"
    done = ", ".join(number for number in lesson.exercises if number in lesson.done)
    to_do = [lesson.link(n, lesson.heading_of(n)) + " (tried)" * (n in lesson.tried) for n in lesson.to_do]
    return f"| {lesson.link(lesson.title)} | {done and f'✓ {done}'} | {', '.join(to_do)} |"


def _old_files(folder: Path) -> list[str]:
    links = [f"[{old.name}]({OLD_LESSONS}/{quote(old.name)})" for old in notebooks_in(folder / OLD_LESSONS)]
    told = "These lessons changed after you had worked in them. Your answers are in the new ones. The old files: "
    return ["## Kept from before an upgrade", told + ", ".join(links)] if links else []
