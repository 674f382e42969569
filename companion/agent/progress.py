"""Showing each turn as it happens, in plain text that is the same on every replay."""

import sys

from companion.agent.check import callers
from companion.agent.guards import Guards
from companion.agent.reply import Reply
from companion.agent.run import Run, Step, ToolCall
from companion.agent.stops import Stop
from companion.text import one_line, say


class Progress:
    def __init__(self, run: Run, guards: Guards) -> None:
        self.run, self.on_step = run, guards.options.on_step
        self.show = guards.options.show and all(above.guards.options.show for above in guards.ancestors)
        self.margin, self.mid_line = "    " * len(guards.ancestors), False

    def show_text(self, piece: str, origin: str) -> None:
        if piece:
            self._say(piece if self.mid_line else f"{self._heading(origin)} {piece}", end="")
            self.mid_line = True

    def show_reply(self, reply: Reply) -> None:
        self._say("" if self.mid_line else f"{self._heading(reply.origin)} {one_line(reply.text)}".rstrip())
        self.mid_line = False

    def show_call(self, call: ToolCall) -> None:
        if self.show:
            self._say(f"{self.margin}  call   {one_line(str(call), 90)}")

    def show_result(self, call: ToolCall) -> None:
        if self.show:
            self._say(f"{self.margin}  result {one_line(call.result, 90)}")

    def show_step(self, step: Step) -> None:
        if self.on_step:
            with callers("on_step"):
                self.on_step(step)

    def show_stop(self, run: Run) -> None:
        if self.mid_line:
            self._say("")
        if run.stop != Stop.ANSWERED:
            self._say(f"{self.margin}stopped ({run.stop}): {run.reason}")

    def _heading(self, origin: str) -> str:
        return f"{self.margin}turn {len(self.run.steps) + 1} [{origin}]"

    def _say(self, text: str, end: str = "\n") -> None:
        if self.show:  # A run must not be lost because a program's own log cannot spell the model's emoji.
            encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
            say(text.encode(encoding, "replace").decode(encoding), end)
