"""Small tools for the checks, and what the checks of tools and tool loops have in common."""

import functools
from collections.abc import Callable
from typing import Any

from companion.agent.tool import tool_name, tool_schema
from companion.errors import SetupError
from companion.exercises.attempt import Attempt
from companion.exercises.history import said_by
from companion.exercises.stage import Stage
from companion.exercises.values import written
from companion.exercises.verdict import Mistake
from companion.wire import Json, as_object, objects_in

SEND_SCHEMAS = "Pass tools=[tool_schema(tool) for tool in tools]."


def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b


def divide(a: float, b: float) -> float:
    """Divide a by b."""
    if b == 0:
        raise ValueError("cannot divide by zero")
    return a / b


def shout(text: str, loudly: bool = True) -> str:
    """Put text in capitals."""
    return text.upper() if loudly else text


class OutOfPaper(Exception):
    """No list of the usual errors holds this one."""


def print_page(number: int) -> str:
    """Print one page."""
    raise OutOfPaper("the tray is empty")


def noting_runs(runs: list[str], *tools: Callable[..., Any]) -> list[Callable[..., Any]]:
    """The same tools, each of which adds its name to `runs` when it is run."""

    def noting(tool: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(tool)
        def noted(*arguments: Any, **named: Any) -> Any:
            runs.append(tool.__name__)
            return tool(*arguments, **named)

        return noted

    return list(map(noting, tools))


def require_described(attempt: Attempt, tool: Callable[..., Any]) -> Json:
    """What a model would be told about the tool, which must have a docstring and typed arguments."""
    name = tool_name(tool)
    attempt.scene = {"Input": f"tool_schema({name})"}
    try:
        schema = as_object(tool_schema(tool)["function"])
    except SetupError as error:
        raise Mistake("a schema", "none could be made", str(error)) from None
    advice = f"Give {name} a docstring. It is how the model knows when to use the tool."
    attempt.require(schema["description"], "a description", written(schema), advice)
    for argument, described in schema["parameters"]["properties"].items():
        advice = f"The model does not know what to send. Add a type hint, as in `{argument}: str` or `: int`."
        typed = described.keys() - {"description", "default"}
        attempt.require(typed, f"a type for {argument}", written(schema), advice)
    return schema


def require_tools_offered(stage: Stage, tools: list[Callable[..., Any]], how: str = SEND_SCHEMAS) -> None:
    names = sorted(map(tool_name, tools))
    for request in stage.requests:
        offered = sorted(str(as_object(tool.get("function")).get("name")) for tool in objects_in(request.get("tools")))
        offered = [name for name in offered if name != "give_up"]
        advice = f"A real model can call only the tools it is told of. {how}"
        stage.attempt.require(offered == names, f"schemas for {names} in every call", f"schemas for {offered}", advice)


def require_results(stage: Stage, results: list[str]) -> None:
    """The last request must hold one tool message for each of `results`, with that text in it."""
    sent = said_by("tool", stage.messages(len(stage.requests)))
    expected, advice = f"tool results that hold {written(results)}", "Send back one result for each call, in order."
    stage.attempt.require(len(sent) == len(results), expected, written(sent), advice)
    for result, text in zip(results, sent, strict=True):
        if text.lower().startswith("error"):
            advice = "This call was sound. Look its tool up in the `tools` that you are given, and pass **arguments."
        else:
            advice = "Run each tool with **arguments, so that they go by name, and send back what it returned."
        stage.attempt.require(result in text, expected, written(sent), advice)
