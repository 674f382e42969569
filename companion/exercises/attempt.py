"""A learner's function, with the few things that a check does to it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from typing import Any

from companion.exercises.bytecode import lacks_return
from companion.exercises.values import same, written, wrong_shape
from companion.exercises.verdict import Mistake
from companion.exercises.watchdog import Watchdog

Likely = tuple[Any, str]
"""A wrong result that is often seen, and the advice for it."""
NEVER = object()
"""In place of a likely result, for a case in which that mistake does not show."""


class Attempt:
    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        self.name, self.function = name, function
        self.watchdog = Watchdog(function)
        self.tries = 0
        self.scene: dict[str, str] = {}
        """The latest input, and what else a reader needs to follow that case."""
        self.printed = ""
        self.crash_advice: dict[type[BaseException], str] = {}
        """What to say about an error that this exercise is meant to provoke."""
        self.replies_heard: set[str] = set()
        """What scripted models have said so far, to notice a history that outlives its run."""

    def call(self, *arguments: Any, scene: dict[str, str] | None = None) -> Any:
        self.tries += 1
        self.scene = {"Input": f"{self.name}({', '.join(map(written, arguments))})"} | (scene or {})
        with self.quietly():
            return self.watchdog.run(*arguments)

    @contextmanager
    def quietly(self) -> Iterator[None]:
        """Keep what the learner's code prints and displays out of the notebook, where it would bury the verdict."""
        from IPython.utils.capture import capture_output  # Slow to import outside a notebook.

        with capture_output() as captured:
            try:
                yield
            finally:
                self.printed = captured.stdout

    def expect(self, arguments: tuple[Any, ...], expected: Any, advice: str, *likely: Likely) -> None:
        """The function must give `expected` for these arguments, and leave them as they were."""
        given = deepcopy(arguments)
        got = self.call(*given)
        self.require(
            given == arguments,
            "the arguments are left as they were",
            f"they are now {', '.join(map(written, given))}",
            "Your function changed a list or dict that belongs to its caller. Build a new one instead.",
        )
        self.compare(got, expected, advice, *likely)

    def compare(self, got: Any, expected: Any, advice: str, *likely: Likely) -> None:
        if not same(got, expected):
            known = next((why for value, why in likely if same(got, value)), None)
            self.require_result(got, written(expected))
            raise Mistake(written(expected), written(got), known or wrong_shape(got, expected) or advice)

    def require_result(self, got: Any, expected: str) -> None:
        advice = "Your function never returns a value. Hand the result back with `return`: printing it is not enough."
        self.require(got is not None or not lacks_return(self.function), expected, "None", advice)

    def require(self, holds: Any, expected: str, got: str, advice: str) -> None:
        if not holds:
            raise Mistake(expected, got, advice)
