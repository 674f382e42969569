"""The providers, their default models, and the parameters that each needs changed."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from companion.local.models import COURSE_MODEL, EMBEDDING_MODEL
from companion.wire import Json, objects_in


@dataclass(frozen=True)
class Provider:
    name: str
    url: str = ""
    model: str = ""
    key_names: tuple[str, ...] = ()
    key_page: str = ""
    embedding_model: str = ""
    drops: tuple[str, ...] = ()
    drops_while_reasoning: tuple[str, ...] = ()
    ignores: tuple[str, ...] = ()
    renames: dict[str, str] = field(default_factory=dict)
    no_reasoning_with: tuple[str, ...] = ()
    """Parameters beside which the model's hidden reasoning is switched off."""
    takes_nulls: bool = True

    def adjust(self, body: Json) -> Json:
        body = {self.renames.get(name, name): value for name, value in body.items()}
        if any(body.get(name) not in (None, []) for name in self.no_reasoning_with):
            body = {"reasoning_effort": "none"} | body
        drops = self.drops + (() if body.get("reasoning_effort") == "none" else self.drops_while_reasoning)
        body = {name: value for name, value in body.items() if name not in drops}
        if not self.takes_nulls:
            body = _without_nulls(body) | {"messages": list(map(_without_nulls, objects_in(body.get("messages"))))}
        return body

    def notes(self, asked: Json, sent: Json) -> Iterator[str]:
        """What a learner must be told, since a setting of theirs will do nothing."""
        for name in _without_nulls(asked):
            if self.renames.get(name, name) not in sent:
                yield f"does not take {name}, so it is left out"
            elif name in self.ignores:
                yield f"ignores {name}, so changing it changes nothing"

    def for_model(self, model: str) -> "Provider":
        if self.name == "openai" and _NEVER_REASONS.match(model):
            return replace(self, drops=(), drops_while_reasoning=(), no_reasoning_with=())
        if self.name == "openai" and _ALWAYS_REASONS.match(model):
            return replace(self, no_reasoning_with=())
        if self.name == "gemini" and _OBEYS_SAMPLING.match(model):
            return replace(self, ignores=())
        return self


# Both kinds of OpenAI model refuse reasoning_effort="none". The first takes `temperature` and `stop`.
# A model that is too new for these lists costs one refused request: see concessions.py.
_NEVER_REASONS = re.compile(r"(ft:)?((chat)?gpt-[34]|gpt-5-chat)")
_ALWAYS_REASONS = re.compile(r"(ft:)?(o\d|gpt-5(-|$)|gpt-6\.\d+-sol|.*-(astra|pro|chat))")
_OBEYS_SAMPLING = re.compile(r"(models/)?(gemini-[12]|gemma)")


def _without_nulls(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value is not None}


PROVIDERS = {
    provider.name: provider
    for provider in [
        Provider("local", model=COURSE_MODEL, embedding_model=EMBEDDING_MODEL),
        Provider(
            "openai",
            "https://api.openai.com/v1",
            "gpt-6-luna",
            key_names=("OPENAI_API_KEY",),
            key_page="https://platform.openai.com/api-keys",
            embedding_model="text-embedding-3-small",
            drops=("stop",),
            drops_while_reasoning=("temperature", "top_p"),
            renames={"max_tokens": "max_completion_tokens"},
            # Reasoning rules out tools and sampling, and would spend a small length limit before the first word.
            no_reasoning_with=("tools", "temperature", "top_p", "max_completion_tokens"),
        ),
        Provider(
            "gemini",
            "https://generativelanguage.googleapis.com/v1beta/openai",
            "gemini-3.5-flash-lite",  # The larger ones allow too few free calls a day for one lesson.
            key_names=("GEMINI_API_KEY", "GOOGLE_API_KEY"),
            key_page="https://aistudio.google.com/apikey",
            embedding_model="gemini-embedding-001",
            ignores=("temperature", "top_p"),
            takes_nulls=False,
        ),
        Provider(
            "ollama",
            "http://localhost:11434/v1",
            "qwen3:4b-instruct",
            embedding_model="all-minilm",
            renames={"max_completion_tokens": "max_tokens"},
        ),
    ]
}
LOCAL = PROVIDERS["local"]
COMPATIBLE = Provider("the server")
