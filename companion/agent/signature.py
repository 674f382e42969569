"""A typed function's parameters: their schema, their check, and the call that passes them on."""

import dataclasses
import functools
import inspect
import sys
import types
import typing
from collections.abc import Callable, Iterator
from inspect import Parameter
from typing import Annotated, Any, NotRequired

from pydantic import BaseModel, Field, PydanticUserError, TypeAdapter, ValidationError
from pydantic.fields import FieldInfo
from pydantic.json_schema import GenerateJsonSchema
from pydantic_core import ErrorDetails, to_json
from typing_extensions import TypedDict

from companion.agent.arguments import MISSING, WRONG, Fault
from companion.agent.docstrings import read_docstring
from companion.errors import SetupError
from companion.wire import Json

_STARRED = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


def written(function: Callable[..., Any]) -> Callable[..., Any]:
    """The function as its author wrote it, before any `functools.partial`."""
    return written(function.func) if isinstance(function, functools.partial) else function


class Signature:
    def __init__(self, function: Callable[..., Any], name: str) -> None:
        self.function, self.name = function, name
        source = written(function)
        body = source if inspect.isroutine(source) or inspect.isclass(source) else source.__call__  # type: ignore[operator]
        self.description, notes = read_docstring(inspect.getdoc(source) or inspect.cleandoc(body.__doc__ or ""))
        self.parameters = self._offered()
        home = inspect.unwrap(source if hasattr(source, "__wrapped__") else body)
        names = getattr(home, "__globals__", None) or getattr(sys.modules.get(home.__module__), "__dict__", {})
        fields = tuple(self._field(parameter, names, notes.get(parameter.name)) for parameter in self.parameters)
        self.hints = {field.name: field.hint for field in fields}
        try:
            self.validator, self.schema = _compile(fields)
        except Exception:
            for field in fields:  # One at a time, to name the parameter at fault.
                try:
                    _compile((field,))
                except Exception as error:
                    raise self._refusal(field.name, error) from error
            raise

    def _offered(self) -> list[Parameter]:
        try:
            everything = list(inspect.signature(self.function).parameters.values())
        except (ValueError, NameError) as error:
            raise SetupError(f"The parameters of {self.name} cannot be read ({error}). Wrap it in a def.") from error
        fixed = getattr(self.function, "keywords", {})  # What a partial has fixed is not the model's to change.
        offered = [parameter for parameter in everything if parameter.name not in fixed]
        loose = [p for p in offered if p.kind in _STARRED and p.annotation in (p.empty, Any, "Any")]
        if len(loose) == len(everything) == 2:
            raise SetupError(
                f"{self.name} takes only *{loose[0].name} and **{loose[1].name}, so a model cannot know what to send. "
                "Name its parameters or, if it wraps another function, use functools.wraps."
            )
        # Beside named parameters, an untyped **kwargs and its *args are there for other callers.
        for_others = len(loose) < len(everything) and any(p.kind is p.VAR_KEYWORD for p in loose)
        return [parameter for parameter in offered if not (for_others and parameter in loose)]

    def _field(self, parameter: Parameter, names: Json, note: str | None) -> "_Field":
        # Each hint is resolved alone, so that one which no model sees, such as the return type, cannot fail.
        holder = types.SimpleNamespace(__annotations__={"hint": parameter.annotation})
        try:
            hint: Any = typing.get_type_hints(holder, names, include_extras=True)["hint"]
        except Exception as error:
            raise self._refusal(parameter.name, error) from error
        hint = Any if hint is parameter.empty else hint
        if parameter.kind in _STARRED:
            many: Any = list[hint] if parameter.kind is parameter.VAR_POSITIONAL else dict[str, hint]
            hint = typing.get_args(hint)[0] if typing.get_origin(hint) is typing.Unpack else many
        if isinstance(parameter.default, FieldInfo):
            hint = Annotated[hint, parameter.default]
        optional = _has_plain_default(parameter) or parameter.kind in _STARRED
        return _Field(parameter.name, hint, repr(hint), note or _words_in(hint), optional, parameter.default is None)

    def _refusal(self, parameter: str, error: Exception) -> SetupError:
        if isinstance(error, NameError) or getattr(error, "code", "") == "class-not-fully-defined":
            advice = "Its type uses a name that is not defined. Import or define that at the top level, first."
            advice += f" ({error})" if isinstance(error, NameError) else ""
        elif getattr(error, "code", "") == "typed-dict-version":
            advice = "Before Python 3.12, import TypedDict from typing_extensions, not from typing."
        elif isinstance(error, PydanticUserError):
            advice = (
                "A model can send only plain types, such as str, int or list[str], and classes made of them. "
                f"To pass it yourself, use functools.partial({self.name}, {parameter}=...)."
            )
        else:
            advice = f"{type(error).__name__}: {error}"
        return SetupError(f"The parameter {parameter} of {self.name} cannot be described to a model. {advice}")

    def check(self, arguments: Json) -> tuple[Json, list[Fault]]:
        """The values that were sent, as their types. Defaults are left out, since a person may be shown these."""
        try:
            values = self.validator.validate_json(to_json(arguments))
        except ValidationError as error:
            return {}, [_fault(detail) for detail in error.errors()]
        checked, faults = {}, []
        for name in arguments:
            try:
                checked[name] = _filled(values[name])
            except ValidationError:
                faults.append(Fault((name,)))
        return checked, faults

    def call(self, /, **values: Any) -> Any:
        by_position: list[Any] = []
        by_name: Json = {}
        starred = any(p.kind is p.VAR_POSITIONAL and values.get(p.name) for p in self.parameters)
        for parameter in self.parameters:
            name = parameter.name
            if parameter.kind is parameter.VAR_POSITIONAL:
                by_position += values.get(name, ())
            elif parameter.kind is parameter.VAR_KEYWORD:
                extra = values.get(name, {})
                if taken := extra.keys() & inspect.signature(written(self.function)).parameters.keys() - {name}:
                    raise TypeError(f"{min(taken)} cannot be sent inside {name}.")
                by_name |= extra
            else:
                values[name] = values[name] if name in values else self._default(parameter, values)
                if parameter.kind is parameter.POSITIONAL_ONLY or starred and parameter.kind != parameter.KEYWORD_ONLY:
                    by_position.append(values[name])
                else:
                    by_name[name] = values[name]
        return self.function(*by_position, **by_name)

    def _default(self, parameter: Parameter, values: Json) -> Any:
        if _has_plain_default(parameter):
            return parameter.default
        field = FieldInfo.from_annotation(self.hints[parameter.name])
        return field.get_default(call_default_factory=True, validated_data=values)


@dataclasses.dataclass(frozen=True)
class _Field:
    name: str
    hint: Any = dataclasses.field(hash=False)
    spelling: str  # `int | str` equals `str | int`, but their schemas differ.
    note: str | None
    optional: bool
    none_by_default: bool


class _Schemas(GenerateJsonSchema):
    ignored_warning_kinds = {"skipped-choice", "non-serializable-default"}


@functools.lru_cache(maxsize=1024)
def _compile(fields: tuple[_Field, ...]) -> tuple[TypeAdapter[Any], Json]:
    """Cached, since every run describes its tools again and this is the slow part."""
    hints: Json = {}
    for field in fields:
        note: Json = {"description": field.note} if field.note else {}
        hint: Any = Annotated[field.hint, Field(alias=field.name, **note)]
        hints[field.name] = NotRequired[hint] if field.optional else hint
    validator: TypeAdapter[Any] = TypeAdapter(TypedDict("Arguments", hints))  # type: ignore[operator]
    schema: Json = validator.json_schema(schema_generator=_Schemas) | {"additionalProperties": False}
    for field in fields:
        if field.none_by_default:
            schema["properties"][field.name]["default"] = None
    return validator, schema


def _has_plain_default(parameter: Parameter) -> bool:
    return parameter.default is not parameter.empty and not isinstance(parameter.default, FieldInfo)


def _words_in(hint: Any) -> str | None:
    """The words of `Annotated[int, "how many"]`, also when it is one side of `| None`."""
    if typing.get_origin(hint) in (typing.Union, types.UnionType):
        return next(filter(None, map(_words_in, typing.get_args(hint))), None)
    notes = (getattr(note, "documentation", note) for note in getattr(hint, "__metadata__", ()))
    return next((note for note in notes if isinstance(note, str)), None)


def _fault(detail: ErrorDetails) -> Fault:
    path, raised = detail["loc"], detail.get("ctx", {}).get("error")
    if isinstance(raised, Exception):  # The user's own validator, whose words do not change with a library.
        return Fault(path[:1], advice=str(raised))
    return Fault(path, MISSING if detail["type"] == "missing" else WRONG)


def _filled(value: Any) -> Any:
    """pydantic checks an `Iterable` only as it is read, and it can be read only once. So make each one a list."""
    if isinstance(value, Iterator):
        return [_filled(item) for item in value]
    if type(value) in (list, tuple):
        return type(value)(map(_filled, value))
    if isinstance(value, dict):
        value.update({key: _filled(item) for key, item in value.items()})
    elif isinstance(value, BaseModel) or dataclasses.is_dataclass(value):
        _filled(getattr(value, "__dict__", None))
    return value
