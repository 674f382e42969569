"""Any schema becomes one that strict mode takes, and a value written for it comes back as it was meant."""

from datetime import date
from enum import Enum
from typing import Annotated, Any, Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from jsonschema import Draft202012Validator, validate
from pydantic import BaseModel, Field, TypeAdapter

from companion.agent.strict import PAIRS, Strict, as_meant, record

KEYWORDS = {"type", "enum", "properties", "required", "additionalProperties", "items", "anyOf", "$ref", "$defs"}


def strict_faults(root):
    """OpenAI's rules for a strict schema, held to the keywords that every version of them allows."""

    def faults(schema):
        yield from schema.keys() - KEYWORDS
        if not schema.keys() & {"type", "anyOf", "$ref"}:
            yield "no type"
        if "$ref" in schema and (len(schema) > 1 or schema["$ref"].removeprefix("#/$defs/") not in root["$defs"]):
            yield "a bad reference"
        if schema.get("type") == "object" and not (
            schema["additionalProperties"] is False and schema["required"] == list(schema["properties"])
        ):
            yield "an open object"
        items = [schema["items"]] if schema.get("type") == "array" else []
        named = [*schema.get("properties", {}).values(), *schema.get("$defs", {}).values()]
        for part in [*items, *named, *schema.get("anyOf", [])]:
            yield from faults(part)

    Draft202012Validator.check_schema(root)
    return [*faults(root), *([] if root.get("type") == "object" else ["the root is no object"])]


def converted(*schemas):
    strict = Strict()
    root = record(**{f"v{at}": strict.convert(schema) for at, schema in enumerate(schemas)})
    root |= {"$defs": strict.definitions}
    assert strict_faults(root) == []
    return root


def pairs(**values):
    return {PAIRS: [{"key": key, "value": value} for key, value in values.items()]}


class Size(Enum):
    SMALL = "s"


class Node(BaseModel):
    name: str = Field(description="A name.", max_length=3)
    size: Size = Size.SMALL
    children: list["Node"] = []


class Cat(BaseModel):
    kind: Literal["cat"]
    age: int = 1


class Dog(BaseModel):
    kind: Literal["dog"]
    age: int | None


A = {"type": "object", "properties": {"a": {"type": "integer"}}, "required": ["a"]}


@pytest.mark.parametrize(
    ("kind", "written", "meant"),
    [
        (Annotated[int, Field(le=100)], 250, 250),
        (date, "2027-03-14", "2027-03-14"),
        (Literal["a", 1, None], 1, 1),
        (tuple[str, int], ["a", 1], ["a", 1]),
        (set[int], [1], [1]),
        (dict[str, int], pairs(a=1), {"a": 1}),
        (dict, pairs(a=None, b=[pairs()]), {"a": None, "b": [{}]}),
        (dict[str, Cat] | None, pairs(tom={"kind": "cat", "age": None}), {"tom": {"kind": "cat"}}),
        (Annotated[Cat | Dog, Field(discriminator="kind")], {"kind": "dog", "age": None}, {"kind": "dog", "age": None}),
        (
            Node,
            {"name": "a", "size": None, "children": [{"name": "b", "size": "s", "children": None}]},
            {"name": "a", "children": [{"name": "b", "size": "s"}]},
        ),
        ({"type": ["string", "null"], "pattern": "^a"}, None, None),
        ({"allOf": [A, {"properties": {"b": True}}]}, {"a": 1, "b": None}, {"a": 1}),
        ({"allOf": [{"$ref": "#/definitions/A"}], "definitions": {"A": A}}, {"a": 1}, {"a": 1}),
        ({"type": "object", "properties": {}}, {}, {}),
        ({"type": "array"}, [1, "a"], [1, "a"]),
    ],
)
def test_a_value_fits_the_strict_schema_and_comes_back(kind, written, meant):
    schema = kind if isinstance(kind, dict) else TypeAdapter(kind).json_schema()
    validate({"v0": written}, converted(schema))
    assert as_meant(written, schema) == meant


def test_two_tools_may_each_define_a_name_in_their_own_way():
    number, text = ({"$ref": "#/$defs/Id", "$defs": {"Id": {"type": kind}}} for kind in ("integer", "string"))
    validate({"v0": 1, "v1": "a"}, converted(number, text))


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["a", "key", PAIRS]), inner),
    max_leaves=8,
)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(VALUES)
def test_an_untyped_argument_can_be_any_value(value):
    def write(value):
        if isinstance(value, dict):
            return pairs(**{key: write(item) for key, item in value.items()})
        return [write(item) for item in value] if isinstance(value, list) else value

    schema = TypeAdapter(Any).json_schema()
    validate({"v0": write(value)}, converted(schema))
    assert as_meant(write(value), schema) == value
