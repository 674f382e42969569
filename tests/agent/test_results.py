import asyncio
import collections
import dataclasses
import datetime as dt
import enum
import itertools
import json
import sqlite3
import time

import numpy as np
import pytest
from pydantic import BaseModel

from companion.agent.results import MORE, result_text


@dataclasses.dataclass
class Holder:
    value: object


class Model(BaseModel):
    value: object


class Colour(enum.StrEnum):
    RED = "red"


async def later(value):
    await asyncio.sleep(0)
    return value


async def streamed(items):
    for item in items:
        yield item


@pytest.mark.parametrize(
    ("make", "text"),
    [
        (lambda: later("as it is"), "as it is"),
        (lambda: [later(1), later(2)], "[1, 2]"),
        (lambda: streamed("ab"), '["a", "b"]'),
        (lambda: later(streamed([1])), "[1]"),
        (lambda: map(abs, [-1]), "[1]"),
        (lambda: np.bool_(False), "false"),
        (lambda: {np.int64(1): np.float64(0.5)}, '{"1": 0.5}'),
        (lambda: Model(value=np.arange(2)), '{"value": [0, 1]}'),
        (lambda: np.datetime64("2027-03-15T10:00:00", "ns"), '"2027-03-15T10:00:00.000000000"'),
        (lambda: {dt.date(2027, 3, 15): Colour.RED, (1, 2): None}, '{"2027-03-15": "red", "[1, 2]": null}'),
        (lambda: {"pear", "fig", 10, 9}, '[9, 10, "fig", "pear"]'),
        (lambda: {"b": 1, "a": 2}.keys(), '["b", "a"]'),
        (lambda: {"b": 1, "a": 2}.values(), "[1, 2]"),
        (lambda: collections.deque([1]), "[1]"),
        (lambda: Holder(object()), '{"value": "<object object>"}'),
    ],
)
def test_a_result_is_its_value_and_not_its_repr(make, text):
    assert result_text(make(), 100) == text


def test_database_rows_keep_their_column_names():
    database = sqlite3.connect(":memory:")
    database.row_factory = sqlite3.Row
    assert result_text(database.execute("select 1 as id"), 100) == '[{"id": 1}]'
    database.close()


@pytest.mark.parametrize(
    "make",
    [
        itertools.count,
        lambda: itertools.repeat(""),
        lambda: range(10**15),
        lambda: streamed(itertools.count()),
        lambda: {"rows": Holder(itertools.count())},
        lambda: (itertools.count() for _ in itertools.count()),
    ],
)
def test_what_never_ends_is_read_just_past_the_limit(make):
    text = result_text(make(), 200)
    assert 200 < len(text) < 300
    assert MORE in text


def test_a_slow_generator_is_closed_when_its_time_is_up():
    closed = []

    def drip():
        try:
            while True:
                time.sleep(0.01)
                yield 1
        finally:
            closed.append(True)

    source = drip()
    assert json.loads(result_text(source, 10**9, timeout=0.05))[-1] == MORE
    assert closed == [True]


def test_a_hung_coroutine_is_cancelled():
    with pytest.raises(TimeoutError):
        result_text(asyncio.sleep(600), 100, timeout=0.01)
