"""Stopping a learner's endless loop, with no thread and no signal: by counting the lines that it runs."""

import inspect
import sys
import time
import traceback
from collections.abc import Callable
from types import FrameType
from typing import Any

from companion.exercises.verdict import Mistake

MOST_LINES = 500_000
MOST_SECONDS = 30
"""For a loop that sleeps. Any other runs out of lines long before."""
LINES_WATCHED = 200


class Watchdog:
    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.namespace = getattr(inspect.unwrap(function), "__globals__", vars(sys.modules["__main__"]))
        self.mistake: Mistake | None = None

    def run(self, *arguments: Any, **named: Any) -> Any:
        """Call the function. A mistake found while it ran is raised, even if the function caught it."""
        self.mistake, self.lines, self.deadline = None, 0, time.monotonic() + MOST_SECONDS
        self.places: list[tuple[int, int]] = []
        debugger = sys.gettrace()
        sys.settrace(self._trace)
        try:
            return self.function(*arguments, **named)
        finally:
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
        self.lines += 1
        if self.mistake:
            if event == "line" and self._is_way_out(frame):
                raise self.mistake
        elif self.lines > MOST_LINES or time.monotonic() > self.deadline:
            self.mistake = Mistake(
                f"an end within {MOST_LINES:,} lines of Python and {MOST_SECONDS} seconds",
                "it was still running, so the check stopped it",
                "This looks like an endless loop. Make sure that every pass brings the loop closer to its end.",
            )
        return self._trace

    def _is_way_out(self, frame: FrameType) -> bool:
        """A tracer can raise only once. So wait for the loop's outermost line, where no `except:` can catch it."""
        place = (sum(1 for _ in traceback.walk_stack(frame)), frame.f_lineno)
        self.places.append(place)
        watched = len(self.places)
        return watched > 2 * LINES_WATCHED or (watched > LINES_WATCHED and place == min(self.places))
