"""Checking arguments that have a JSON schema and no Python types. The server checks the finer rules.

jsonschema would do this, but beside JupyterLab's packages its import alone takes over a second.
"""

import operator
from typing import Any

from pydantic_core import to_jsonable_python

from companion.agent.arguments import MISSING, Fault, Path, Reader, Reading, could_be, types_of
from companion.wire import Json

_TYPES = {str: "string", bool: "boolean", list: "array", dict: "object", type(None): "null"}
_BOUNDS = {
    "number": {
        "minimum": operator.ge,
        "maximum": operator.le,
        "exclusiveMinimum": operator.gt,
        "exclusiveMaximum": operator.lt,
    },
    "string": {"minLength": operator.ge, "maxLength": operator.le},
    "array": {"minItems": operator.ge, "maxItems": operator.le},
}


def check_by_schema(schema: Json, arguments: Json) -> Reading:
    """A call from Python may hold a tuple, a date or a path, so it is read as the JSON that would be sent."""
    return _Checker(schema).read(to_jsonable_python(arguments, fallback=str), schema, ())


class _Checker(Reader):
    def read(self, value: Any, schema: Any, path: Path) -> Reading:
        (value, faults), schema = super().read(value, schema, path), self.resolved(schema)
        required = schema.get("required", []) if isinstance(value, dict) else []
        missing = [Fault((*path, name), MISSING) for name in required if name not in value]
        return value, [*faults, *missing, *([] if self.fits(value, schema) else [Fault(path)])]

    def fits(self, value: Any, schema: Json) -> bool:
        kind = _TYPES.get(type(value), "number")
        kinds = {kind, "integer"} if kind == "number" and value % 1 == 0 else {kind}
        allowed = schema.get("enum", [schema.get("const", value)])
        choices = schema.get("anyOf") or schema.get("oneOf") or [{}]
        return (
            bool(kinds & (types_of(schema) or kinds))
            and any(could_be(value, self.resolved(choice)) for choice in choices)
            and any(value == other and isinstance(value, bool) == isinstance(other, bool) for other in allowed)
            and all(
                holds(value if kind == "number" else len(value), schema[bound])
                for bound, holds in _BOUNDS.get(kind, {}).items()
                if type(schema.get(bound)) in (int, float)
            )
        )
