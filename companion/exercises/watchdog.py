"""Stopping a learner's endless loop, with no thread and no signal: by counting the lines that it runs."""

import dis
import inspect
import sys
import time
import traceback
from collections.abc import Callable
from types import FrameType
from typing import Any

from companion.exercises.verdict import Mistake

MOST_LINES = 500_000
MOST_SECONDS = 15
"""For a loop that sleeps. Any other runs out of lines long before."""
LINES_WATCHED = 200
_JUMP_TO_ITSELF = bytes([dis.opmap["JUMP_BACKWARD"], 1])


class Watchdog:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.namespace = getattr(inspect.unwrap(function), "__globals__", vars(sys.modules["__main__"]))
        self.mistake: Mistake | None = None

    def run(self, *arguments: Any, **named: Any) -> Any:
        """Call the function. A mistake found while it ran is raised, even if the function caught it."""
        self.mistake, self.lines, self.deadline = None, 0, time.monotonic() + MOST_SECONDS
        self.places: list[tuple[int, int]] = []
        self.raised = False
        debugger, profiler = sys.gettrace(), sys.getprofile()
        sys.settrace(self._trace)
        try:
            return self.function(*arguments, **named)
        finally:
            if self.raised:
                sys.setprofile(profiler)
            sys.settrace(debugger)
            if self.mistake:
                raise self.mistake

    def stop(self, mistake: Mistake) -> Mistake:
        """Note a mistake for the caller to raise. The first one is the one that is reported."""
        self.mistake = self.mistake or mistake
        return self.mistake

    def _trace(self, frame: FrameType, event: str, _: Any) -> Any:
        if frame.f_globals is not self.namespace:
            return None
        if event == "call":  # In Python 3.11, `while True: pass` never reports a new line.
            frame.f_trace_opcodes = _JUMP_TO_ITSELF in frame.f_code.co_code
        self.lines += 1
        if self.mistake is None and (self.lines > MOST_LINES or time.monotonic() > self.deadline):
            self.mistake = Mistake(
                f"an end within {MOST_LINES:,} lines of Python and {MOST_SECONDS} seconds",
                "it was still running, so the check stopped it",
                "This looks like an endless loop. Make sure that every pass brings the loop closer to its end.",
            )
        if self.mistake and event in ("line", "opcode") and (self.raised or self._is_way_out(frame)):
            self.raised = True
            sys.setprofile(self._trace_again)
            raise self.mistake
        return self._trace

    def _trace_again(self, frame: FrameType, *_: Any) -> None:
        """Python switches off a tracer that raises. Switch it on again, in case the function carries on."""
        sys.settrace(self._trace)
        if frame.f_globals is self.namespace:
            frame.f_trace = self._trace

    def _is_way_out(self, frame: FrameType) -> bool:
        """Is this the loop's outermost line, where no `except:` inside the loop can catch what is raised?"""
        place = (sum(1 for _ in traceback.walk_stack(frame)), frame.f_lineno)
        if not self.places:
            self.deadline = time.monotonic() + 1  # A loop that sleeps is not worth watching for long.
        self.places.append(place)
        watched = len(self.places)
        too_slow = time.monotonic() > self.deadline
        return too_slow or watched > 2 * LINES_WATCHED or (watched > LINES_WATCHED and place == min(self.places))
