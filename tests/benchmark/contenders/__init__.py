"""One module for each loop that is measured.

Each has `build(url, tools, settings)`, which returns a function that runs the task. That function returns the
answer, or raises if the run ends without one. With no settings, a loop is at its own defaults.
"""

from typing import TypedDict

OURS, BARE = "companion", "bare SDK"
FRAMEWORKS = {
    "smolagents": "with_smolagents",
    "openai-agents": "with_openai_agents",
    "pydantic-ai": "with_pydantic_ai",
    "LangChain": "with_langchain",
}
MODULES = {OURS: "with_companion", BARE: "with_bare_sdk"} | FRAMEWORKS

TASK = "Add the numbers, and tell me the sum."
MODEL = "scripted"
KEY = "sk-benchmark-not-a-real-key"


class Settings(TypedDict, total=False):
    max_turns: int
    token_budget: int
    timeout: float
    tool_timeout: float
    stream: bool
    guarded: bool
    """Switch on the handlers that the framework offers for tool errors and refusals."""


class NoSetting(Exception):
    """The framework has no setting for what was asked."""


class NoAnswer(Exception):
    """The run returned normally, and said that it has no answer. The arguments are a short name and the reason."""
