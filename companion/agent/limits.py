"""The limits of a run. Each is a pure function of its steps, and gives an ending or None."""

from companion.agent.options import Options
from companion.agent.run import Step, cost_of, usage_of
from companion.agent.stops import Ending, Stop
from companion.agent.stuck import WINDOW, ends_in_a_cycle, is_stuck
from companion.text import count


def stuck(steps: list[Step], options: Options) -> Ending | None:
    threshold, recent = options.stuck_threshold, steps[-2 * WINDOW :]
    if threshold is None or len(recent) < 3:
        return None
    if threshold == "equal":
        in_a_rut = ends_in_a_cycle([_what_happened(step) for step in recent])
    else:  # One repeat may be a sensible retry. Two in a row are a rut.
        in_a_rut = _is_alike(recent, threshold) and _is_alike(recent[:-1], threshold)
    return Ending(Stop.STUCK, "The agent repeated itself twice in a row with no progress.") if in_a_rut else None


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


def _what_happened(step: Step) -> object:
    """With tools, the words beside a call do not count, and any other argument or result is news."""
    return [(call.name, call.arguments, call.result) for call in step.calls] or (step.text.strip(), step.feedback)


def _is_alike(steps: list[Step], threshold: float) -> bool:
    last, earlier = steps[-1], steps[-WINDOW - 1 : -1]
    if last.calls:
        return _what_happened(last) in map(_what_happened, earlier)
    return is_stuck(last.text, [step.text for step in earlier if not step.calls], threshold)
