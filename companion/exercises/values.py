"""Comparing and showing the values that go into and come out of a learner's function."""

import inspect
import math
import re
from numbers import Real
from typing import Any

from openai import OpenAI

from companion.agent.run import ToolCall
from companion.world import World

LONGEST_VALUE = 700


def same(got: Any, expected: Any) -> bool:
    """Equal, allowing for rounding in floats and a list in place of a tuple. True is not 1."""
    if expected is None or isinstance(expected, bool):
        return got is expected
    if isinstance(expected, int | float):
        return isinstance(got, Real) and not isinstance(got, bool) and math.isclose(got, expected, rel_tol=1e-9)
    if isinstance(expected, list | tuple):
        return isinstance(got, list | tuple) and len(got) == len(expected) and all(map(same, got, expected))
    if isinstance(expected, dict):
        return isinstance(got, dict) and got.keys() == expected.keys() and all(same(got[k], expected[k]) for k in got)
    return isinstance(got, type(expected)) and bool(got == expected)


def wrong_shape(got: Any, expected: Any) -> str | None:
    """Advice for a result that is the wrong kind of thing, whatever the exercise."""
    if isinstance(expected, tuple) and not (isinstance(got, tuple | list) and len(got) == len(expected)):
        return "Return two values, with a comma between them, on every path: also after the loop has ended."
    if isinstance(expected, tuple):
        if same(got[::-1], expected):
            return "The two values are right, but in the wrong order."
        return next(filter(None, map(_untrimmed, got, expected)), None)
    if isinstance(expected, bool) and not isinstance(got, bool):
        return "Return True or False themselves, on every path through the function."
    if isinstance(expected, int | float) and isinstance(got, str):
        return "That is text. Return the number itself, with no quotes, units or formatting."
    if hasattr(got[0] if isinstance(got, list) and got else got, "model_dump"):
        return "That is one of the SDK's objects. The text is in response.choices[0].message.content."
    return _untrimmed(got, expected)


def _untrimmed(got: Any, expected: Any) -> str | None:
    if isinstance(got, str) and got != expected and got.strip() == expected:
        return "Only the spaces or line breaks at the ends differ. Remove them with .strip()."
    return None


def written(value: Any) -> str:
    """A value as a learner would type it, and the same on every run."""
    return clip(_written(value))


def _written(value: Any) -> str:
    if isinstance(value, OpenAI):
        return "client"
    if isinstance(value, World):
        return "world"
    if isinstance(value, ToolCall):
        return f"ToolCall(name={value.name!r}, arguments={value.arguments!r})"
    if inspect.isroutine(value):
        return value.__name__
    return re.sub(r"<function (?:\S+\.)?(\w+) at 0x\w+>", r"\1", repr(value))


def clip(text: str) -> str:
    text = re.sub(r" at 0x[0-9a-fA-F]+", "", text[: 2 * LONGEST_VALUE])
    return text if len(text) <= LONGEST_VALUE else f"{text[:LONGEST_VALUE]} ..."
