"""JSON schemas, made fit for a model to read."""

import copy
import itertools
from collections.abc import Callable
from typing import Any

from companion.wire import Json, as_object

TIME_FORMS = {
    "date": "YYYY-MM-DD",
    "date-time": "YYYY-MM-DDTHH:MM:SS",
    "time": "HH:MM:SS",
    "duration": "ISO 8601, such as PT1H30M",
}
MOST_REFERENCES = 200
"""Definitions that each use the next one twice would otherwise double the text at every level."""

_DEFINITIONS = ("$defs", "definitions")
_SCHEMAS_BY_NAME = ("properties", "patternProperties", "dependentSchemas", *_DEFINITIONS)
_DATA = ("const", "enum", "examples", "discriminator", "dependentRequired")


def tidy(schema: Any) -> Any:
    """Fix the order of keys, and drop what tells the model nothing. A default goes too, since it may be a secret."""
    if not isinstance(schema, dict):
        return schema
    kept = {
        name: schema[name]
        for name in sorted(schema, key=lambda name: (name != "type", name))
        if name not in ("title", "default", "$schema")
        and not (name == "additionalProperties" and isinstance(schema[name], bool))
    }
    return _with_parts(kept, tidy)


def spelled_out(root: Json) -> Json:
    """The schema for a prompt or an error: each `$ref` is replaced by what it names, and each date has its form."""
    references = itertools.count()

    def spell(schema: Any, inside: tuple[str, ...] = ()) -> Any:
        if not isinstance(schema, dict):
            return schema
        own = {name: value for name, value in schema.items() if name not in ("$ref", "discriminator", *_DEFINITIONS)}
        if isinstance(reference := schema.get("$ref"), str):
            if reference in inside or next(references) >= MOST_REFERENCES:
                return {"description": f"another {reference.rpartition('/')[2]}, with the same fields"}
            return spell(referred_to(reference, root) | own, (*inside, reference))
        if form := TIME_FORMS.get(str(own.get("format"))):
            own["written as"] = form
        return _with_parts(own, lambda part: spell(part, inside))

    return as_object(spell(root))


def referred_to(reference: str, root: Json) -> Json:
    """The part of `root` that a `$ref` such as `#/$defs/Seat` names."""
    for name in reference.split("/")[1:]:
        root = as_object(root.get(name))
    return root


def _with_parts(schema: Json, change: Callable[[Any], Any]) -> Json:
    """A copy in which each schema directly inside this one is changed."""

    def changed(name: str, value: Any) -> Any:
        if name in _DATA:
            return copy.deepcopy(value)
        if name in _SCHEMAS_BY_NAME:
            return {key: change(part) for key, part in as_object(value).items()}
        return [change(part) for part in value] if isinstance(value, list) else change(value)

    return {name: changed(name, value) for name, value in schema.items()}
