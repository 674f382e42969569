"""The providers, their default models, and the parameters that each needs changed."""

import re
from dataclasses import dataclass, field, replace

from companion.wire import Json, objects_in


@dataclass(frozen=True)
class Provider:
    name: str
    url: str = ""
    model: str = ""
    key_names: tuple[str, ...] = ()
    key_page: str = ""
    drops: tuple[str, ...] = ()
    renames: dict[str, str] = field(default_factory=dict)
    no_reasoning_with: tuple[str, ...] = ()
    """Parameters beside which the model's hidden reasoning is switched off."""
    takes_nulls: bool = True

    def adjust(self, body: Json) -> Json:
        body = {self.renames.get(name, name): value for name, value in body.items() if name not in self.drops}
        if any(body.get(name) for name in self.no_reasoning_with):
            body = {"reasoning_effort": "none"} | body
        if not self.takes_nulls:
            body = _without_nulls(body) | {"messages": list(map(_without_nulls, objects_in(body.get("messages"))))}
        return body

    def for_model(self, model: str) -> "Provider":
        if self.name == "openai" and _NEVER_REASONS.match(model):
            return replace(self, drops=(), no_reasoning_with=())
        if self.name == "openai" and _ALWAYS_REASONS.match(model):
            return replace(self, no_reasoning_with=())
        return self


# Both kinds of OpenAI model refuse reasoning_effort="none". The first takes `temperature` and `stop`.
_NEVER_REASONS = re.compile(r"(ft:)?(chat)?gpt-[34]")
_ALWAYS_REASONS = re.compile(r"(ft:)?(o\d|gpt-5(-|$)|.*-astra)")


def _without_nulls(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value is not None}


PROVIDERS = {
    provider.name: provider
    for provider in [
        Provider(
            "openai",
            "https://api.openai.com/v1",
            "gpt-6-luna",
            key_names=("OPENAI_API_KEY",),
            key_page="https://platform.openai.com/api-keys",
            drops=("temperature", "top_p", "stop"),
            renames={"max_tokens": "max_completion_tokens"},
            # Tools are refused with reasoning on, and a small length limit would be spent before the first word.
            no_reasoning_with=("tools", "max_completion_tokens"),
        ),
        Provider(
            "gemini",
            "https://generativelanguage.googleapis.com/v1beta/openai",
            "gemini-3.8-flash",
            key_names=("GEMINI_API_KEY", "GOOGLE_API_KEY"),
            key_page="https://aistudio.google.com/apikey",
            takes_nulls=False,
        ),
        Provider(
            "ollama",
            "http://localhost:11434/v1",
            "qwen3:4b-instruct",
            renames={"max_completion_tokens": "max_tokens"},
        ),
    ]
}
COMPATIBLE = Provider("the server")
