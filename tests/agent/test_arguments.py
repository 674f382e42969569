"""A tool gets the value that the model meant, or the model gets an error that says what to send."""

import dataclasses
import datetime as dt
import enum
import functools
import json
import sqlite3
import sys
import typing
from collections.abc import Iterable
from decimal import Decimal
from typing import Annotated, Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import BaseModel, ConfigDict, Field, field_validator
from typing_extensions import TypedDict

from companion import SetupError, tool_schema
from companion.agent.tool import BadArguments, as_tool

SECRET = "sk-not-for-the-model"


class Size(enum.Enum):
    SMALL = "small"
    LARGE = "large"


class Line(BaseModel):
    item: str
    quantity: int = 1
    due: dt.date = None
    token: str = SECRET


@dataclasses.dataclass
class Box:
    width: int = 1
    weights: Iterable[float] = ()


class Pair(TypedDict, total=False):
    left: int


class Slot(typing.NamedTuple):
    at: dt.time


class Open(BaseModel):
    model_config = ConfigDict(extra="allow")
    name: str


class Strict(BaseModel):
    model_config = ConfigDict(strict=True)
    day: dt.date


class Note(BaseModel):
    kind: Literal["note"]
    at: str


class Alarm(BaseModel):
    kind: Literal["alarm"]
    at: dt.time


class Node(BaseModel):
    size: Size
    children: list["Node"] = []


def taking(hint, *default):
    def tool(value):
        return value

    tool.__annotations__, tool.__defaults__ = {"value": hint}, default
    return as_tool(tool)


def refusal(tool, **arguments):
    with pytest.raises(BadArguments) as refused:
        tool.bind(arguments)
    return str(refused.value)


@pytest.mark.parametrize(
    ("hint", "sent", "meant"),
    [
        (str, 90210, "90210"),
        (int, "3", 3),
        (float, 3, 3.0),
        (str | int, 3, 3),
        (str | float, 3.1, 3.1),
        (str | None, 7, "7"),
        (list[str] | list[int], [1, 2], [1, 2]),
        (Decimal, 19.99, Decimal("19.99")),
        (dt.datetime, "2027-03-15T14:30", dt.datetime(2027, 3, 15, 14, 30)),
        (dt.time, "14:30", dt.time(14, 30)),
        (dt.timedelta, "PT1H30M", dt.timedelta(minutes=90)),
        (dt.date | int, 5, 5),
        (Size, "large", Size.LARGE),
        (Iterable[float], [1, 2, 3], [1.0, 2.0, 3.0]),
        (dict[str, Iterable[int]] | None, {"a": [1]}, {"a": [1]}),
        (Box, {"weights": [1]}, Box(weights=[1.0])),
        (Line, {"item": 12, "due": None}, Line(item="12")),
        (Open, {"name": "a", "more": 1}, Open(name="a", more=1)),
        (Strict, {"day": "2027-03-15"}, Strict(day=dt.date(2027, 3, 15))),
        (Line | Pair, {"left": 1}, {"left": 1}),
        (dict, {"any": [1.5, None]}, {"any": [1.5, None]}),
    ],
    ids=str,
)
def test_a_value_arrives_as_it_was_meant(hint, sent, meant):
    got = taking(hint)(value=sent)
    assert (got, type(got)) == (meant, type(meant))


@pytest.mark.parametrize(
    ("hint", "sent", "advice"),
    [
        (str, 3.10, "in quotes"),
        (str | None, 3.0, "in quotes"),
        (str | int, 3.10, "string"),
        (list[str], ["3.9", 3.10], "value.1: write it in quotes"),
        (int, True, "integer"),
        (float | None, False, "number"),
        (float, "nan", "number"),
        pytest.param(float, 10**400, "number", id="too large for a float"),
        (Slot, {"at": 1430}, "array"),
        (dt.datetime, "20270315", "YYYY-MM-DDTHH:MM:SS"),
        (dt.datetime | None, 1800000000, "YYYY-MM-DDTHH:MM:SS"),
        (dt.datetime, "next Monday", "YYYY-MM-DDTHH:MM:SS"),
        (dt.date, 0, "YYYY-MM-DD"),
        (dt.time, 1430, "HH:MM"),
        (dt.timedelta, 30, "PT1H30M"),
        (tuple[str, dt.time], ["tea", 1430], "HH:MM"),
        (dict[str, dt.time], {"tea": 14.3}, "HH:MM"),
        (dict[dt.datetime, int], {"20270315": 1}, "YYYY-MM-DD"),
        (Note | Alarm, {"kind": "alarm", "at": 1430}, "HH:MM"),
        (Line, {"item": "tube", "qty": 50}, "value.qty: no such field. The fields are item, quantity"),
        (list[Line] | None, [{"item": "tube", "qty": 50}], "value.0.qty"),
        (Box, {"wide": 2}, "The fields are width, weights"),
        (Pair, {"right": 2}, "The fields are left"),
        (Iterable[int], [1, "two"], "integer"),
        (Annotated[int, Field(gt=0)], -4, '"exclusiveMinimum": 0'),
        (Size, "medium", '["small", "large"]'),
        (Node, {"size": "small", "children": [{"size": "small", "kids": []}]}, "value.children.0.kids"),
        (int, None, "integer"),
    ],
    ids=str,
)
def test_a_value_that_would_change_its_meaning_is_refused_with_what_to_send(hint, sent, advice):
    said = refusal(taking(hint), value=sent)
    assert said.startswith("value has a wrong value.")
    assert advice in said
    assert "$ref" not in said


@pytest.mark.parametrize(
    ("hint", "default"),
    [(str, [SECRET]), (str, [Field(default=SECRET)]), (Annotated[str, Field(default=SECRET)], []), (Line, [None])],
)
def test_no_default_is_ever_sent_or_shown(hint, default):
    tool = taking(hint, *default)
    assert SECRET not in f"{tool.schema} {tool.as_text()} {refusal(tool, other=1)} {tool.bind({}).keywords}"
    assert "required" not in tool.arguments_schema
    assert tool() == (None if hint is Line else SECRET)


def test_what_a_partial_fixed_is_neither_shown_nor_changed():
    def fetch(key: str, **filters: str):
        return key, filters

    tool = as_tool(functools.partial(fetch, key=SECRET))
    assert tool.bind({"filters": {"a": "b"}}).keywords == {"filters": {"a": "b"}}
    assert tool(filters={"a": "b"}) == (SECRET, {"a": "b"})
    with pytest.raises(TypeError, match="key cannot be sent"):
        tool(filters={"key": "mine"})


def test_a_field_is_a_default_and_a_rule():
    assert taking(list[int], Field(default_factory=list))() == []
    seats = taking(int, Field(..., gt=0, description="How many.", alias="n"))
    assert seats(value=2) == 2
    assert refusal(seats, value=-4).startswith("value has a wrong value")
    assert refusal(seats).startswith("value is missing")
    assert seats.arguments_schema["properties"]["value"]["description"] == "How many."


def test_a_plain_default_is_passed_as_it_is():
    basket = []
    assert taking(list, basket)() is basket


@pytest.mark.parametrize(
    ("hint", "default"), [(int, None), (Size, None), (int | str, None), (int, Field(None)), (int | None, 5)]
)
def test_null_is_none_where_the_function_allows_none(hint, default):
    assert taking(hint, default)(value=None) is None


@pytest.mark.parametrize(
    "hint", [Annotated[int, "how many"], Annotated[int, "how many"] | None, Annotated[int, {}, "how many"]]
)
def test_words_in_a_hint_are_its_description(hint):
    assert taking(hint).arguments_schema["properties"]["value"]["description"] == "how many"


def test_a_prompt_spells_out_every_type():
    text = taking(Node, None).as_text()
    assert all(part in text for part in ['"small", "large"', "children", "another Node", "optional"])
    assert "$ref" not in text


def test_the_users_own_validator_speaks_to_the_model():
    class Code(BaseModel):
        text: str

        @field_validator("text")
        def shouted(cls, text):
            raise ValueError("use capitals")

    assert "value: use capitals." in refusal(taking(Code), value={"text": "a"})


def test_starred_parameters_are_a_list_and_an_object():
    def total(scale: int = 1, *numbers: float, **extras: float):
        return scale * (sum(numbers) + sum(extras.values()))

    assert as_tool(total)(numbers=[1, 2], extras={"tip": 4}) == 7
    assert as_tool(total)(scale=2) == 0


def test_a_wrapper_that_hides_its_parameters_is_refused():
    def wrapper(*args, **kwargs): ...

    with pytest.raises(SetupError, match="functools.wraps"):
        as_tool(wrapper)


def test_only_the_hints_that_a_model_sees_must_resolve():
    def fine(size: "Size") -> "Missing": ...  # noqa: F821

    def broken(size: "Missing"): ...  # noqa: F821

    assert "small" in as_tool(functools.cache(fine)).as_text()
    with pytest.raises(SetupError, match="size of broken.*'Missing' is not defined"):
        as_tool(broken)


def test_a_type_that_no_model_can_send_is_named():
    with pytest.raises(SetupError, match=r"value of tool.*partial\(tool, value="):
        taking(sqlite3.Connection)


def test_typings_typed_dict_works_or_the_cause_is_named():
    point = typing.TypedDict("Point", {"x": int})  # noqa: UP013
    if sys.version_info >= (3, 12):
        assert taking(point)(value={"x": 1}) == {"x": 1}
    else:
        with pytest.raises(SetupError, match="value of tool.*typing_extensions"):
            taking(point)


@pytest.mark.parametrize(
    "docstring",
    [
        "Find it.\n\nArgs:\n    town (str): Where\n        to look.\n\nReturns:\n    The place.",
        "Find it.\nArgs:\n    town: Where to look.\nReturns:\n    The place.",
        "Find it.\n\nParameters\n----------\ntown : str\n    Where to look.\n\nReturns\n-------\nstr\n    The place.",
        "Find it.\n\n:param town: Where to look.\n:type town: str\n:returns: The place.\n:rtype: str",
    ],
)
def test_each_style_of_docstring_is_read(docstring):
    def find(town: str): ...

    find.__doc__ = docstring.replace("\n", "\n    ") + "\n    "
    tool = as_tool(find)
    assert tool.description == "Find it. Returns: The place."
    assert tool.arguments_schema["properties"]["town"]["description"] == "Where to look."


def test_a_schema_is_not_changed_by_earlier_tools():
    tool_schema(taking(Literal["a", "b"]))["function"]["parameters"]["properties"]["value"]["enum"].append("c")
    enums = [
        taking(hint).arguments_schema["properties"]["value"]["enum"] for hint in (Literal["a", "b"], Literal["b", "a"])
    ]
    assert enums == [["a", "b"], ["b", "a"]]


NAMES = st.sampled_from(["item", "quantity", "due", "size", "children", "kind", "at", "x"])
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=3),
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(st.sampled_from([Line, Node, Note | Alarm, list[dt.date] | str, Iterable[Box], float]), ANY_JSON)
def test_any_json_is_bound_or_refused_and_never_changed(hint, value):
    before = json.dumps(value)
    try:
        assert taking(hint).bind({"value": value}).keywords.keys() == {"value"}
    except BadArguments as error:
        assert "tool takes {" in str(error)
    assert json.dumps(value) == before
