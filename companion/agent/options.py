"""What a caller can set, checked before any call is made."""

import json
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from difflib import get_close_matches
from inspect import iscoroutinefunction
from numbers import Integral, Real
from typing import Any, Self

from openai import OpenAI

from companion.agent.run import ToolCall
from companion.errors import SetupError


@dataclass(frozen=True)
class Options:
    """The options of all four agents."""

    client: OpenAI | None = None
    model: str | None = None
    max_turns: int = 10
    token_budget: int | None = None
    max_cost: float | None = None
    price: tuple[float, float] | None = None
    timeout: float | None = None
    stuck_threshold: float | None = 0.9
    system_prompt: str | None = None
    nudge: str | None = None
    check: Callable[[str], str | bool | None] | None = None
    can_give_up: bool = False
    settings: dict[str, Any] | None = None
    stream: bool = False
    show: bool = True

    @classmethod
    def of(cls, task: str, **given: Any) -> Self:
        _require(_is_text(task), "task", task, 'some text, such as "What is 15% of 87?"')
        known = [option.name for option in fields(cls)]
        for name in given.keys() - known:
            close = get_close_matches(name, known, n=1)
            advice = f"Did you mean {close[0]}?" if close else f"The options are: {', '.join(known)}."
            raise SetupError(f"This agent has no option called {name}. {advice}")
        return cls(**given)

    def __post_init__(self) -> None:
        _require(_is_count(self.max_turns), "max_turns", self.max_turns, _COUNT)
        self._check("token_budget", _is_count, _COUNT)
        self._check("max_cost", _is_positive, "a number of dollars above 0")
        self._check("timeout", _is_positive, _SECONDS)
        self._check("stuck_threshold", lambda value: _is_positive(value) and value <= 1, "above 0 and at most 1")
        self._check("price", _is_price, "dollars per million tokens in and out, such as (1.0, 4.0)")
        self._check("system_prompt", _is_text, "some text")
        self._check("nudge", _is_text, "some text")
        self._check("check", _is_plain_function, "a plain function that takes the answer")
        self._check("settings", _is_json_object, 'a dict of plain values, such as {"temperature": 0}')
        if taken := _NOT_SETTINGS & set(self.settings or ()):
            raise SetupError(f"settings cannot hold {min(taken)}. It is for a request's other fields, such as top_p.")
        if self.client is not None and not (isinstance(self.client, OpenAI) and _is_text(self.model)):
            raise SetupError("Pass client=client and model=model, both from `client, model = connect()`.")

    def _check(self, name: str, is_right: Callable[[Any], bool], wanted: str) -> None:
        value = getattr(self, name)
        _require(value is None or is_right(value), name, value, wanted)


@dataclass(frozen=True)
class ToolOptions(Options):
    """The further options of the two agents that use tools."""

    tool_timeout: float = 30
    max_result_chars: int = 10_000
    one_call_per_turn: bool = False
    needs_approval: Sequence[str | Callable[..., Any]] = ()
    approve: Callable[[ToolCall], bool] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        _require(_is_positive(self.tool_timeout), "tool_timeout", self.tool_timeout, _SECONDS)
        _require(_is_count(self.max_result_chars), "max_result_chars", self.max_result_chars, _COUNT)
        is_list = isinstance(self.needs_approval, list | tuple | set)
        _require(is_list, "needs_approval", self.needs_approval, 'a list of tools, such as ["book_flight"]')
        self._check("approve", _is_plain_function, "a plain function that takes a call and returns True or False")


_NOT_SETTINGS = {"model", "messages", "tools", "stream", "n", "timeout", "extra_body", "extra_headers"}
_COUNT = "a whole number, 1 or more"
_SECONDS = "a number of seconds above 0"


def _require(is_right: bool, name: str, value: Any, wanted: str) -> None:
    if not is_right:
        raise SetupError(f"{name} must be {wanted}, but it is {value!r:.80}.")


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and bool(value.strip())


def _is_plain_function(value: Any) -> bool:
    return callable(value) and not iscoroutinefunction(value)


def _is_json_object(value: Any) -> bool:
    try:
        return isinstance(value, dict) and bool(json.dumps(value, allow_nan=False))
    except (TypeError, ValueError):
        return False


def _is_positive(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool) and 0 < float(value) < math.inf


def _is_count(value: Any) -> bool:
    return isinstance(value, Integral) and _is_positive(value)


def _is_price(value: Any) -> bool:
    pair = isinstance(value, tuple | list) and len(value) == 2
    return pair and all(part == 0 or _is_positive(part) for part in value)
