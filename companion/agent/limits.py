"""The guards that are checked before each call: stuck, turns, tokens, dollars and time."""

from collections import deque

from companion.agent.background import Deadline
from companion.agent.model import Model
from companion.agent.options import Options
from companion.agent.run import Run, Step, Stop, Stopped
from companion.agent.stuck import WINDOW, is_stuck
from companion.errors import SetupError
from companion.text import count
from companion.usage import Price, fixed_price, published_price

REPEATS_ALLOWED = 1  # One repeat may be a sensible retry. Two in a row are a rut.


class Limits:
    def __init__(self, options: Options, model: Model) -> None:
        self.options = options
        self.price = _price(options, model)
        self.deadline = Deadline(options.timeout)
        self.recent: deque[str] = deque(maxlen=WINDOW)
        self.repeats = 0

    def check(self, run: Run) -> None:
        """Raise `Stopped` if the run may not make another call."""
        options = self.options
        self.deadline.check()
        if run.steps and self._in_a_rut(run.steps[-1]):
            raise Stopped(Stop.STUCK, "The agent repeated itself twice in a row with no progress.")
        if len(run.steps) >= options.max_turns:
            raise Stopped(Stop.MAX_TURNS, f"There was no answer after {count(options.max_turns, 'turn')}.")
        if options.token_budget is not None and run.tokens >= options.token_budget:
            raise Stopped(Stop.BUDGET, f"The run used {run.usage}, and its budget is {options.token_budget:,}.")
        if options.max_cost is not None and (run.cost or 0) >= options.max_cost:
            raise Stopped(Stop.BUDGET, f"The run cost ${run.cost:.4f}, and its budget is ${options.max_cost:.4f}.")

    def charge(self, run: Run, step: Step) -> None:
        run.usage += step.usage
        if self.price:
            run.cost = (run.cost or 0) + self.price(step.usage)

    def _in_a_rut(self, step: Step) -> bool:
        if self.options.stuck_threshold is None:
            return False
        if step.calls:  # With tools, any other argument or result is news, however alike they look.
            said = "\n".join(sorted(f"{call} {call.result}" for call in step.calls))
            repeated = said in self.recent
        else:
            said = step.text
            repeated = is_stuck(said, self.recent, self.options.stuck_threshold)
        self.recent.append(said)
        self.repeats = self.repeats + 1 if repeated else 0
        return self.repeats > REPEATS_ALLOWED


def _price(options: Options, model: Model) -> Price | None:
    if options.price is not None:
        return fixed_price(*options.price)
    if options.max_cost is None and not model.is_hosted:
        return None
    price = published_price(model.name, str(model.client.base_url))
    if price is None and options.max_cost is not None:
        raise SetupError(
            f"max_cost cannot be enforced, because {model.name} has no known price. Give its dollars per "
            "million tokens in and out, such as price=(1.0, 4.0), or use token_budget= instead."
        )
    return price
