"""The agents: the one loop, with each of the protocols."""

import functools
import inspect
import typing
from collections.abc import Callable, Iterable
from typing import Any, ParamSpec, cast

from companion.agent.guided import Guided
from companion.agent.options import Options, ToolOptions
from companion.agent.protocols import Marker, NativeTools, React, Structured
from companion.agent.run import Run
from companion.agent.start import start_loop

Tools = Iterable[Callable[..., Any]]
P = ParamSpec("P")


class Agent(typing.Protocol[P]):
    def __call__(self, task: str, *_: P.args, **options: P.kwargs) -> Run: ...


class ToolAgent(typing.Protocol[P]):
    def __call__(self, task: str, tools: Tools, *_: P.args, **options: P.kwargs) -> Run: ...


def _agent(options: Callable[P, Options]) -> Callable[[Callable[..., Run]], Agent[P]]:
    """Spell out `**options`, for mypy and for Shift+Tab."""
    return lambda function: cast(Agent[P], _spelt_out(function, cast(type, options)))


def _tool_agent(options: Callable[P, ToolOptions]) -> Callable[[Callable[..., Run]], ToolAgent[P]]:
    return lambda function: cast(ToolAgent[P], _spelt_out(function, cast(type, options)))


def _spelt_out(function: Any, options: type) -> Any:
    signature = inspect.signature(function)
    own = [parameter for parameter in signature.parameters.values() if parameter.name != "options"]
    function.__signature__ = signature.replace(parameters=[*own, *_parameters(options)])
    meanings = [inspect.cleandoc(kind.__doc__ or "") for kind in reversed(options.__mro__[:-1])]
    function.__doc__ = "\n".join([function.__doc__ or "", "", *meanings])
    return function


@functools.cache
def _parameters(options: type) -> list[inspect.Parameter]:
    return [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=getattr(options, name), annotation=hint)
        for name, hint in typing.get_type_hints(options).items()
    ]


@_agent(Options)
def run_agent(task: str, **options: Any) -> Run:
    """Work on `task` in plain text until the model writes FINAL_ANSWER:, or a limit is reached."""
    return start_loop(task, Marker(Options.of(**options))).run_to_the_end()


@_agent(Options)
def run_structured_agent(task: str, **options: Any) -> Run:
    """Work on `task` in JSON steps, each with a thought, an action and an answer."""
    return start_loop(task, Structured(Options.of(**options))).run_to_the_end()


@_tool_agent(ToolOptions)
def run_react_agent(task: str, tools: Tools, **options: Any) -> Run:
    """Work on `task` with `tools`, which the model calls by writing Action: lines."""
    return start_loop(task, React(tools, ToolOptions.of(**options))).run_to_the_end()


@_tool_agent(ToolOptions)
def run_tool_agent(task: str, tools: Tools, **options: Any) -> Run:
    """Work on `task` with `tools`, which the model calls through the provider's native tool calls."""
    return start_loop(task, NativeTools(tools, ToolOptions.of(**options))).run_to_the_end()


@_tool_agent(ToolOptions)
def run_guided_agent(task: str, tools: Tools, **options: Any) -> Run:
    """Work on `task` with `tools`. Each reply is held to a JSON schema, so that a small model cannot garble a call."""
    return start_loop(task, Guided(tools, ToolOptions.of(**options))).run_to_the_end()
