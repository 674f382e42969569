"""A typed answer: asking for one, and reading it."""

import json
from collections.abc import Iterable
from typing import Any

from pydantic import TypeAdapter, ValidationError

from companion.agent.arguments import read_as_meant
from companion.agent.parsing import extract_json
from companion.agent.schemas import spelled_out, tidy
from companion.errors import SetupError
from companion.text import one_line
from companion.wire import Json

ASKING = "Your final answer must be only JSON that fits this schema:"
MOST_FAULTS = 5


class NotThatType(Exception):
    """Its text is for the model."""


def answer_schema(answer_type: Any) -> Json:
    try:
        if isinstance(answer_type, str):
            raise TypeError("it is text, so leave the quote marks off")
        return TypeAdapter(answer_type).json_schema()
    except Exception as error:
        raise SetupError(
            f"answer_type must be a type that pydantic can check, such as int, list[str] or a dataclass, "
            f"but it is {answer_type!r:.60} ({one_line(str(error), 120)})."
        ) from None


def ask_for(answer_type: Any) -> str:
    """What the system prompt gains."""
    if answer_type is None:
        return ""
    schema = json.dumps(spelled_out(tidy(answer_schema(answer_type))), ensure_ascii=False)
    return f"\n\n{ASKING} {schema}"


def parse_answer(answer: str, answer_type: Any) -> Any:
    """Read the answer as JSON, also inside a fence or a sentence, or else as one bare value, such as a date."""
    adapter, found, complaints = TypeAdapter(answer_type), extract_json(answer), []
    candidates: list[Any] = [answer] if found is None and answer != "null" else [found, answer]
    schema = adapter.json_schema()
    for candidate in candidates:
        meant, slips = read_as_meant(candidate, schema)  # As strictly as a tool's arguments.
        said = [f"{_place(slip.path)} {slip.kind}{f' ({slip.advice})' if slip.advice else ''}" for slip in slips]
        try:
            value = adapter.validate_json(json.dumps(meant))
        except ValidationError as error:
            said += map(_in_our_words, error.errors())
        if not said:
            return value
        complaints.append("; ".join(list(dict.fromkeys(said))[:MOST_FAULTS]))
    raise NotThatType(f"That answer does not fit the schema: {complaints[0]}. Answer again, with only JSON that fits.")


def _place(path: Iterable[object]) -> str:
    return one_line(".".join(map(str, path)), 80) or "the answer"


def _in_our_words(fault: Any) -> str:
    """pydantic's own wording changes between versions, and this text is part of the next request."""
    where = _place(fault["loc"])
    if fault["type"] in ("value_error", "assertion_error"):  # The caller's own validator wrote this.
        return f"{where}: {fault['ctx']['error']}"
    return f"{where} is missing" if fault["type"] == "missing" else f"{where} has a wrong value"
