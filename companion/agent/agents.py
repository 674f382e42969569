"""The four agents: the one loop, with each of the four protocols.

Besides the arguments shown, each takes token_budget, max_cost, price, timeout, stuck_threshold,
system_prompt, nudge, check, can_give_up, settings, stream and show. The two with tools also take
tool_timeout, max_result_chars, one_call_per_turn, needs_approval and approve. See docs/reference.md.
"""

from collections.abc import Callable, Iterable
from typing import Any

from openai import OpenAI

from companion.agent.loop import Loop
from companion.agent.options import Options, ToolOptions
from companion.agent.protocols import Marker, NativeTools, React, Structured
from companion.agent.run import Run
from companion.agent.toolbox import Toolbox

Tools = Iterable[Callable[..., Any]]


def run_agent(
    task: str, *, client: OpenAI | None = None, model: str | None = None, max_turns: int = 10, **more: Any
) -> Run:
    """Work on `task` in plain text until the model writes FINAL_ANSWER:, or a limit is reached."""
    options = Options.of(task, client=client, model=model, max_turns=max_turns, **more)
    return Loop(task, Marker(options), options).run_to_the_end()


def run_structured_agent(
    task: str, *, client: OpenAI | None = None, model: str | None = None, max_turns: int = 10, **more: Any
) -> Run:
    """Work on `task` in JSON steps, each with a thought, an action and an answer."""
    options = Options.of(task, client=client, model=model, max_turns=max_turns, **more)
    return Loop(task, Structured(options), options).run_to_the_end()


def run_react_agent(
    task: str, tools: Tools, *, client: OpenAI | None = None, model: str | None = None, max_turns: int = 10, **more: Any
) -> Run:
    """Work on `task` with `tools`, which the model calls by writing Action: lines."""
    options = ToolOptions.of(task, client=client, model=model, max_turns=max_turns, **more)
    return Loop(task, React(Toolbox(tools, options), options), options).run_to_the_end()


def run_tool_agent(
    task: str, tools: Tools, *, client: OpenAI | None = None, model: str | None = None, max_turns: int = 10, **more: Any
) -> Run:
    """Work on `task` with `tools`, which the model calls through the provider's native tool calls."""
    options = ToolOptions.of(task, client=client, model=model, max_turns=max_turns, **more)
    return Loop(task, NativeTools(Toolbox(tools, options), options), options).run_to_the_end()
