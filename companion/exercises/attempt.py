"""A learner's function, with the few things that a check does to it."""

import builtins
import inspect
from collections.abc import Callable
from copy import deepcopy
from typing import Any, TypeVar

from companion.exercises.bytecode import lacks_return
from companion.exercises.values import LONGEST_VALUE, same, written, wrong_shape
from companion.exercises.verdict import Mistake
from companion.exercises.watchdog import Watchdog

T = TypeVar("T")
Likely = tuple[Any, str]
"""A wrong result that is often seen, and the advice for it."""
NEVER = object()
"""In place of a likely result, for a case in which that mistake does not show."""


class Attempt:
    def __init__(self, name: str, function: Callable[..., Any]) -> None:
        self.name, self.function = name, function
        self.code = getattr(inspect.unwrap(function), "__code__", None)
        self.watchdog = Watchdog(function)
        self.tries = 0
        self.scene: dict[str, str] = {}
        """The latest input, and what else a reader needs to follow that case."""
        self.printed = ""
        self.crash_advice: dict[type[BaseException] | str, str] = {}
        """What to say about an error that this exercise may provoke, by its type or by words in its message."""
        self.replies_heard: set[str] = set()
        """What scripted models have said so far, to notice a history that outlives its run."""

    def call(self, *arguments: Any, scene: dict[str, str] | None = None) -> Any:
        self.tries += 1
        self.scene = {"Input": f"{self.name}({', '.join(map(written, arguments))})"} | (scene or {})
        return self.run(lambda: self.function(*arguments))

    def run(self, work: Callable[[], T]) -> T:
        """For anything that runs the learner's code, such as an agent with their tool.

        A runaway is stopped, and what is printed stays out of the notebook, where it would bury the verdict.
        """
        from IPython.utils.capture import capture_output  # Slow to import outside a notebook.

        keyboard, builtins.input = builtins.input, self._nobody_types
        with capture_output() as captured:
            try:
                return self.watchdog.run(work)
            finally:
                builtins.input = keyboard
                self.printed = captured.stdout[: 2 * LONGEST_VALUE]

    def _nobody_types(self, prompt: object = "", /) -> str:
        advice = (
            "Nobody is at the keyboard during a check. Decide in code: for an approval, pass a function as approve."
        )
        raise self.watchdog.stop(Mistake("no question", f"it asked {written(prompt)}", advice))

    def forbid(self, function: Callable[..., Any], name: str, advice: str) -> None:
        """It is a mistake to reach `function`, by any route, since it would do the exercise for the learner."""
        mistake = Mistake("your own code", f"it uses {name}", advice)
        self.watchdog.forbidden[id(inspect.unwrap(function).__code__)] = mistake

    def forbid_eval(self) -> None:
        advice = "Never run a model's text as code: it could do anything. Read it with json.loads or string methods."
        self.watchdog.on_eval = Mistake("no eval and no exec", "your function ran text as code", advice)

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
        self.require(got is not None or not (self.code and lacks_return(self.code)), expected, "None", advice)

    def require(self, holds: Any, expected: str, got: str, advice: str) -> None:
        if not holds:
            raise Mistake(expected, got, advice)
