"""Marking one submission: find its lesson, run its cells in a scratch folder, and grade each answer."""

import json
import os
import re
import time
from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from nbclient import NotebookClient
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_notebook

from companion.cli.kernel import START_SECONDS, KernelLost, run_cell, running
from companion.cli.notebooks import LESSONS, notebooks_in, read_notebook
from companion.errors import SetupError
from companion.exercises import EXERCISES, Status, Verdict
from companion.text import clean
from companion.wire import as_object

CELLS_PER_NOTEBOOK = 20
"""A whole notebook has the time of this many cells."""
_CHECK = re.compile(r"""^[^#\n]*?\bcheck\(\s*["']([^"'\s]+)["']\s*,\s*(?:(\w+)\s*,?\s*\))?""", re.MULTILINE)
# What Python needs in order to start. Any other variable may hold a secret.
_PASSED_ON = re.compile(
    r"PATH(EXT)?|SYSTEMROOT|WINDIR|COMSPEC|HOME|USERPROFILE|(LOCAL)?APPDATA|LANG|LC_\w+|TE?MP|TMPDIR|MPLCONFIGDIR"
    r"|PYTHON(PATH|HOME|USERBASE|NOUSERSITE|UTF8|DONTWRITEBYTECODE)|(DY)?LD_LIBRARY_PATH|XDG_(CACHE|CONFIG)_HOME"
)
_KERNEL_SIDE = "__import__('importlib').import_module('companion.cli.marking_kernel')"


@dataclass
class Submission:
    path: Path
    lesson: int | None = None
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    problem: str = ""
    """Why it could not be marked at all."""

    @property
    def right(self) -> int:
        return sum(verdict.status == Status.RIGHT for verdict in self.verdicts.values())

    @property
    def passed(self) -> bool:
        return not self.problem and self.right == len(self.verdicts)


async def mark(path: Path, cell_seconds: float) -> Submission:
    try:
        notebook = read_notebook(path)
        lesson = lesson_of(notebook)
        return Submission(path, lesson, await _Marker(notebook, lesson, cell_seconds).verdicts())
    except (SetupError, OSError) as error:
        return Submission(path, problem=str(error))


def lesson_of(notebook: NotebookNode) -> int:
    """By its metadata, unless its checks say otherwise. Colab may drop metadata, and a learner may delete checks."""
    checked = Counter(EXERCISES[key].lesson for code in _code_of(notebook).values() for key in _checks_in(code))
    stated = as_object(notebook.metadata.get("companion")).get("lesson")
    titled = (_lesson_titles().get(_first_line(cell)) for cell in notebook.cells)
    lessons = [exercise.lesson for exercise in EXERCISES.values()]
    for lesson in [stated, *(lesson for lesson, _ in checked.most_common()), *titled]:
        if lesson in lessons and (not checked or lesson in checked):
            return int(lesson)
    raise SetupError("This notebook is not one of the lessons with exercises. Check that it is the right file.")


@cache
def _lesson_titles() -> dict[str, int | None]:
    lessons = map(read_notebook, notebooks_in(LESSONS))
    return {_first_line(lesson.cells[0]): lesson.metadata.get("companion", {}).get("lesson") for lesson in lessons}


def _first_line(cell: NotebookNode) -> str:
    return str(cell.source.strip().partition("\n")[0].strip())


def _code_of(notebook: NotebookNode) -> dict[int, str]:
    """Each code cell's source, by its number among all the cells."""
    return {number: clean(cell.source) for number, cell in enumerate(notebook.cells, 1) if cell.cell_type == "code"}


def _checks_in(code: str) -> dict[str, str]:
    """The exercises that `code` checks, each with the name that holds the answer."""
    return {key: name or EXERCISES[key].name for key, name in _CHECK.findall(code) if key in EXERCISES}


class _Marker:
    """When a cell hangs or ends the kernel, the notebook is run again in a new kernel, without that cell."""

    def __init__(self, notebook: NotebookNode, lesson: int, cell_seconds: float) -> None:
        self.cells, self.cell_seconds = _code_of(notebook), cell_seconds
        self.names = {key: exercise.name for key, exercise in EXERCISES.items() if exercise.lesson == lesson}
        self.deadline = time.monotonic() + cell_seconds * CELLS_PER_NOTEBOOK
        self.found: dict[str, Verdict] = {}
        self.graded: set[tuple[int | None, str]] = set()

    async def verdicts(self) -> dict[str, Verdict]:
        missing = Verdict(Status.NOT_ATTEMPTED, "This exercise is not in the notebook.")
        try:
            while not await self._run_through():
                pass
        except TimeoutError:
            limit = self.cell_seconds * CELLS_PER_NOTEBOOK
            missing = Verdict(Status.CRASHED, f"The notebook used up its {limit:g} s before it reached this exercise.")
        return {key: self.found.get(key, missing) for key in self.names}

    async def _run_through(self) -> bool:
        """Whether the kernel lasted to the end."""
        with TemporaryDirectory(prefix="companion-check-", ignore_cleanup_errors=True) as folder:
            scratch = Path(folder)
            (scratch / ".env").touch()  # python-dotenv stops at the first .env on its way up to the home folder.
            self.verdict_file = scratch / ".verdict"
            no_capture = ["--IPKernelApp.capture_fd_output=False"]  # So that a child process cannot flood us.
            async with running(new_notebook(), scratch, _environment(scratch), extra_arguments=no_capture) as client:
                try:
                    error = await _run(client, f"{_KERNEL_SIDE}.prepare(get_ipython())", START_SECONDS)
                except KernelLost as lost:
                    error = str(lost)
                if error:
                    raise SetupError(f"The checks did not load. Run `companion doctor`. {error}")
                try:
                    await self._run_cells(client)
                except KernelLost:
                    return False
        return True

    async def _run_cells(self, client: NotebookClient) -> None:
        for number, code in list(self.cells.items()):
            if time.monotonic() > self.deadline:
                raise TimeoutError
            checks = {key: name for key, name in _checks_in(code).items() if key in self.names}
            try:
                error = await _run(client, code, self.cell_seconds)
            except KernelLost as lost:
                del self.cells[number]
                self.found |= dict.fromkeys(checks, Verdict(Status.CRASHED, f"Cell {number} was stopped. {lost}"))
                raise
            for key, name in checks.items():
                await self._grade(client, number, key, name, error and f"Cell {number} failed. {error}")
        for key, name in self.names.items():  # An answer may stand further down, or have lost its check.
            if key not in self.found or self.found[key].status == Status.NOT_ATTEMPTED:
                await self._grade(client, None, key, name)

    async def _grade(self, client: NotebookClient, number: int | None, key: str, name: str, error: str = "") -> None:
        if (number, key) in self.graded:
            return
        self.graded.add((number, key))
        call = f"{_KERNEL_SIDE}.mark({key!r}, {name!r}, globals(), {str(self.verdict_file)!r})"
        try:
            failure = await _run(client, call, self.cell_seconds)
        except KernelLost as lost:
            self.found[key] = Verdict(Status.CRASHED, f"The check of {name} was stopped. {lost}")
            raise
        if not failure and (written := json.loads(self.verdict_file.read_bytes())):
            self.found[key] = Verdict(Status(written[0]), written[1])
            if self.found[key].status != Status.NOT_ATTEMPTED:
                return
        if failure or error:
            self.found[key] = Verdict(Status.CRASHED, error or failure)


async def _run(client: NotebookClient, code: str, seconds: float) -> str:
    client.nb.cells = [new_code_cell(code)]
    return await run_cell(client, 0, seconds)


def _environment(scratch: Path) -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if _PASSED_ON.fullmatch(name)} | {
        "COMPANION_REPLAY_ONLY": "1",
        "IPYTHONDIR": str(scratch / ".ipython"),  # Your own start-up scripts may load keys.
        "MPLBACKEND": "agg",
        "PIP_NO_INDEX": "1",  # These three keep a learner's `%pip install` out of your Python.
        "PIP_DRY_RUN": "1",
        "UV_OFFLINE": "1",
    }
