"""Why a run stops: its answer, its limits, its clock, and those of the run whose tool started it."""

from contextvars import ContextVar
from dataclasses import dataclass

from companion.agent.background import Deadline
from companion.agent.check import end_of_step
from companion.agent.limits import out_of_turns, over_budget, stuck
from companion.agent.options import Options
from companion.agent.run import Run, Step, ToolCall
from companion.agent.stops import Ending, Stop, Stopped
from companion.errors import CompanionError, FuseError, SetupError

DEEPEST = 10
"""How many runs may be inside one another."""


@dataclass
class Parent:
    """The tool call that a thread works for. A run that starts in that thread is its child."""

    guards: "Guards"
    step: Step
    call: ToolCall
    deadline: Deadline


PARENT: ContextVar[Parent | None] = ContextVar("parent", default=None)


class Guards:
    def __init__(self, options: Options) -> None:
        self.options, self.parent = options, PARENT.get()
        self.ancestors: list[Parent] = [self.parent, *self.parent.guards.ancestors] if self.parent else []
        if len(self.ancestors) >= DEEPEST:
            raise SetupError(f"Agents are already {DEEPEST} deep inside one another. Do this task without another.")
        if self.parent:
            self.parent.deadline.check()  # Raised into a tool that nobody waits for, to end it.
        self.deadline = Deadline(options.timeout, self.parent.deadline if self.parent else None)

    def why_stop(self, run: Run) -> Ending | tuple[None, str]:
        """After a turn: the stop and its reason, or None if the run goes on."""
        steps, options = run.steps, self.options
        if steps[-1].answer is not None:
            return Ending(Stop.ANSWERED, "The agent gave its answer.")
        limit = stuck(steps, options) or out_of_turns(steps, options) or over_budget(steps, options)
        return steps[-1].ending or self.deadline.passed() or limit or (None, "")

    def before_asking(self) -> None:
        """A child spends from the budget of each run above it, none of which has finished its turn."""
        self.deadline.check()
        for above in self.ancestors:
            if ending := over_budget(above.step.run.steps_so_far, above.guards.options, "The parent run"):
                raise Stopped(*ending)

    def why_it_failed(self, error: BaseException, run: Run) -> Ending:
        """The stop that an exception stands for. One that stands for none is raised, and holds the run so far."""
        if isinstance(error, CompanionError):
            error.run = run
        run.stop, run.reason = Stop.ERROR, f"It ended with a {type(error).__name__}."
        run.stop, run.reason = ending = end_of_step(error, self.options)
        if isinstance(error, FuseError) and not run.steps:
            raise error  # There is nothing to lose, and a `while True` around the agent must end too.
        return ending
