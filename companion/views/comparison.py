"""Change one thing: two results side by side."""

from collections.abc import Mapping
from textwrap import indent
from typing import Any

from companion.agent.run import Run
from companion.errors import SetupError
from companion.text import count
from companion.views.cards import unframed
from companion.views.markup import BLUE, GREY, Card, columns, folded, frame, inline, note, row, shortened, text
from companion.views.panel import Panel, Screen, button, chooser, in_columns, on_change, side_by_side, stack
from companion.views.trace import ending_html, turns_html

MOST_THINGS = 12


def compare(things: Mapping[Any, Any], explanation: str | None = None) -> Panel:
    """Show runs, responses or strings side by side, each under its label. The explanation waits to be asked for."""
    if not isinstance(things, Mapping) or not 2 <= len(things) <= MOST_THINGS:
        raise SetupError(f'compare() takes a dict of 2 to {MOST_THINGS} things, such as {{"before": a, "after": b}}.')
    labels = [str(label) for label in things]
    cards = [_column(str(label), thing) for label, thing in things.items()]

    def side(name: str, start: int) -> list[Any]:
        """Each side has its own screen, so that changing one leaves the other's folds open."""
        choice, screen = chooser(name, labels, start), Screen()
        on_change(lambda: screen.show(cards[choice.value].html), choice)
        return [choice, screen.widget] if len(cards) > 2 else [screen.widget]

    live = [in_columns(side("Compare", 0), side("with", 1))]
    static = [columns(*(card.html for card in cards[at : at + 2])) for at in range(0, len(cards), 2)]

    if explanation:
        prompt, why = "What changed, and why? Put it in your own words first.", row("why", explanation, GREY)
        reveal = Screen()
        live += [side_by_side(Screen(prompt).widget, button("Show why", lambda: reveal.show(why))), reveal.widget]
        static.append(folded(prompt, why))
    return Panel(frame(*static), "\n\n".join(card.plain for card in cards), stack(*live))


def _column(label: str, thing: Any) -> Card:
    if isinstance(thing, Run):
        turns = folded(f"Read its {count(len(thing.steps), 'turn')}", row("task", thing.task) + turns_html(thing))
        outcome = thing.reason if thing.answer is None else f"Answer: {shortened(thing.answer)}"
        inside = Card(ending_html(thing) + turns, f"Stop: {thing.stop} | {thing.summary}\n{outcome}")
    elif isinstance(thing, str):
        inside = Card(text(thing) if thing.strip() else note("(empty)"), shortened(thing))
    elif thing is None:  # The answer of a run that gave none.
        inside = Card(note("None"), "None")
    else:
        inside = unframed(thing)
    heading = f'<div style="margin:6px 0;border-bottom:2px solid {BLUE}"><b>{inline(label)}</b></div>'
    return Card(heading + inside.html, f"{label}\n{indent(inside.plain, '  ')}")
