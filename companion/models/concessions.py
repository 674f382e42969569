"""What a request can do without. When a server refuses one of these by name, it is sent again in a plainer form."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass

from companion.wire import Json, objects_in, text_of

_JSON_MODE = {"type": "json_object"}
_ANY_OBJECT = {"type": "json_schema", "json_schema": {"name": "reply", "schema": {"type": "object"}}}
_UNKNOWN = r"unsupported|not support|unrecognized|unknown|not permitted|not allowed|forbidden|deprecated"


@dataclass(frozen=True)
class Concession:
    refusal: str
    """A pattern for the server's words."""
    applies: Callable[[Json], bool]
    change: Callable[[Json], Json]
    note: str = ""
    """For the learner, if the reply may differ for it."""

    def __call__(self, body: Json) -> Json:
        return self.change(body) if self.applies(body) else body


def concession_for(body: Json, said: str, made: Collection[Concession] = ()) -> Concession | None:
    """The change that answers a refusal of `body`, if there is one that has not been made."""
    fitting = (one for one in _CONCESSIONS if one not in made and one.applies(body))
    return next((one for one in fitting if re.search(one.refusal, said[:5000], re.IGNORECASE | re.DOTALL)), None)


def _without(name: str) -> Callable[[Json], Json]:
    return lambda body: {field: value for field, value in body.items() if field != name}


def _not_taken(name: str) -> str:
    """Tells a parameter that is unknown from a value that is out of range, which is the caller's to mend."""
    return rf"^(?=.*\b{name}\b)(?=.*({_UNKNOWN}))"


def _leave_out(name: str) -> Concession:
    note = f"does not take {name}, so it is left out"
    return Concession(_not_taken(name), lambda body: name in body, _without(name), note)


def _rename(old: str, new: str) -> Concession:
    return Concession(_not_taken(old), lambda body: old in body, lambda body: _without(old)(body) | {new: body[old]})


def _wants_any_json(body: Json) -> bool:
    """In the prompt's words too, which then do the job alone."""
    texts = (text_of(message.get("content")) for message in objects_in(body.get("messages")))
    return body.get("response_format") in (_JSON_MODE, _ANY_OBJECT) and any("json" in text.lower() for text in texts)


_CONCESSIONS = [
    Concession("stream_options|include_usage", lambda body: "stream_options" in body, _without("stream_options")),
    Concession("json_schema", _wants_any_json, lambda body: body | {"response_format": _ANY_OBJECT}),
    Concession(
        "response.format|json.(object|schema|mode)",
        _wants_any_json,
        _without("response_format"),
        "has no JSON mode here, so only the prompt asks for JSON",
    ),
    Concession(
        "reasoning.effort",
        lambda body: body.get("reasoning_effort") == "none",
        _without("reasoning_effort"),
        "cannot have its reasoning switched off",
    ),
    _leave_out("temperature"),
    _leave_out("top_p"),
    _rename("max_tokens", "max_completion_tokens"),
    _rename("max_completion_tokens", "max_tokens"),
]
