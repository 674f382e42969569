"""A plain typed function as a tool: its schema, and the check of its arguments."""

import functools
import inspect
import json
import re
import typing
from collections.abc import Callable
from typing import Any

from pydantic import ConfigDict, Field, ValidationError, create_model

from companion.errors import SetupError
from companion.wire import Json

_ARGS_SECTION = re.compile(r"^(?:Args|Arguments|Parameters):\n((?:[ \t]+.*\n?)*)", re.MULTILINE)
_ARG = re.compile(r"^([ \t]+)(\w+)(?: \(.*?\))?:(.*(?:\n\1[ \t]+.*)*)", re.MULTILINE)


class BadArguments(Exception):
    pass


def tool_schema(function: Callable[..., Any]) -> Json:
    """The description of a function that goes in a request's `tools` list."""
    return Tool(function).schema


def tool_name(function: Callable[..., Any]) -> str:
    function = function.func if isinstance(function, functools.partial) else function
    return str(getattr(function, "__name__", type(function).__name__))


class Tool:
    def __init__(self, function: Callable[..., Any]) -> None:
        if not callable(function):
            raise SetupError(f"A tool must be a function, but one is {function!r:.60}. Pass add, not add().")
        self.function, self.name = function, tool_name(function)
        written = function.func if isinstance(function, functools.partial) else function
        self.description, notes = _read_docstring(inspect.getdoc(written) or "")
        try:
            everything = inspect.signature(function).parameters.values()
            fixed = getattr(function, "keywords", {})  # What a partial has fixed is not the model's to change.
            self.parameters = [
                p for p in everything if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD) and p.name not in fixed
            ]
            self.checker = self._checker(written, notes)
            self.arguments_schema = _tidy(self.checker.model_json_schema())
        except Exception as error:
            raise SetupError(
                f"{self.name} cannot be described to a model ({type(error).__name__}). "
                "Give its arguments plain types, such as str, int, float, bool or list[str]."
            ) from error

    def _checker(self, written: Any, notes: dict[str, str]) -> Any:
        annotated = written if inspect.isroutine(written) or inspect.isclass(written) else written.__call__
        hints = typing.get_type_hints(annotated, include_extras=True)
        fields: dict[str, Any] = {}
        for at, parameter in enumerate(self.parameters):  # Aliases, since pydantic keeps names such as `json`.
            note: dict[str, Any] = {"description": notes[parameter.name]} if parameter.name in notes else {}
            default = ... if parameter.default is parameter.empty else parameter.default
            fields[f"field_{at}"] = (hints.get(parameter.name, Any), Field(default, alias=parameter.name, **note))
        return create_model("Arguments", __config__=ConfigDict(extra="forbid", coerce_numbers_to_str=True), **fields)

    @property
    def schema(self) -> Json:
        described = {"name": self.name, "description": self.description, "parameters": self.arguments_schema}
        return {"type": "function", "function": described}

    def as_text(self) -> str:
        """For a prompt that lists its tools in words."""
        schemas = self.arguments_schema["properties"]
        # The types stand apart: shown `f(city: string)`, a model writes `f(city: "Tokyo")`.
        notes = [
            f"[{name} is {_type_in_words(schema)}] {schema.get('description', '')}".strip()
            for name, schema in schemas.items()
        ]
        return " ".join([f"{self.name}({', '.join(schemas)}):", self.description, *notes])

    def bind(self, arguments: Json) -> functools.partial[Any]:
        """The function with checked arguments, ready to call."""
        try:
            checked = self.checker.model_validate(arguments)
        except ValidationError as error:
            raise BadArguments(self._explain(error)) from None
        values = [(p, getattr(checked, f"field_{at}")) for at, p in enumerate(self.parameters)]
        return functools.partial(
            self.function,
            *(value for p, value in values if p.kind is p.POSITIONAL_ONLY),
            **{p.name: value for p, value in values if p.kind is not p.POSITIONAL_ONLY and p.name in arguments},
        )

    def _explain(self, error: ValidationError) -> str:
        # In our own words: pydantic's change between versions, and this text is part of the next request.
        words = {"missing": "is missing", "extra_forbidden": "is not one of its arguments"}
        faults = dict.fromkeys(
            f"{fault['loc'][0]} {words.get(fault['type'] if len(fault['loc']) == 1 else '', 'has a wrong value')}"
            for fault in error.errors()
            if fault["loc"]
        )
        return f"{'; '.join(faults)}. {self.name} takes {json.dumps(self.arguments_schema['properties'])}"


def _type_in_words(schema: Json) -> str:
    if schema.get("type") in ("string", "integer", "number", "boolean") and "enum" not in schema:
        return str(schema["type"])
    return json.dumps({name: value for name, value in schema.items() if name != "description"})


def _read_docstring(docstring: str) -> tuple[str, dict[str, str]]:
    """The description, and what an `Args:` section says of each argument."""
    section = _ARGS_SECTION.search(docstring)
    notes = {name: " ".join(note.split()) for _, name, note in _ARG.findall(section[1] if section else "")}
    return " ".join(_ARGS_SECTION.sub("", docstring).split()), notes


def _tidy(schema: Any) -> Any:
    """Drop what costs tokens and tells the model nothing, and fix the order of keys."""
    if isinstance(schema, list):
        return [_tidy(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    tidy = {}
    for name in sorted(schema, key=lambda name: (name != "type", name)):
        value = schema[name]
        if name in ("properties", "$defs"):
            tidy[name] = {key: _tidy(item) for key, item in value.items()}
        elif name in ("default", "const", "enum", "examples"):
            tidy[name] = value
        elif name != "title" and not (name == "additionalProperties" and isinstance(value, bool)):
            tidy[name] = _tidy(value)
    return tidy
