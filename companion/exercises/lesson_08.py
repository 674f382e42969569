"""Lesson 08: tools."""

import json
from collections.abc import Callable
from typing import Any

from openai import OpenAI

from companion import tool_schema
from companion.exercises.attempt import NEVER, Attempt
from companion.exercises.exercise import exercise
from companion.exercises.stage import Stage
from companion.exercises.tool_checks import (
    add,
    divide,
    require_described,
    require_results,
    require_tools_offered,
    shout,
)
from companion.exercises.values import written
from companion.models.scripted import Line, tool_call


def count_letter(word: str, letter: str) -> int:
    """Count how many times a letter appears in a word, ignoring case."""
    return word.lower().count(letter.lower())


@exercise(
    "8.1",
    "Write a tool",
    count_letter,
    "Strings have a .count() method. Use .lower() on both the word and the letter first.",
    "The model sees only the def line and the docstring. Write `word: str, letter: str`, and a sentence of your own.",
)
def _count_letter(attempt: Attempt) -> None:
    for word, letter, times, advice in [
        ("strawberry", "r", 3, "Count every time that the letter appears in the word."),
        ("banana", "z", 0, "A letter that is not there appears 0 times."),
        ("Alabama", "a", 4, "Ignore case: use .lower() on the word."),
        ("mississippi", "S", 4, "Ignore case: use .lower() on the letter too."),
    ]:
        attempt.expect((word, letter), times, advice)
    schema = require_described(attempt, attempt.function)
    types = [argument.get("type") for argument in schema["parameters"]["properties"].values()]
    attempt.require(types[:2] == ["string"] * 2, "two strings", written(types), "Both arguments have the type str.")
    advice = "The docstring is what the model reads. Replace the starter's with a sentence on what the tool does."
    attempt.require("Replace this" not in schema["description"], "your description", schema["description"], advice)


def run_call(registry: dict[str, Callable[..., Any]], name: str, arguments_json: str) -> str:
    if name not in registry:
        return f"Error: there is no tool called {name}. The tools are: {', '.join(registry)}."
    try:
        arguments = json.loads(arguments_json)
        return str(registry[name](**arguments))
    except Exception as error:
        return f"Error: {error}"


@exercise(
    "8.2",
    "Run a call, whatever it is",
    run_call,
    "Three steps: json.loads the arguments, look the function up in the registry, and call it with **arguments.",
    "Any step can fail, so put all three inside one `try`. End with `except Exception as error:`.",
    'Return str(result) from the try, and f"Error: {error}" from the except.',
)
def _run_call(attempt: Attempt) -> None:
    registry = {"add": add, "divide": divide, "shout": shout}
    for name, arguments, result in [
        ("add", '{"a": 2, "b": 3}', "5"),
        ("shout", '{"text": "hi"}', "HI"),
        ("divide", '{"b": 4, "a": 10}', "2.5"),
    ]:
        attempt.expect(
            (registry, name, arguments),
            result,
            "Did you import json? Parse the arguments, and pass them by name: registry[name](**arguments).",
            (float(result) if name != "shout" else NEVER, "A tool message holds text. Use str() on the result."),
            (json.dumps(result), "json.dumps puts quotes around text. Use str() on the result."),
        )
    attempt.crash_advice = {Exception: "This must never raise. Parse, look up and call inside one `try`."}
    for name, arguments, cause in [
        ("divide", '{"a": 1, "b": 0}', "cannot divide by zero"),
        ("multiply", '{"a": 2, "b": 3}', "multiply"),
        ("add", '{"a": 2, "b":', ""),
        ("add", '{"a": 2}', ""),
        ("add", "[2, 3]", ""),
    ]:
        expected = "text that starts with 'Error'" + (f" and mentions {cause!r}" if cause else "")
        got = attempt.call(dict(registry), name, arguments)
        is_error = isinstance(got, str) and got.lower().startswith("error")
        attempt.require(is_error, expected, written(got), 'When a call fails, return text that starts with "Error".')
        advice = 'The model can only fix what it is told about. Include the cause: f"Error: {error}".'
        attempt.require(cause in got, expected, written(got), advice)


def tool_agent(
    client: OpenAI, model: str, task: str, tools: list[Callable[..., Any]], max_turns: int
) -> tuple[str | None, list[str]]:
    registry = {tool.__name__: tool for tool in tools}
    schemas: list[Any] = [tool_schema(tool) for tool in tools]
    messages: list[Any] = [{"role": "user", "content": task}]
    called: list[str] = []
    for _ in range(max_turns):
        response = client.chat.completions.create(model=model, messages=messages, tools=schemas)
        message: Any = response.choices[0].message
        if not message.tool_calls:
            return message.content, called
        messages.append(message)
        for call in message.tool_calls:
            called.append(call.function.name)
            result = registry[call.function.name](**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": str(result)})
    return None, called


@exercise(
    "8.3",
    "Write the tool loop",
    tool_agent,
    "Before the loop, build two things from tools: {tool.__name__: tool for tool in tools}, and a list of schemas.",
    "In each turn, call the model with tools=schemas. If the message has no tool_calls, its content is the answer.",
    'Otherwise append the message. For each call, note its name, run it, and append {"role": "tool", '
    '"tool_call_id": call.id, "content": str(result)}.',
)
def _tool_agent(attempt: Attempt) -> None:
    adding, shouting = tool_call("add", a=19, b=23), tool_call("shout", text="hello")
    in_order = "Return the text of the first reply that has no tool calls, and the name of every call, in order."
    capped = "After max_turns calls to the model, return None and the names of all the tools that were run."
    cases: list[tuple[str, list[Line], int, tuple[str | None, list[str]], list[str], str]] = [
        ("Add 19 and 23.", [adding, "It is 42."], 5, ("It is 42.", ["add"]), ["42"], in_order),
        ("Say hello.", ["Hello!"], 5, ("Hello!", []), [], in_order),
        (
            "Shout, add and divide.",
            [[shouting, adding], tool_call("divide", b=4, a=10), "All done."],
            3,
            ("All done.", ["shout", "add", "divide"]),
            ["HELLO", "42", "2.5"],
            in_order,
        ),
        ("Keep adding.", [adding], 2, (None, ["add", "add"]), ["42"], capped),
    ]
    for task, script, max_turns, expected, results, advice in cases:
        stage = Stage(attempt, script, task)
        tools: list[Callable[..., Any]] = [add, shout, divide] if "divide" in expected[1] else [add]
        stage.expect((task, tools, max_turns), expected, len(script) if expected[0] else max_turns, advice)
        require_tools_offered(stage, tools)
        require_results(stage, results)
