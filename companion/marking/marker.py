"""Marking one notebook: run its cells in a sandbox, and grade each answer."""

import time
from collections.abc import Awaitable
from contextlib import suppress

from companion.cli.notebooks import read_notebook
from companion.errors import SetupError
from companion.exercises import EXERCISES, Status, Verdict
from companion.marking.cases import Case, Outcome
from companion.marking.hand_ins import HandIn
from companion.marking.kernel import Kernel, Lost, Rules, started
from companion.marking.private import PrivateExercise
from companion.marking.reading import Source, lessons_of
from companion.marking.submission import Submission, Syllabus, Verdicts, in_full

CELLS_PER_NOTEBOOK = 20
"""A whole notebook has the time of this many cells."""
MISSING = Verdict(Status.NOT_ATTEMPTED, "This exercise is not in the notebook.")


async def mark(hand_in: HandIn, syllabus: Syllabus, rules: Rules) -> Submission:
    if not hand_in.notebook:
        return Submission(hand_in.path, problem=hand_in.problem)
    try:
        notebook = read_notebook(hand_in.notebook)
        source = Source(notebook)
        held = lessons_of(notebook, source, syllabus)
    except (SetupError, OSError) as error:
        return Submission(hand_in.path, problem=str(error).replace(str(hand_in.notebook), hand_in.path.name))
    in_words = " and ".join(map(in_full, held))
    wanted = {lesson: syllabus.names_in(lesson) for lesson in held if lesson in (syllabus.wanted or held)}
    if not wanted:
        return Submission(hand_in.path, problem=f"It is {in_words}, which was not asked for.")
    names = {key: name for exercises in wanted.values() for key, name in exercises.items()}
    marker = _Marker(source, names, syllabus.private, rules)
    verdicts = await marker.verdicts()
    notes = [f"It holds {in_words} in one notebook."] if len(held) > 1 else []
    marks = {lesson: {key: verdicts[key] for key in exercises} for lesson, exercises in wanted.items()}
    return Submission(hand_in.path, marks, notes=notes + source.borrowings(EXERCISES if marker.private else names))


class _Marker:
    """When a cell hangs or ends the kernel, the notebook is run again in a new kernel, without that cell."""

    def __init__(
        self, source: Source, names: dict[str, str], private: dict[str, PrivateExercise], rules: Rules
    ) -> None:
        self.cells, self.checks, self.names, self.rules = dict(source.cells), source.checks, names, rules
        self.private = {key: exercise for key, exercise in private.items() if key in names}
        self.deadline = time.monotonic() + rules.cell_seconds * CELLS_PER_NOTEBOOK
        self.found: Verdicts = {}
        self.graded: set[tuple[int | str, str]] = set()
        self.answers = dict(names)
        """The expression for each private exercise's answer."""

    async def verdicts(self) -> Verdicts:
        missing = MISSING
        try:
            while True:
                with suppress(Lost):
                    async with started(self.rules) as self.kernel:
                        await self._run_cells()
                        await self._grade_private()
                    break
        except TimeoutError:
            limit = self.rules.cell_seconds * CELLS_PER_NOTEBOOK
            missing = Verdict(Status.CRASHED, f"The notebook used up its {limit:g} s before it reached this exercise.")
            self.found = {key: verdict for key, verdict in self.found.items() if not self._is_half_done(key)}
        return {key: self.found.get(key, missing) for key in self.names}

    def _in_time(self) -> Kernel:
        if time.monotonic() > self.deadline:
            raise TimeoutError
        kernel: Kernel = self.kernel
        return kernel

    def _is_half_done(self, key: str) -> bool:
        return key in self.private and self.found[key].status == Status.RIGHT and ("done", key) not in self.graded

    async def _run_cells(self) -> None:
        for number, code in list(self.cells.items()):
            checks = {
                key: answer or self.names[key] for key, answer in self.checks[number].items() if key in self.names
            }
            try:
                error = await self._in_time().run(code)
            except Lost as lost:
                del self.cells[number]
                self.found |= dict.fromkeys(checks, Verdict(Status.CRASHED, f"Cell {number} was stopped. {lost}"))
                raise
            for key, answer in checks.items():
                self.answers[key] = answer
                await self._grade(number, key, answer, error and f"Cell {number} failed. {error}")
        for key, name in self.names.items():  # An answer may stand further down, or have lost its check.
            if key not in self.found or self.found[key].status == Status.NOT_ATTEMPTED:
                await self._grade("end", key, name)

    async def _grade(self, place: int | str, key: str, answer: str, error: str = "") -> None:
        if (place, key) in self.graded:
            return
        self.graded.add((place, key))
        verdict = None if key in self.private else await self._unless_lost(key, self.kernel.grade(key, answer))
        if error and (not verdict or verdict.status == Status.NOT_ATTEMPTED):
            verdict = Verdict(Status.CRASHED, error)
        if verdict:
            self.found[key] = verdict

    async def _unless_lost(self, key: str, grading: Awaitable[Verdict | None]) -> Verdict | None:
        try:
            return await grading
        except Lost as lost:
            self.found[key] = Verdict(Status.CRASHED, f"The check of {self.names[key]} was stopped. {lost}")
            raise

    async def _grade_private(self) -> None:
        """All the examples come first. Once a kernel has seen a hidden case, none of its words are passed on."""
        for key, exercise in self.private.items():
            if ("examples", key) not in self.graded:
                self.graded.add(("examples", key))
                verdict = await self._unless_lost(key, self._try_examples(exercise))
                if verdict and (verdict.status != Status.NOT_ATTEMPTED or key not in self.found):
                    self.found[key] = verdict
        for key, exercise in self.private.items():
            if ("hidden", key) not in self.graded and self.found.get(key, MISSING).status == Status.RIGHT:
                self.graded.add(("hidden", key))
                self.found[key] = await self._unless_lost(key, self._try_hidden(exercise)) or MISSING
                self.graded.add(("done", key))

    async def _try_examples(self, exercise: PrivateExercise) -> Verdict | None:
        outcomes = [await self._outcome(exercise, case) for case in exercise.examples]
        return exercise.judge_examples(outcomes)

    async def _try_hidden(self, exercise: PrivateExercise) -> Verdict:
        return exercise.judge_hidden([await self._outcome(exercise, case) for case in exercise.hidden])

    async def _outcome(self, exercise: PrivateExercise, case: Case) -> Outcome:
        return await self._in_time().call(exercise.id, [self.answers[exercise.id], exercise.name], case)
