"""What a tool returned, as the text that the model reads."""

import asyncio
import dataclasses
import inspect
import json
import math
import re
import time
from collections.abc import AsyncIterable, Awaitable, Generator, Iterable, Iterator, Mapping, Sequence, Set
from typing import Any

from pydantic_core import to_jsonable_python

from companion.agent.run import Run

MORE = "[The rest was not read.]"
_PLAIN = (str, int, float, bool, type(None))
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+(?=>)")  # It differs in every run, so no request with it could replay.


def result_text(value: Any, limit: int, timeout: float = math.inf) -> str:
    """Text as it is, and anything else as JSON. What is awaited or generated gets `timeout` seconds.

    A generator may never end, so it is read only until the text is past `limit`. The caller cuts the text.
    """
    reader = _Reader(limit, time.monotonic() + timeout)
    try:
        while inspect.isawaitable(value):
            value = reader.wait_for(value)
        value = _outcome(value) if isinstance(value, Run) else value
        plain = reader.plain(value)
    finally:
        reader.loop.close()
    return plain if isinstance(value, str) or _is_table(value) else json.dumps(plain, ensure_ascii=False)


class _Reader:
    def __init__(self, room: int, deadline: float) -> None:
        self.room, self.deadline = room, deadline
        self.loop = asyncio.Runner()  # A tool's thread has no event loop, and this starts one only if it is used.

    def plain(self, value: Any) -> Any:
        """The value in JSON's own types."""
        if type(value) in _PLAIN:
            return value
        if type(value) in (list, tuple):
            return [self.plain(item) for item in value]
        if isinstance(value, Mapping) or type(value).__name__ == "Row" and hasattr(value, "keys"):  # As in sqlite3.
            return {self.key(key): self.plain(value[key]) for key in value.keys()}  # noqa: SIM118
        if isinstance(value, Run):
            return _outcome(value)
        if dataclasses.is_dataclass(value) and not isinstance(value, type):
            return {field.name: self.plain(getattr(value, field.name)) for field in dataclasses.fields(value)}
        if inspect.isawaitable(value):
            return self.plain(self.wait_for(value))
        if isinstance(value, AsyncIterable):
            return self.wait_for(self.first_async_items(value))
        if _is_table(value):  # Its str() would leave rows and columns out.
            return value.to_csv(lineterminator="\n")
        if type(value).__name__ in ("NaTType", "NAType"):  # A gap in a pandas table.
            return None
        if hasattr(value, "tolist"):  # NumPy and the like. Its times would come out as counts of nanoseconds.
            is_time = getattr(getattr(value, "dtype", None), "kind", None) in ("m", "M")
            return self.plain((value.astype(str) if is_time else value).tolist())
        if isinstance(value, Set) and not isinstance(value, type({}.keys()) | type({}.items())):
            items = [self.plain(item) for item in value]  # Sorted, since a set's order differs in every run.
            return sorted(items, key=lambda item: (0, item) if isinstance(item, int | float) else (1, str(item)))
        if isinstance(value, Iterator | Sequence) and not isinstance(value, str | bytes | bytearray):
            return self.first_items(value)
        return to_jsonable_python(value, fallback=self.unknown, bytes_mode="base64")

    def unknown(self, value: Any) -> Any:
        if hasattr(value, "tolist"):
            return self.plain(value)
        says_nothing = inspect.getattr_static(value, "__str__") is object.__str__
        return self.first_items(value) if says_nothing and isinstance(value, Iterable) else _ADDRESS.sub("", str(value))

    def key(self, key: Any) -> Any:
        plain = self.plain(key)
        return plain if type(plain) in _PLAIN else json.dumps(plain, ensure_ascii=False)

    def first_items(self, source: Iterable[Any]) -> list[Any]:
        items: list[Any] = []
        for item in source:
            if not self.add(item, items):
                break
        if isinstance(source, Generator):
            source.close()
        return items

    async def first_async_items(self, source: AsyncIterable[Any]) -> list[Any]:
        items: list[Any] = []
        async for item in source:
            if not self.add(item, items):
                break
        return items

    def add(self, item: Any, items: list[Any]) -> bool:
        """Add an item if there is room and time for it. Say whether there was."""
        if self.room < 0 or time.monotonic() > self.deadline:
            items.append(MORE)
            return False
        room = self.room
        items.append(self.plain(item))
        self.room = room - len(json.dumps(items[-1], ensure_ascii=False)) - len(", ")
        return True

    def wait_for(self, value: Awaitable[Any]) -> Any:
        left = self.deadline - time.monotonic()
        return self.loop.run(asyncio.wait_for(value, left if math.isfinite(left) else None))


def _outcome(run: Run) -> str:
    """A child run's whole record would bury its answer, and could be cut before it."""
    return f"No answer ({run.stop}). {run.reason}" if run.answer is None else run.answer


def _is_table(value: Any) -> bool:
    return type(value).__module__.startswith("pandas") and hasattr(value, "to_csv")
