"""The limits of a run. Each is a pure function of its steps, and gives an ending or None."""

from typing import Literal

from companion.agent.options import Options
from companion.agent.run import Step, cost_of, usage_of
from companion.agent.stops import Ending, Stop
from companion.agent.stuck import WINDOW, is_stuck
from companion.text import count


def stuck(steps: list[Step], options: Options) -> Ending | None:
    """One repeat may be a sensible retry. Two in a row are a rut."""
    threshold, recent = options.stuck_threshold, steps[-WINDOW - 2 :]
    if threshold is None or len(recent) < 3 or not (_repeats(recent, threshold) and _repeats(recent[:-1], threshold)):
        return None
    return Ending(Stop.STUCK, "The agent repeated itself twice in a row with no progress.")


def out_of_turns(steps: list[Step], options: Options) -> Ending | None:
    if len(steps) < options.max_turns:
        return None
    return Ending(Stop.MAX_TURNS, f"There was no answer after {count(options.max_turns, 'turn')}.")


def over_budget(steps: list[Step], options: Options, whose: str = "The run") -> Ending | None:
    if options.token_budget is not None and (usage := usage_of(steps)).total_tokens >= options.token_budget:
        return Ending(Stop.BUDGET, f"{whose} used {usage}, and its budget is {options.token_budget:,}.")
    if options.max_cost is not None and (cost := cost_of(steps) or 0) >= options.max_cost:
        return Ending(Stop.BUDGET, f"{whose} cost ${cost:.4f}, and its budget is ${options.max_cost:.4f}.")
    return None


def _repeats(steps: list[Step], threshold: float | Literal["equal"]) -> bool:
    last, earlier = steps[-1], steps[-WINDOW - 1 : -1]
    if not last.calls and threshold != "equal":
        return is_stuck(last.text, [step.text for step in earlier if not step.calls], threshold)
    turns = [_what_happened(step) for step in earlier]
    # A call that is new and that works may change the world, so what came before it is worth doing again.
    news = [at for at, step in enumerate(earlier) if _worked(step) and turns[at] not in turns[:at]]
    return _what_happened(last) in turns[max(news, default=0) :]


def _worked(step: Step) -> bool:
    return any(not call.failed for call in step.calls)


def _what_happened(step: Step) -> object:
    """A call that failed or found nothing got nowhere, so the words beside it do not count."""
    calls = [(call.name, call.arguments, call.result) for call in step.calls]
    in_vain = calls and all(call.failed or call.result in ("[]", "{}") for call in step.calls)
    return calls, "" if in_vain else step.text.strip(), step.feedback
