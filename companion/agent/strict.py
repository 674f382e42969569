"""Any JSON schema as one that OpenAI's strict mode takes, and a value that was written for it as it was meant.

Strict mode wants every field required, every object closed, and few keywords. So a field that is left out is
written as null, and a free-form dict as a list of pairs. Bounds and patterns are dropped, and checked afterwards:
a server that enforced `maximum: 100` would turn a model's 250 into 25, and nobody would know.
"""

from typing import Any

from companion.agent.schemas import referred_to
from companion.wire import Json, as_object, objects_in

PAIRS = "key_value_pairs"
TEXT: Json = {"type": "string"}
NULL: Json = {"type": "null"}
_TYPE_OF = {str: "string", int: "integer", float: "number", bool: "boolean", type(None): "null"}


def record(**fields: Json) -> Json:
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def one_of(choices: list[Json]) -> Json:
    flat = [each for choice in choices for each in choice.get("anyOf", [choice])]
    different = list({repr(choice): choice for choice in flat}.values())
    return {"anyOf": different} if len(different) > 1 else different[0]


class Strict:
    """Converts several schemas into parts of one. They share `definitions`, which goes at its root as `$defs`."""

    def __init__(self) -> None:
        self.definitions: Json = {}
        self._names: dict[tuple[int, str], str] = {}

    def convert(self, root: Json) -> Json:
        return self._convert(root, root)

    def _convert(self, schema: Any, root: Json) -> Json:
        schema = _merged(schema, root)
        if isinstance(reference := schema.get("$ref"), str):
            if (id(root), reference) not in self._names:
                name = self._names[id(root), reference] = f"part{len(self._names)}"
                self.definitions[name] = self._convert(referred_to(reference, root), root)
            return {"$ref": f"#/$defs/{self._names[id(root), reference]}"}
        values = [schema["const"]] if "const" in schema else schema.get("enum")
        if values and all(type(value) in _TYPE_OF for value in values):
            kinds = dict.fromkeys(map(type, values))
            return one_of([{"type": _TYPE_OF[kind], "enum": [v for v in values if type(v) is kind]} for kind in kinds])
        if choices := _choices(schema):
            return one_of([self._convert(choice, root) for choice in choices])
        return one_of([self._of_type(kind, schema, root) for kind in _types(schema)] or [self._anything()])

    def _of_type(self, kind: str, schema: Json, root: Json) -> Json:
        if kind == "array":
            return {"type": "array", "items": one_of([self._convert(item, root) for item in _items(schema)])}
        if kind != "object":
            return {"type": kind} if kind in _TYPE_OF.values() else self._anything()
        if _is_free_form(schema):
            return _pairs(self._convert(schema.get("additionalProperties"), root))
        fields = {name: self._convert(field, root) for name, field in as_object(schema["properties"]).items()}
        needed = schema.get("required", ())
        return record(**{name: field if name in needed else one_of([field, NULL]) for name, field in fields.items()})

    def _anything(self) -> Json:
        itself = {"$ref": "#/$defs/anything"}
        plain = [TEXT, {"type": "number"}, {"type": "boolean"}, NULL]
        self.definitions["anything"] = {"anyOf": [*plain, {"type": "array", "items": itself}, _pairs(itself)]}
        return itself


def as_meant(value: Any, root: Json) -> Any:
    """Undo the conversion: pairs become a dict again, and an optional field that is null is left out."""

    def restore(value: Any, schemas: list[Any]) -> Any:
        shapes = _shapes(schemas, root)
        if isinstance(value, list):
            items = [item for shape in shapes for item in _items(shape)]
            return [restore(item, items) for item in value]
        if not isinstance(value, dict):
            return value
        fitting = [shape for shape in shapes if value.keys() <= as_object(shape.get("properties")).keys()]
        if not fitting:
            pairs = [(str(pair.get("key")), pair.get("value")) for pair in objects_in(value.get(PAIRS))]
            others = [shape.get("additionalProperties") for shape in shapes]
            return {key: restore(item, others) for key, item in (pairs if value.keys() == {PAIRS} else value.items())}
        fitting = [shape for shape in fitting if _is_tagged_as(value, shape)] or fitting
        closest = min(fitting, key=lambda shape: len(shape.get("properties", ())))
        return {
            name: restore(item, [closest["properties"][name]])
            for name, item in value.items()
            if item is not None or name in closest.get("required", ())
        }

    return restore(value, [root])


def _is_tagged_as(value: Json, shape: Json) -> bool:
    return all(item == as_object(shape["properties"][name]).get("const", item) for name, item in value.items())


def _shapes(schemas: list[Any], root: Json) -> list[Json]:
    """What these schemas allow, with each reference followed and each union opened."""
    shapes, waiting, followed = [], list(schemas), set()
    while waiting:
        schema = _merged(waiting.pop(0), root)
        if isinstance(reference := schema.get("$ref"), str):
            waiting += [] if reference in followed else [referred_to(reference, root)]
            followed.add(reference)
        elif choices := _choices(schema):
            waiting += choices
        elif schema:
            shapes.append(schema)
    return shapes


def _merged(schema: Any, root: Json) -> Json:
    """An `allOf` as one schema."""
    parts = objects_in(as_object(schema).get("allOf"))
    merged = {name: value for name, value in as_object(schema).items() if name != "allOf"}
    if len(parts) == 1 and "properties" not in merged:
        return parts[0] | merged
    for part in parts:
        part = referred_to(part["$ref"], root) if "$ref" in part else part
        fields = as_object(merged.get("properties")) | as_object(part.get("properties"))
        needed = [*merged.get("required", ()), *part.get("required", ())]
        merged = part | merged | ({"properties": fields, "required": needed} if fields else {})
    return merged


def _choices(schema: Json) -> list[Json]:
    """Beside fields, a union only adds rules about them."""
    return [] if schema.get("properties") else objects_in(schema.get("anyOf") or schema.get("oneOf"))


def _types(schema: Json) -> list[str]:
    named = schema.get("type") or ("object" if "properties" in schema else [])
    return [named] if isinstance(named, str) else list(named)


def _items(schema: Json) -> list[Any]:
    """The schemas of an array's items, of which a tuple has several."""
    first, rest = objects_in(schema.get("prefixItems")), schema.get("items")
    return [*first, *(rest if isinstance(rest, list) else [rest] if rest else [])] or [{}]


def _is_free_form(schema: Json) -> bool:
    return "properties" not in schema or (not schema["properties"] and bool(schema.get("additionalProperties")))


def _pairs(value: Json) -> Json:
    return record(**{PAIRS: {"type": "array", "items": record(key=TEXT, value=value)}})
