"""Showing each turn as it happens, in plain text that is the same on every replay."""

from companion.agent.model import OnText
from companion.agent.run import Run, Step, Stop, ToolCall
from companion.text import one_line, say


class Progress:
    def __init__(self, show: bool, stream: bool) -> None:
        self.show = show
        self.on_text: OnText | None = self._text if stream else None
        self.turn, self.mid_line = 0, False

    def turn_starts(self, turn: int) -> None:
        self.turn = turn

    def replied(self, step: Step) -> None:
        if self.mid_line:
            self._end_line()
        elif self.show:
            say(f"turn {step.turn} [{step.origin}] {one_line(step.text)}".rstrip())

    def tool_starts(self, call: ToolCall) -> None:
        if self.show:
            say(f"  call   {one_line(str(call), 90)}")

    def tool_ends(self, call: ToolCall) -> None:
        if self.show:
            say(f"  result {one_line(call.result, 90)}")

    def stopped(self, run: Run) -> None:
        self._end_line()
        if self.show and run.stop != Stop.ANSWERED:
            say(f"stopped ({run.stop}): {run.reason}")

    def _text(self, piece: str, origin: str) -> None:
        if self.show and piece:
            say(piece if self.mid_line else f"turn {self.turn} [{origin}] {piece}", end="")
            self.mid_line = True

    def _end_line(self) -> None:
        if self.mid_line:
            say("")
        self.mid_line = False
