"""Be the model: the learner writes the replies, and the real loop runs the real tools."""

from collections.abc import Callable, Iterable
from typing import Any

import ipywidgets as widgets

from companion.agent.options import ToolOptions
from companion.agent.protocols import React
from companion.agent.reply import Reply
from companion.agent.start import start_loop
from companion.text import clean
from companion.usage import measure
from companion.views.cards import messages_html, messages_text
from companion.views.markup import AMBER, band, frame, invitation, note, row
from companion.views.panel import Panel, Screen, button, side_by_side, stack
from companion.views.trace import ending_html
from companion.wire import Json

MAX_TURNS = 20
LONGEST_REPLY = 20_000


class _Game:
    def __init__(self, task: str, tools: Iterable[Callable[..., Any]]) -> None:
        self.task, self.tools = task, tools
        self.history, self.status = Screen(), Screen()
        self.reply = widgets.Textarea(
            description="Your reply",
            placeholder='Thought: ...\nAction: tool_name("argument")',
            rows=3,
            continuous_update=False,  # Or a click could overtake the last keystrokes, and send half a reply.
            layout={"width": "98%"},
        )
        self.send = button("Send as the model", self.take_turn)
        self.start()

    def start(self) -> None:
        options = ToolOptions.of(max_turns=MAX_TURNS, stuck_threshold=None, show=False)
        self.loop = start_loop(self.task, React(self.tools, options), self.typed_reply)
        self.draw()

    def typed_reply(self, messages: list[Json]) -> Reply:
        said = clean(self.reply.value)
        return Reply(said, "scripted", "scripted", measure(None, {"messages": messages}, said))

    def take_turn(self) -> None:
        said = self.reply.value
        if self.loop.run.stop or (self.loop.run.steps and not said):  # A double click finds the box just emptied.
            return
        if not said.strip() or len(said) > LONGEST_REPLY:
            self.status.show(row("not sent", f"Write a reply first, of at most {LONGEST_REPLY:,} characters.", AMBER))
            return
        self.loop.take_turn()
        self.draw()

    def draw(self) -> None:
        run = self.loop.run
        cut = note(run.steps[-1].note) if run.steps else ""
        self.history.show(band("Be the model", "These messages are all that it sees.") + messages_html(run.messages))
        if run.stop:
            self.status.show(cut + ending_html(run))
        else:
            self.status.show(cut + band(f"Turn {len(run.steps) + 1}", "Write an Action: line, or an Answer: line."))
        self.reply.value = ""
        self.reply.disabled = self.send.disabled = bool(run.stop)


def be_the_model(task: str, tools: Iterable[Callable[..., Any]]) -> Panel:
    """Play the model's part in a ReAct run. Starting again clears the messages, but undoes nothing a tool did."""
    game = _Game(task, list(tools) if isinstance(tools, Iterable) and not isinstance(tools, str | dict) else tools)
    opening = game.loop.run.messages
    title, what = "Be the model", "The real loop runs the real tools."
    controls = side_by_side(game.send, button("Start again", game.start))
    return Panel(
        frame(band(title, what), invitation("write the model's replies yourself"), messages_html(opening)),
        f"{title}. {what}\n{messages_text(opening)}",
        stack(game.history.widget, game.status.widget, game.reply, controls),
    )
