"""A tool is a name, a description, a schema and something to call. A typed function is one source of these."""

import functools
import json
from collections.abc import Callable
from typing import Any

from companion.agent.arguments import Check, Fault, explain, read_as_meant
from companion.agent.schemas import spelled_out, tidy
from companion.agent.signature import Signature, written
from companion.errors import SetupError
from companion.wire import Json


class BadArguments(Exception):
    """A call cannot be run as it was asked. The message is for the model."""


class Tool:
    def __init__(self, name: str, description: str, schema: Json, function: Callable[..., Any], check: Check) -> None:
        """`function` takes its arguments by name, and `check` gives their values or else their faults."""
        self.name, self.description, self.function = name, description, function
        self.arguments_schema: Json = tidy({"type": "object", "properties": {}} | schema)
        self._whole_schema, self._check = schema, check

    @property
    def __name__(self) -> str:
        """As on a function, so that a loop written for functions takes any tool."""
        return self.name

    def __repr__(self) -> str:
        return f"<tool {self.name}({', '.join(self.arguments_schema['properties'])})>"

    def __call__(self, /, **arguments: Any) -> Any:
        """Call it as a model would, with the same checks."""
        return self.bind(arguments)()

    @property
    def schema(self) -> Json:
        described = {"name": self.name, "description": self.description, "parameters": self.arguments_schema}
        return {"type": "function", "function": described}

    def as_text(self) -> str:
        """For a prompt that lists its tools in words."""
        schemas, required = spelled_out(self.arguments_schema)["properties"], self.arguments_schema.get("required", [])
        # The types stand apart: shown `f(city: string)`, a model writes `f(city: "Tokyo")`.
        notes = [_in_words(name, schema, name in required) for name, schema in schemas.items()]
        return " ".join([f"{self.name}({', '.join(schemas)}):", self.description, *notes])

    def bind(self, arguments: Json) -> functools.partial[Any]:
        """The function with checked arguments, ready to call."""
        meant, faults = read_as_meant(arguments, self._whole_schema)
        checked, more_faults = self._check(meant)
        if faults or more_faults:
            raise BadArguments(self._explain([*faults, *more_faults]))
        return functools.partial(self.function, **checked)

    def _explain(self, faults: list[Fault]) -> str:
        takes = json.dumps(spelled_out(self.arguments_schema)["properties"], ensure_ascii=False)
        return f"{explain(faults)} {self.name} takes {takes}"


def as_tool(function: Callable[..., Any]) -> Tool:
    if isinstance(function, Tool):
        return function
    if not callable(function):
        raise SetupError(f"A tool must be a function, but one is {function!r:.60}. Pass add, not add().")
    name = tool_name(function)
    signature = Signature(function, name)
    return Tool(name, signature.description, signature.schema, signature.call, signature.check)


def tool_schema(function: Callable[..., Any]) -> Json:
    """The description of a function that goes in a request's `tools` list."""
    return as_tool(function).schema


def tool_name(function: Callable[..., Any]) -> str:
    return str(getattr(written(function), "__name__", type(written(function)).__name__))


def _in_words(name: str, schema: Json | bool, required: bool) -> str:
    rules = dict(schema) if isinstance(schema, dict) else {}
    description = rules.pop("description", "")
    kind = rules["type"] if rules.keys() == {"type"} else json.dumps(rules, ensure_ascii=False)
    return f"[{name} is {kind}{'' if required else ', optional'}] {description}".strip()
