"""The loop player: any run, one phase at a time, beside the messages that were sent."""

from itertools import groupby
from operator import itemgetter
from typing import Any

import ipywidgets as widgets

from companion.agent.run import Run, Step
from companion.text import count, one_line
from companion.views.cards import messages_html
from companion.views.markup import BLUE, LINE, band, columns, folded, frame, inline, invitation, note, row
from companion.views.panel import Panel, Screen, button, on_change, require_run, side_by_side, stack
from companion.views.tables import table
from companion.views.trace import call_html, children_html, ending_html, reply_html, result_html
from companion.wire import Json

PHASES = ("perceive", "think", "act", "observe")
MILLISECONDS_A_PHASE = 1400
TURNS_IN_SUMMARY = 12
_GLOW = "rgba(59,130,214,0.16)"


def play(run: Run) -> Panel:
    """Play, pause and step through `run`."""
    require_run(run, "play")
    if not run.steps:
        ending = band("Loop player", "This run has no turns to play.") + ending_html(run)
        return Panel(frame(ending), f"Loop player: no turns. {run.reason}", stack(Screen(ending).widget))

    last = len(run.steps) * len(PHASES) - 1
    position = widgets.IntSlider(min=0, max=last, description="Position", readout=False)
    screen = Screen()
    on_change(lambda: screen.show(_scene(run, position.value)), position)

    def move(by: int) -> None:
        position.value += by  # A slider keeps its value within its ends.

    controls = side_by_side(
        *_play_button(position), button("Back", lambda: move(-1)), button("Next", lambda: move(1)), position
    )
    summary = table(_summary(run, step) for step in run.steps[:TURNS_IN_SUMMARY])
    shown = "every turn" if len(run.steps) <= TURNS_IN_SUMMARY else f"the first {TURNS_IN_SUMMARY} turns"
    still = _scene(run, min(len(run.steps) - 1, 1) * len(PHASES) + PHASES.index("think"))
    return Panel(
        frame(invitation("play every turn"), still, folded(f"See {shown} in brief", summary.html)),
        f"Loop player: {shown} in brief\n{summary.plain}\nStop: {run.stop} | {run.summary}",
        stack(controls, screen.widget),
    )


def _play_button(position: Any) -> list[Any]:
    """The browser keeps the time. Its timer's own buttons have no names, so one with a name works it."""
    timer = widgets.Play(min=0, max=position.max, interval=MILLISECONDS_A_PHASE, show_repeat=False)
    widgets.jslink((timer, "value"), (position, "value"))
    if not timer.has_trait("playing"):  # In ipywidgets 7, which Colab has, only those buttons can start it.
        return [timer]

    def play_or_pause() -> None:
        if not timer.playing and position.value == position.max:
            position.value = 0
        timer.playing = not timer.playing

    control = button("Play", play_or_pause)
    widgets.dlink((timer, "playing"), (control, "description"), lambda playing: "Pause" if playing else "Play")
    timer.layout.display = "none"
    return [control, timer]


def _scene(run: Run, position: int) -> str:
    turn, phase = divmod(position, len(PHASES))
    step = run.steps[turn]
    caption, detail = _happening(run, step, PHASES[phase])
    title = band(f"Turn {step.turn} of {len(run.steps)}: {PHASES[phase]}", f"{step.source}, {step.usage}")
    return title + columns(
        f"{_cycle(PHASES[phase])}<b>{inline(caption)}</b>{_scrolling(detail, '17em')}",
        _history(run, step) if PHASES[phase] == "observe" else _request(run, step),
    )


def _happening(run: Run, step: Step, phase: str) -> tuple[str, str]:
    """What goes on in this phase: a sentence, and the text that it concerns."""
    is_last = step is run.steps[-1]
    if phase == "perceive":
        sends = "the whole history" if step.shape is None else f"what context made of {count(step.sent, 'message')}"
        return f"The loop sends {sends}.", note("The model knows nothing but these messages.")
    if phase == "think":
        return "The model writes a reply.", reply_html(step) or note("It has no text, only a request for tools.")
    if phase == "act":
        return f"The loop {_deed(run, step)}.", "".join(call_html(call) + children_html(call) for call in step.calls)
    heard = "".join(map(result_html, step.calls)) + (row("loop", step.feedback) if step.feedback else "")
    if is_last:
        return "The run ends.", heard + ending_html(run)
    return "The history grows, and the loop goes round.", heard


def _deed(run: Run, step: Step) -> str:
    if step.calls:
        return f"handles {count(len(step.calls), 'tool call')}"
    if step.feedback:
        return "finds no answer to accept"
    return "finds the answer" if run.answer is not None else "has to stop"


def _cycle(now: str) -> str:
    """The four phases, clockwise. Plain boxes, because an untrusted notebook loses SVG."""

    def box(phase: str) -> str:
        lit = f"2px solid {BLUE};background-color:{_GLOW};font-weight:bold"
        look, label = (lit, f"&#9679; {phase}") if phase == now else (f"2px solid {LINE};opacity:0.75", phase)
        return f'<div style="width:42%;padding:7px 0;border-radius:18px;border:{look}">{label}</div>'

    def arrow(sign: str, width: int) -> str:
        return f'<div style="width:{width}%;font-size:1.3em;opacity:0.7">{sign}</div>'

    lines = [
        box("perceive") + arrow("&rarr;", 16) + box("think"),
        arrow("&uarr;", 42) + arrow("", 16) + arrow("&darr;", 42),
        box("observe") + arrow("&larr;", 16) + box("act"),
    ]
    drawn = "".join(f'<div style="display:flex;align-items:center">{line}</div>' for line in lines)
    return f'<div style="max-width:21em;margin:10px auto 12px;text-align:center">{drawn}</div>'


def _sent_before(run: Run, step: Step) -> list[Json]:
    if step.turn > 1:
        return run.steps[step.turn - 2].request
    return run.opening[:-1] if run.opening[1:-1] else []  # The history that this run goes on from.


def _are_new(messages: list[Json], earlier: list[Json]) -> list[bool]:
    """A run stores each message once. So "Continue." may equal an earlier message, and still be a new one."""
    known = set(map(id, earlier))
    return [id(message) not in known for message in messages]


def _request(run: Run, step: Step) -> str:
    return _messages("The request", step.request, _sent_before(run, step), "Sent again", "New in this turn")


def _history(run: Run, step: Step) -> str:
    """The record as this turn leaves it."""
    before = run.messages[: step.sent]
    return _messages("The history", before + step.messages, before, "Already there", "Just added")


def _messages(title: str, messages: list[Json], earlier: list[Json], old_label: str, new_label: str) -> str:
    def draw(is_new: bool, part: list[Json]) -> str:
        if is_new:
            glow = f"padding:4px 8px;border-radius:6px;background-color:{_GLOW}"
            return f'<div style="{glow}"><b>{new_label}</b>{messages_html(part)}</div>'
        label = note(f"{old_label}: {count(len(part), 'message')}")
        return f'<div style="padding:0 8px">{label}{messages_html(part)}</div>'

    parts = groupby(zip(_are_new(messages, earlier), messages, strict=True), key=itemgetter(0))
    drawn = "".join(draw(is_new, [message for _, message in part]) for is_new, part in parts)
    heading = f'<div style="margin:6px 0 2px"><b>{title}: {count(len(messages), "message")}</b></div>'
    return heading + _scrolling(drawn, "26em", from_the_end=True)


def _scrolling(html: str, height: str, from_the_end: bool = False) -> str:
    start = ";display:flex;flex-direction:column-reverse" if from_the_end else ""
    return f'<div tabindex="0" style="max-height:{height};overflow:auto{start}"><div>{html}</div></div>'


def _summary(run: Run, step: Step) -> dict[str, object]:
    observed = "; ".join(one_line(call.result, 40) for call in step.calls) or step.feedback or f"stop: {run.stop}"
    request = step.request
    return {
        "turn": step.turn,
        "perceive": f"{count(len(request), 'message')}, {sum(_are_new(request, _sent_before(run, step)))} new",
        "think": one_line(step.text, 40),
        "act": one_line("; ".join(map(str, step.calls)), 40) or _deed(run, step),
        "observe": one_line(observed, 40),
    }
