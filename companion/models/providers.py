"""The providers, their default models, and the parameters that each needs changed."""

from dataclasses import dataclass, field

from companion.wire import Json


@dataclass(frozen=True)
class Provider:
    name: str
    url: str = ""
    model: str = ""
    key_names: tuple[str, ...] = ()
    key_page: str = ""
    drops: tuple[str, ...] = ()
    renames: dict[str, str] = field(default_factory=dict)
    with_tools: Json = field(default_factory=dict)
    """Parameters that are added to a request that has tools."""

    def adjust(self, body: Json) -> Json:
        adjusted = {self.renames.get(name, name): value for name, value in body.items() if name not in self.drops}
        return self.with_tools | adjusted if body.get("tools") else adjusted

    def for_model(self, model: str) -> "Provider":
        """OpenAI's models from before reasoning take `temperature` and `stop`, and refuse `reasoning_effort`."""
        if self.name == "openai" and model.startswith(("gpt-3", "gpt-4", "chatgpt-4")):
            return Provider(self.name, self.url, self.model, self.key_names, self.key_page, renames=self.renames)
        return self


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
            with_tools={"reasoning_effort": "none"},
        ),
        Provider(
            "gemini",
            "https://generativelanguage.googleapis.com/v1beta/openai",
            "gemini-3.8-flash",
            key_names=("GEMINI_API_KEY", "GOOGLE_API_KEY"),
            key_page="https://aistudio.google.com/apikey",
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
