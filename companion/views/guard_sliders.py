"""The guard lab: the loop's own guards, tried on the turns of a run that has already happened."""

from bisect import bisect_right
from collections.abc import Callable
from functools import cache
from math import isclose
from typing import Any

import ipywidgets as widgets

from companion.agent.options import Options
from companion.agent.protocols import Protocol
from companion.agent.reply import Reply
from companion.agent.run import Run, Step
from companion.agent.start import start_loop
from companion.agent.stops import Stop
from companion.errors import SetupError
from companion.text import count, one_line
from companion.usage import fixed_price
from companion.views.markup import AMBER, BLUE, GREEN, GREY, RED, band, frame, invitation, note, row
from companion.views.panel import Panel, Screen, on_change, require_run, side_by_side, stack
from companion.views.tables import table
from companion.wire import Json

HIGHEST_CAP = 100
"""The top of the turn cap's slider, which keeps each move quick however long the run is."""
THRESHOLDS = [hundredths / 100 for hundredths in range(1, 101)]
_GUARDS = (Stop.MAX_TURNS, Stop.BUDGET, Stop.STUCK, Stop.TIMEOUT, Stop.INTERRUPTED)


class _AsItHappened(Protocol):
    """Reads each reply as `original` did. No model is called and no tool is run."""

    def __init__(self, original: Run, options: Options) -> None:
        super().__init__(options)
        self.original = original

    def read(self, reply: Reply, step: Step) -> None:
        then = self.original.steps[step.turn - 1]
        step.calls, step.answer, step.feedback = then.calls, then.answer, then.feedback
        step.ending = None if then.ending and then.ending.stop in _GUARDS else then.ending


class Rerun:
    """The real loop and its guards, given the replies of `original` one turn at a time."""

    def __init__(self, original: Run, **guards: Any) -> None:
        options, turns = Options.of(show=False, **guards), iter(original.steps)
        price = fixed_price(*options.price or (0, 0))

        def reply_again(_: list[Json]) -> Reply:
            step = next(turns)
            return Reply(step.text, step.origin, step.model, step.usage, price(step.usage))

        loop = start_loop(original.task, _AsItHappened(original, options), reply_again)
        self.original, self.run = original, loop.run
        while not self.run.stop and len(self.run.steps) < len(original.steps):
            loop.take_turn()
        if not self.run.stop and original.stop not in _GUARDS:  # It failed as it asked for another reply.
            self.run.stop, self.run.reason = original.stop, original.reason
        self.ran_out = not self.run.stop


def guard_lab(run: Run, price: tuple[float, float] = (1.0, 4.0)) -> Panel:
    """Sliders for three guards, showing where each stops `run` and what it has cost by then.

    `price` is dollars per million tokens in and out.
    """
    require_run(run, "guard_lab")
    if not run.steps:
        raise SetupError("guard_lab() needs a run with some turns in it. Give it a runaway of 12 or more.")
    if price is None:
        raise SetupError("guard_lab() needs a price: dollars per million tokens in and out, such as (1.0, 4.0).")
    top = min(len(run.steps) + 3, HIGHEST_CAP)
    budgets = _budgets(sum(step.usage.total_tokens for step in run.steps[:top]))

    def rerun(max_turns: int = top, token_budget: int | None = None, stuck_threshold: float | None = None) -> Rerun:
        return Rerun(run, price=price, max_turns=max_turns, token_budget=token_budget, stuck_threshold=stuck_threshold)

    half, budget = max(min(len(run.steps), top) // 2, 1), budgets[len(budgets) // 2]
    examples = table(
        _summary(setting, outcome)
        for setting, outcome in {
            f"turn cap {top}": rerun(),
            f"turn cap {half}": rerun(max_turns=half),
            f"token budget {budget:,}": rerun(token_budget=budget),
            "stuck threshold 0.9": rerun(stuck_threshold=0.9),
        }.items()
    )
    sources = ", ".join(dict.fromkeys(step.source for step in run.steps))
    small_print = (
        f"Replies: {sources}. Costs are an illustration, at ${price[0]:g} in and ${price[1]:g} out per million tokens."
    )

    look = {"style": {"description_width": "9em"}, "layout": {"width": "36em", "max_width": "98%"}}
    cap = widgets.IntSlider(top, min=1, max=top, description="Turn cap", **look)
    tokens = widgets.IntSlider(budgets[-1], min=1, max=budgets[-1], description="Token budget", **look)
    stuck = widgets.FloatSlider(0.9, min=THRESHOLDS[0], max=1, step=0.01, description="Stuck threshold", **look)
    is_on = widgets.Checkbox(False, description="Use the stuck guard", indent=False, layout={"width": "auto"})
    result, guide = Screen(), cache(lambda: _what_thresholds_do(lambda value: rerun(stuck_threshold=value).run))

    def switch_on(move: Any) -> None:
        if not isclose(move.old, move.new):  # The browser sends back a rounding error as it draws the slider.
            is_on.value = True

    def draw() -> None:
        outcome = rerun(cap.value, tokens.value, round(stuck.value, 2) if is_on.value else None)
        result.show((note(guide()) if is_on.value else "") + _outcome(outcome))

    stuck.observe(switch_on, "value")
    on_change(draw, cap, tokens, stuck, is_on)
    heading = Screen(band("Guard lab", "Move a slider or type beside it, and the loop runs again on the same replies."))
    return Panel(
        frame(
            band("Guard lab"),
            invitation("move the sliders yourself"),
            _bars(rerun(max_turns=half)),
            examples.html,
            note(small_print),
        ),
        f"Guard lab\n{examples.plain}\n{small_print}",
        stack(heading.widget, cap, tokens, side_by_side(stuck, is_on), result.widget, Screen(note(small_print)).widget),
    )


def _budgets(total: int) -> range:
    """At most fifty round budgets, up to one that the run does not reach."""
    step = next(size * 10**power for power in range(30) for size in (1, 2, 5) if size * 10**power * 49 >= total)
    return range(step, total + step + 1, step)


def _what_thresholds_do(run_with: Callable[[float], Run]) -> str:
    """Most thresholds give the same result, so say where it changes. A higher one never stops a run sooner."""

    @cache
    def turn_stuck(threshold: float) -> int:
        run = run_with(threshold)
        return len(run.steps) if run.stop == Stop.STUCK else HIGHEST_CAP + 1

    spans, start = [], 0
    while start < len(THRESHOLDS):
        turn = turn_stuck(THRESHOLDS[start])
        start = bisect_right(THRESHOLDS, turn, lo=start, key=turn_stuck)
        spans.append(f"up to {THRESHOLDS[start - 1]:g}, {f'turn {turn}' if turn <= HIGHEST_CAP else 'never'}")
    return f"Where each threshold stops this run: {'; '.join(spans)}."


def _summary(setting: str, outcome: Rerun) -> dict[str, Any]:
    run = outcome.run
    stop = "none: the recording ends" if outcome.ran_out else str(run.stop)
    return {"guard": setting, "stop": stop, "turns": len(run.steps), "tokens": run.tokens, "cost": f"${run.cost:.4f}"}


def _outcome(outcome: Rerun) -> str:
    run = outcome.run
    spent = f"{count(len(run.steps), 'turn')} | {run.usage} | ${run.cost:.4f}"
    if outcome.ran_out:
        ending = band("No guard stopped it", spent)
        ending += row("warning", "The recording ends here. A live model would go on billing.", RED)
    else:
        ending = band(f"Stop: {run.stop}", spent) + row("reason", run.reason, GREEN if run.answer else AMBER)
    return _bars(outcome) + ending + row("last reply", one_line(run.steps[-1].text, 90) or "(empty reply)", BLUE)


def _bars(outcome: Rerun) -> str:
    """A bar for each turn's tokens: solid if it was paid for, and a dashed outline if a guard saved it."""
    steps, taken = outcome.original.steps[:HIGHEST_CAP], len(outcome.run.steps)
    tallest = max(step.usage.total_tokens for step in steps) or 1
    bars = []
    for step in steps:
        height = max(round(80 * step.usage.total_tokens / tallest), 2)
        look = f"solid {BLUE};background-color:{BLUE}" if step.turn <= taken else f"dashed {GREY}"
        label = step.turn if len(steps) <= 30 or step.turn % 10 == 0 else "&nbsp;"
        bars.append(
            f'<div style="width:{100 / len(steps):.2f}%;max-width:4em;text-align:center;font-size:0.8em">'
            f'<div style="height:{height}px;margin:{80 - height}px 1px 0;border:1px {look}"></div>{label}</div>'
        )
    key = f"Tokens in each turn. Solid: paid for, up to turn {taken}. Dashed: never sent."
    return f'<div style="display:flex;margin-top:8px">{"".join(bars)}</div>{note(key)}'
