"""Waiting for work that may never finish. Python cannot kill a thread, but it can stop waiting for one."""

import contextvars
import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

from companion.agent.stops import Ending, Stop, Stopped

T = TypeVar("T")
_SLICE = 0.05  # Windows notices the stop button, and a child its parent's, only between waits.


class Deadline:
    """A time limit, which also ends with the one that it lies `within`."""

    def __init__(self, seconds: float | None, within: "Deadline | None" = None, of: str = "run") -> None:
        self.within = within
        self.at = math.inf if seconds is None else time.monotonic() + seconds
        self.ending = Ending(Stop.TIMEOUT, f"The {of} reached its time limit of {seconds or 0:g} s.")

    @property
    def left(self) -> float:
        return min(self.at - time.monotonic(), self.within.left if self.within else math.inf)

    def passed(self) -> Ending | None:
        return (self.within and self.within.passed()) or (self.ending if self.left <= 0 else None)

    def check(self) -> None:
        if ending := self.passed():
            raise Stopped(*ending)

    def end_now(self, ending: Ending) -> None:
        self.ending, self.at = ending, -math.inf


def start(work: Callable[[], T]) -> Future[T]:
    """Run `work` in a daemon thread. A thread pool would make Python's exit wait for a hung tool."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=[run], daemon=True).start()
    return future


def finishes(future: Future[Any], deadline: Deadline) -> bool:
    while not future.done() and (left := deadline.left) > 0:
        wait([future], timeout=min(left, _SLICE))
    return future.done()
