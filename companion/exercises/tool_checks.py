"""Small tools for the checks, and what the checks of tools and tool loops have in common."""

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


def add(a: int, b: int) -> int:
    """Add two numbers."""
    return a + b


def divide(a: float, b: float) -> float:
    """Divide a by b."""
    if b == 0:
        raise ValueError("cannot divide by zero")
    return a / b


def shout(text: str) -> str:
    """Put text in capitals."""
    return text.upper()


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


def require_tools_offered(stage: Stage, tools: list[Callable[..., Any]]) -> None:
    names = sorted(map(tool_name, tools))
    for request in stage.requests:
        offered = sorted(str(as_object(tool.get("function")).get("name")) for tool in objects_in(request.get("tools")))
        advice = "A real model can call only the tools it is told of. Pass tools=[tool_schema(tool) for tool in tools]."
        stage.attempt.require(offered == names, f"schemas for {names} in every call", f"schemas for {offered}", advice)


def require_results(stage: Stage, results: list[str]) -> None:
    """The last request must hold one tool message for each of `results`, with that text in it."""
    sent = said_by("tool", stage.messages(len(stage.requests)))
    stage.attempt.require(
        len(sent) == len(results) and all(result in text for result, text in zip(results, sent, strict=True)),
        f"tool results that hold {written(results)}",
        written(sent),
        "Run each tool with **arguments, and send back what it returned, or else the error that it raised.",
    )
