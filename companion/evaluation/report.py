"""Running an agent on every task, and counting what passed."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from companion.agent.run import Run
from companion.agent.stops import Stop
from companion.errors import CompanionError, ProviderError, RecordingError, SetupError
from companion.evaluation.tasks import TASKS, Task
from companion.text import count, say

Z_95 = 1.96


def interval(passed: int, total: int) -> tuple[float, float]:
    """Wilson's 95% interval for a success rate. Unlike the textbook one, it is sound near 0 and 1."""
    if not 0 <= passed <= total:
        raise SetupError(f"interval takes the tasks passed and the tasks tried, so not {passed} and {total}.")
    middle = (passed + Z_95**2 / 2) / (total + Z_95**2)
    spread = Z_95 * math.sqrt(passed * (total - passed) / max(total, 1) + Z_95**2 / 4) / (total + Z_95**2)
    return max(middle - spread, 0.0), min(middle + spread, 1.0)


@dataclass
class Result:
    task: Task
    answer: str | None
    passed: bool
    run: Run | None = None
    error: str = ""


@dataclass(repr=False)
class Report:
    results: list[Result]
    unfinished: str = ""
    """Why some tasks were not tried, if any were not."""

    @property
    def passed(self) -> int:
        return sum(result.passed for result in self.results)

    @property
    def failures(self) -> list[Result]:
        return [result for result in self.results if not result.passed]

    @property
    def tokens(self) -> int | None:
        """None if the agent returned plain text, which has no token count."""
        runs = [result.run for result in self.results if result.run]
        return sum(run.tokens for run in runs) if runs else None

    @property
    def rate(self) -> tuple[float, float, float]:
        """The success rate, and the low and high ends of its 95% interval."""
        return self.passed / max(len(self.results), 1), *interval(self.passed, len(self.results))

    def only(self, *, needs_tool: bool) -> "Report":
        return Report([result for result in self.results if result.task.needs_tool == needs_tool], self.unfinished)

    def __repr__(self) -> str:
        rate, low, high = self.rate
        parts = [f"{self.passed} of {len(self.results)} passed: {rate:.0%} (95% interval {low:.0%} to {high:.0%})"]
        parts += [] if self.tokens is None else [count(self.tokens, "token")]
        parts += dict.fromkeys(step.source for result in self.results if result.run for step in result.run.steps)
        crashes = [result.error for result in self.results if result.error]
        crashed = [f"Crashed on {count(len(crashes), 'task')}, first with {crashes[0]}"] if crashes else []
        return "\n".join(filter(None, [" | ".join(parts), *crashed, self.unfinished]))


class _BrokeOff(ProviderError):
    """A run ended in an error after the model had replied. So the set-up works, and no cell should crash."""


def evaluate(agent: Callable[[str], Run | str | None], tasks: Iterable[Task] = TASKS) -> Report:
    """Give each task's question to `agent`, which returns a `Run` or the answer as text."""
    tasks = list(tasks)
    if not callable(agent) or not tasks or not all(isinstance(task, Task) for task in tasks):
        raise SetupError("evaluate takes a function of one question, and a list of Task(question, expected).")
    report = Report([])
    # The bar only ever grows, with no redrawing and no clock, so a saved notebook shows the same on every run.
    say(f"{count(len(tasks), 'task')}, # passed and . failed: [", end="")
    try:
        for task in tasks:
            report.results.append(_attempt(agent, task))
            say("#" if report.results[-1].passed else ".", end="")
    except (KeyboardInterrupt, CompanionError) as error:
        if isinstance(error, RecordingError) or not (report.results or isinstance(error, _BrokeOff)):
            raise
        why = str(error) or "You stopped it."
        report.unfinished = f"Unfinished: only {len(report.results)} of {len(tasks)} tasks were tried. {why}"
    finally:
        say(f"] {report.unfinished}".strip())
    return report


def _attempt(agent: Callable[[str], Run | str | None], task: Task) -> Result:
    try:
        outcome = agent(task.question)
    except CompanionError:
        raise  # A missing key or recording says nothing about the agent, so it must not lower the score.
    except Exception as error:
        return Result(task, None, passed=False, error=f"{type(error).__name__}: {error}")
    if not isinstance(outcome, Run):
        if not isinstance(outcome, str | int | float | None):
            raise SetupError(f"The agent must return a Run or the answer alone, not a {type(outcome).__name__}.")
        answer = None if outcome is None else str(outcome)
        return Result(task, answer, task.passes(answer))
    if outcome.stop == Stop.INTERRUPTED:
        raise KeyboardInterrupt
    if outcome.stop == Stop.ERROR:
        raise (_BrokeOff if outcome.steps else ProviderError)(outcome.reason)
    return Result(task, outcome.answer, task.passes(outcome.answer), outcome)
