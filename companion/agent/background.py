"""Waiting for work that may never finish. Python cannot kill a thread, but it can stop waiting for one."""

import contextvars
import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import Any, TypeVar

from companion.agent.run import Stop, Stopped

T = TypeVar("T")
_SLICE = 0.1  # Windows notices the stop button only between waits.


class Deadline:
    def __init__(self, seconds: float | None) -> None:
        self.seconds = seconds
        self.at = math.inf if seconds is None else time.monotonic() + seconds

    @property
    def left(self) -> float:
        return self.at - time.monotonic()

    def check(self) -> None:
        if self.left <= 0:
            raise Stopped(Stop.TIMEOUT, f"The run reached its time limit of {self.seconds:g} s.")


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


def finishes(future: Future[Any], *deadlines: Deadline) -> bool:
    """Wait for `future` until the first of the deadlines."""
    while not future.done() and (left := min(deadline.left for deadline in deadlines)) > 0:
        wait([future], timeout=min(left, _SLICE))
    return future.done()
