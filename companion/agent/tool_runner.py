"""Running one reply's calls. Whatever goes wrong with a call becomes a result that the model can read."""

import re
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

from companion.agent.background import Deadline, finishes, start
from companion.agent.check import end_of_step
from companion.agent.guards import PARENT, Guards, Parent
from companion.agent.progress import Progress
from companion.agent.results import result_text
from companion.agent.run import Step, ToolCall
from companion.agent.stops import END_THE_RUN, GiveUp
from companion.agent.tool import BadArguments
from companion.agent.toolbox import Toolbox
from companion.errors import FuseError, RecordingError, SetupError
from companion.text import clean

_WRONG_THREAD = re.compile(r"\A.{0,80}SQLite objects created in a thread .* thread id \d{6}")
MOST_CALLS = 64
"""How many calls of one reply are run."""
SECONDS_FOR_A_CHILD_TO_END = 1


@dataclass
class _Job:
    call: ToolCall
    future: Future[str]
    deadline: Deadline


class ToolRunner:
    def __init__(self, tools: Toolbox, step: Step, guards: Guards, progress: Progress) -> None:
        self.tools, self.step, self.guards, self.progress = tools, step, guards, progress
        self.options = tools.options
        self.running: list[_Job] = []

    def run_all(self) -> None:
        """Give every call a result, even if the run stops half way."""
        most = 1 if self.options.one_call_per_turn else MOST_CALLS
        asked, dropped = self.step.calls[:most], self.step.calls[most:]
        rule = "one call is" if most == 1 else f"{most} calls are"
        for call in dropped:
            call.result = f"Error: not run, because only {rule} run in each turn. Call it again if you still need it."
        try:
            in_time = True
            for batch in [asked] if self.options.parallel else [[call] for call in asked]:
                if in_time:
                    in_time = self._run_together(batch)
                else:  # It may depend on the late call, which is still at work.
                    batch[0].result = "Error: not run, because an earlier call timed out."
                    self._show_skipped(batch[0])
            for call in dropped[:MOST_CALLS]:
                self._show_skipped(call)
        except BaseException as error:
            self.step.ending = end_of_step(error, self.options)
            for job in self.running:  # The run is over, but the record must show what did happen.
                self._settle(job, "Error: the run stopped before this call finished. It may still take effect.")
                job.deadline.end_now(self.step.ending)
            for job in self.running:
                _let_children_end(job)

    def _run_together(self, calls: list[ToolCall]) -> bool:
        """False if one of them timed out."""
        ready = []
        for call in calls:
            self.progress.show_call(call)
            ready.append(self._prepared(call))
        self.guards.deadline.check()  # A person may have taken a long time to approve.
        self.running = [self._start(call, work) for call, work in zip(calls, ready, strict=True)]
        late = f"Error: no result after {self.options.tool_timeout:g} s. The call may still take effect."
        in_time = True
        for job in self.running:
            finishes(job.future, job.deadline)
            self.guards.deadline.check()
            in_time &= self._settle(job, late)
            _let_children_end(job)
            self.progress.show_result(job.call)
        jobs, self.running = self.running, []
        for job in jobs:
            _raise_if_not_the_models_fault(job)
        return in_time

    def _prepared(self, call: ToolCall) -> Callable[[], Any] | Exception:
        """This happens in the caller's own thread, where `input` works."""
        try:
            return self.tools.prepare(call)
        except END_THE_RUN:  # From the caller's `approve`.
            raise
        except Exception as error:
            return error

    def _start(self, call: ToolCall, work: Callable[[], Any] | Exception) -> _Job:
        deadline = Deadline(self.options.tool_timeout, within=self.guards.deadline, of="tool that started it")

        def run() -> str:
            if isinstance(work, Exception):
                raise work
            PARENT.set(Parent(self.guards, self.step, call, deadline))
            value = work()
            return result_text(value, self.options.max_result_chars, timeout=deadline.left + 1)

        return _Job(call, start(run), deadline)

    def _settle(self, job: _Job, if_unfinished: str) -> bool:
        """Give the call its result. False if it has not finished."""
        call, cap = job.call, self.options.max_result_chars
        # A tool whose child was cut short returns at once, but what it returns is no result.
        if not job.future.done() or any(
            run.reason == cut.reason for run in call.runs if (cut := job.deadline.passed())
        ):
            call.result = if_unfinished
            return False
        if (error := job.future.exception()) is None:
            result, call.failed = job.future.result() or "(no output)", False
        elif isinstance(error, GiveUp):
            result, call.failed = "Handed to a person.", False
        else:
            result = f"Error: {error}" if isinstance(error, BadArguments) else f"Error: {type(error).__name__}: {error}"
        # A child may use another provider, and its record is saved with its parent's.
        for guards in [self.guards, *(above.guards for above in self.guards.ancestors)]:
            result = clean(result, guards.options.key)
        call.result = result if len(result) <= cap else f"{result[:cap]}\n[Cut: {cap:,} of {len(result):,} characters.]"
        return True

    def _show_skipped(self, call: ToolCall) -> None:
        self.progress.show_call(call)
        self.progress.show_result(call)


def _let_children_end(job: _Job) -> None:
    """A child notices its deadline in a moment. After that, nothing changes the record."""
    if any(run.stop is None for run in job.call.runs):
        finishes(job.future, Deadline(SECONDS_FOR_A_CHILD_TO_END))


def _raise_if_not_the_models_fault(job: _Job) -> None:
    error = job.future.exception() if job.future.done() else None
    while isinstance(error, BaseExceptionGroup):  # From a tool with tasks of its own.
        error = (error.subgroup((GiveUp, RecordingError, FuseError)) or error).exceptions[0]
    if isinstance(error, GiveUp | RecordingError | FuseError):
        raise error
    if _WRONG_THREAD.search(job.call.result):
        raise SetupError(
            f"{job.call.name} uses an SQLite connection from another thread, since each tool runs in its own. "
            "Open it with sqlite3.connect(path, check_same_thread=False)."
        )
