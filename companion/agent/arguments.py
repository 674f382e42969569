"""Reading arguments as the model meant them, and saying what is wrong with them.

A validator is lenient: it drops a field that it does not know, takes 1430 for seconds after midnight, and
takes true for 1. Each of these changes the meaning, so each is refused here, at any depth, from the schema.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

from companion.agent.schemas import TIME_FORMS, referred_to
from companion.text import one_line
from companion.wire import Json, as_object, objects_in, parse_json

MISSING, UNKNOWN, WRONG = "is missing", "is not one of its arguments", "has a wrong value"
MOST_FAULTS_SHOWN = 10
_NUMBERS = ({"integer"}, {"number"})

Path = tuple[str | int, ...]


class Fault(NamedTuple):
    path: Path
    kind: str = WRONG
    advice: str = ""


Check = Callable[[Json], tuple[Json, list[Fault]]]
Reading = tuple[Any, list[Fault]]


def explain(faults: list[Fault]) -> str:
    """In our own words: a library's change between versions, and this text is part of the next request."""
    brief = [
        f"{_place(fault.path[:1])} {fault.kind if len(fault.path) == 1 else WRONG}"
        for fault in sorted(faults, key=lambda fault: fault.kind == UNKNOWN and len(fault.path) == 1)
    ]
    advice = [f"{_place(fault.path)}: {fault.advice.rstrip('.')}." for fault in faults if fault.advice]
    brief, advice = (list(dict.fromkeys(lines))[:MOST_FAULTS_SHOWN] for lines in (brief, advice))
    return " ".join([f"{'; '.join(brief)}.", *advice])


def _place(path: Path) -> str:
    return one_line(".".join(map(str, path))) or "The call"


def read_as_meant(arguments: Json, schema: Json) -> Reading:
    """A copy of the arguments with harmless slips mended, and the faults that a validator would let through."""
    return Reader(schema).read(arguments, schema, ())


class Reader:
    def __init__(self, root: Json) -> None:
        self.root = root
        self.unions: dict[tuple[Path, int], Reading] = {}  # Without it, nested unions take exponential time.

    def read(self, value: Any, schema: Any, path: Path) -> Reading:
        schema = self.resolved(schema)
        if "properties" not in schema and (choices := objects_in(schema.get("anyOf") or schema.get("oneOf"))):
            if (path, id(schema)) not in self.unions:
                self.unions[path, id(schema)] = self.best_of(value, choices, path)
            return self.unions[path, id(schema)]
        if isinstance(value, dict | list) and not could_be(value, schema):
            return value, [Fault(path)]
        if isinstance(value, dict):
            return self.read_object(value, schema, path)
        if isinstance(value, list):
            first, rest = objects_in(schema.get("prefixItems")), schema.get("items")
            items = [
                self.read(item, first[at] if at < len(first) else rest, (*path, at)) for at, item in enumerate(value)
            ]
            return [item for item, _ in items], [fault for _, faults in items for fault in faults]
        return _read_plain(value, schema, path)

    def resolved(self, schema: Any) -> Json:
        reference = as_object(schema).get("$ref")
        return referred_to(reference, self.root) if isinstance(reference, str) else as_object(schema)

    def best_of(self, value: Any, choices: list[Json], path: Path) -> Reading:
        """The reading with the fewest faults, and of those, one that leaves the value as it was sent."""
        readings = [self.read(value, choice, path) for choice in choices if could_be(value, self.resolved(choice))]
        return min(readings, key=lambda reading: (len(reading[1]), reading[0] != value), default=(value, []))

    def read_object(self, value: Json, schema: Json, path: Path) -> Reading:
        fields, others = as_object(schema.get("properties")), schema.get("additionalProperties")
        only_fields = bool(fields) and not schema.keys() & {"patternProperties", "allOf", "anyOf", "oneOf"}
        closed = others is False and "patternProperties" not in schema or others is None and only_fields
        meant: Json = {}
        faults = []
        for name, item in value.items():
            faults += self.read(name, schema.get("propertyNames"), (*path, name))[1]
            if closed and name not in fields:
                advice = f"no such field. The fields are {', '.join(fields)}" if path else ""
                faults.append(Fault((*path, name), UNKNOWN, advice))
            elif item is None and as_object(fields.get(name)).get("default", ...) is None and not _needs(schema, name):
                if could_be(None, self.resolved(fields[name])):  # Else `limit: int = None` gets its default.
                    meant[name] = None
            else:
                meant[name], found = self.read(item, fields.get(name, others), (*path, name))
                faults += found
        return meant, faults


def _needs(schema: Json, name: str) -> bool:
    return name in schema.get("required", ())


def could_be(value: Any, schema: Json) -> bool:
    """Whether the shape fits. One plain value may be read as another, but never as a list, an object or null."""
    if choices := objects_in(schema.get("anyOf") or schema.get("oneOf")):
        return any(could_be(value, choice) for choice in choices)
    shape = {dict: "object", list: "array", type(None): "null"}.get(type(value))
    types = types_of(schema)
    return not types or (shape in types if shape else bool(types - {"object", "array", "null"}))


def types_of(schema: Json) -> set[str]:
    named = schema.get("type", [])
    return {named} if isinstance(named, str) else set(named)


def _read_plain(value: Any, schema: Json, path: Path) -> Reading:
    types, number = types_of(schema) - {"null"}, _as_number(value)
    if (form := TIME_FORMS.get(str(schema.get("format")))) and number is not None:
        return value, [Fault(path, advice=f"write it in quotes, as {form}")]
    if types == {"string"} and type(value) is float:  # 3.10 has already become 3.1.
        return value, [Fault(path, advice="write it in quotes")]
    if types == {"string"} and type(value) is int and str(value) in schema.get("enum", [str(value)]):
        value = str(value)
    if types in _NUMBERS and isinstance(value, str) and type(parse_json(value)) in (int, float):
        value = parse_json(value)
    no_number = isinstance(value, bool) or (types == {"number"} and not math.isfinite(number or 0))
    other_kind = isinstance(value, str) and value != schema.get("const", value)  # Tells a union's members apart.
    return value, [Fault(path)] if other_kind or (no_number and types in _NUMBERS) else []


def _as_number(value: Any) -> float | None:
    try:
        return float(value)
    except OverflowError:
        return math.inf
    except (TypeError, ValueError):
        return None
