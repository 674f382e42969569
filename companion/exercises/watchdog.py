"""Watching a learner's code as it runs, in any thread: what it calls, and whether it has run away."""

import dis
import inspect
import sys
import threading
import time
import weakref
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any, TypeVar

from companion.exercises.verdict import Mistake

T = TypeVar("T")

MOST_LINES = 500_000
MOST_SECONDS = 15
"""For a loop that sleeps. Any other runs out of lines long before."""
MOST_MEGABYTES = 200
MOST_DIGITS = 100_000
"""Far beyond this, one multiplication outlasts the time limit."""
_SECONDS_BETWEEN_LOOKS = 0.001
_JUMP_TO_ITSELF = bytes([dis.opmap["JUMP_BACKWARD"], 1])
ENDLESS = "This looks like an endless loop. Make sure that every pass brings the loop closer to its end."


class Watchdog:
    def __init__(self, function: Callable[..., Any]) -> None:
        import psutil

        self.namespace = getattr(inspect.unwrap(function), "__globals__", vars(sys.modules["__main__"]))
        self.forbidden: dict[int, Mistake] = {}
        """By the id of a function's code, since a pasted copy of that code would be equal to it."""
        self.on_eval: Mistake | None = None
        self.called: set[CodeType] = set()
        self.last_result: Any = None
        self.last_error: BaseException | None = None
        """These two show what a learner's tool did, before an agent turned it into text."""
        self.mistake: Mistake | None = None
        self._process, self._on = psutil.Process(), False

    def run(self, work: Callable[[], T]) -> T:
        """A mistake that is found meanwhile is raised, even if the learner's code caught it."""
        self.mistake, self._lines, self._on, self._unwinding = None, 0, True, False
        self._started = self._looked = time.monotonic()
        self._memory = self._process.memory_info().rss
        here, in_new_threads = sys.gettrace(), threading.gettrace()
        threading.settrace(self._on_call)
        sys.settrace(self._on_call)
        try:
            # Stopped inside an `except`, code leaves its error marked as being handled. Leaving ours unmarks it.
            raise LookupError
        except LookupError:
            result = work()
        finally:
            self._on = False
            sys.settrace(here)
            threading.settrace(in_new_threads)
            if self.mistake and not isinstance(sys.exception(), KeyboardInterrupt):
                raise self.mistake
        return result

    def stop(self, mistake: Mistake) -> Mistake:
        """Note a mistake, which ends the learner's code at its next line. The first one is the one reported."""
        self.mistake = self.mistake or mistake
        return self.mistake

    def _on_call(self, frame: FrameType, *_: Any) -> Any:
        code = frame.f_code
        if id(code) in self.forbidden:
            self.stop(self.forbidden[id(code)])
        if self.on_eval and code.co_name == "<module>" and frame.f_back and frame.f_back.f_globals is self.namespace:
            self.stop(self.on_eval)
        if frame.f_globals is not self.namespace or not self._on:
            return None
        self.called.add(code)
        frame.f_trace_opcodes = _JUMP_TO_ITSELF in code.co_code  # In Python 3.11, `while True: pass` reports no line.
        return self._on_line

    def _on_line(self, frame: FrameType, event: str, given: Any) -> None:
        unwinding, self._unwinding = self._unwinding, event == "exception"
        if event == "return":
            self.last_result = given
        if event == "exception" and given[0] not in (GeneratorExit, StopIteration):  # Those only end a loop.
            self.last_error = given[1]
        if event not in ("line", "opcode") or unwinding:  # A `with` must get to close what it opened.
            return
        if not self.mistake and (limit := self._limit_passed(frame)):
            self.stop(Mistake(limit, "it went past that, so the check stopped it", ENDLESS))
        if self.mistake:
            # Python stops tracing when a tracer raises, and a bare `except:` would then carry on for ever.
            # Straight afterwards it lets go of the frame's tracer, which is the moment to start again.
            frame.f_trace = lambda *_: None
            weakref.finalize(frame.f_trace, self._watch_again, frame)
            raise self.mistake

    def _watch_again(self, frame: FrameType) -> None:
        sys.settrace(self._on_call)
        frame.f_trace = self._on_line

    def _limit_passed(self, frame: FrameType) -> str | None:
        self._lines += 1
        if self._lines <= MOST_LINES and time.monotonic() - self._looked < _SECONDS_BETWEEN_LOOKS:
            return None
        self._looked = time.monotonic()
        if self._lines > MOST_LINES or self._looked - self._started > MOST_SECONDS:
            return f"an end within {MOST_LINES:,} lines of Python and {MOST_SECONDS} seconds"
        if self._process.memory_info().rss - self._memory > MOST_MEGABYTES * 1e6:
            return f"at most {MOST_MEGABYTES} MB of memory"
        if any(isinstance(value, int) and value.bit_length() > 3.33 * MOST_DIGITS for value in frame.f_locals.values()):
            return f"no number of more than {MOST_DIGITS:,} digits"
        return None
