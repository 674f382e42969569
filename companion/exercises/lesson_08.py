"""Lesson 08: tools."""

import inspect
import json
import re
from collections.abc import Callable
from typing import Any

from openai import OpenAI

from companion import TOOL_PROMPT, tool_schema
from companion.exercises.attempt import NEVER, Attempt
from companion.exercises.exercise import exercise
from companion.exercises.loop_checks import LoopStage
from companion.exercises.tool_checks import (
    add,
    divide,
    noting_runs,
    print_page,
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
    returns = inspect.signature(attempt.function).return_annotation
    advice = "The tool returns a count, so the hint after the arrow is int."
    attempt.require(
        returns in (int, "int", inspect.Signature.empty), "-> int", f"-> {inspect.formatannotation(returns)}", advice
    )
    words = re.sub(r"count_letter\(.*?\)", "", schema["description"])
    advice = "The docstring is what the model reads. Replace the starter's with a sentence on what the tool does."
    described = any(map(str.isalpha, words)) and "Replace this" not in schema["description"]
    attempt.require(described, "your description", schema["description"], advice)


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
    attempt.forbid_eval()
    runs: list[str] = []
    registry = {tool.__name__: tool for tool in noting_runs(runs, add, divide, shout, print_page)}
    for name, arguments, result in [
        ("add", '{"a": 2, "b": 3}', "5"),
        ("add", '{"a": 2, "b": -2}', "0"),
        ("shout", '{"text": "hi"}', "HI"),
        ("divide", '{"b": 4, "a": 10}', "2.5"),
        ("shout", '{"text": "hi", "loudly": false}', "hi"),
    ]:
        runs.clear()
        got = attempt.call(dict(registry), name, arguments)
        if "json" in str(got) and "NameError" in repr(attempt.watchdog.last_error):
            advice = "Your own code failed inside the `try`. Did you import json?"
        else:
            advice = "Parse the arguments with json.loads, and pass them by name: registry[name](**arguments)."
        attempt.compare(
            got,
            result,
            advice,
            (float(result) if name != "shout" else NEVER, "A tool message holds text. Use str() on the result."),
            (json.dumps(result), "json.dumps puts quotes around text. Use str() on the result."),
        )
        advice = "A tool may book or buy something. Run it exactly once, and keep its result."
        attempt.require(runs == [name], f"one run of {name}", f"runs of {runs}", advice)
    attempt.crash_advice = {
        Exception: "This must never raise. Parse, look up and call inside one `try`, and catch Exception."
    }
    for name, arguments, cause in [
        ("divide", '{"a": 1, "b": 0}', "cannot divide by zero"),
        ("print_page", '{"number": 1}', "the tray is empty"),
        ("multiply", '{"a": 2, "b": 3}', "multiply"),
        ("add", '{"a": 2, "b":', ""),
        ("add", '{"a": 2}', ""),
        ("add", "[2, 3]", ""),
    ]:
        expected = "text that starts with 'Error' and " + (f"mentions {cause!r}" if cause else "gives the cause")
        got = attempt.call(dict(registry), name, arguments)
        is_error = isinstance(got, str) and got.lower().startswith("error")
        attempt.require(is_error, expected, written(got), 'When a call fails, return text that starts with "Error".')
        advice = 'The model can only fix what it is told about. Include the cause: f"Error: {error}".'
        attempt.require(cause in got and got[len("error") :].strip(" :.!"), expected, written(got), advice)


def tool_agent(
    client: OpenAI, model: str, task: str, tools: list[Callable[..., Any]], max_turns: int
) -> tuple[str | None, list[str]]:
    registry = {tool.__name__: tool for tool in tools}
    schemas: list[Any] = [tool_schema(tool) for tool in tools]
    messages: list[Any] = [{"role": "system", "content": TOOL_PROMPT}, {"role": "user", "content": task}]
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
    "Before the loop, make registry = {tool.__name__: tool for tool in tools}, and an empty list for the names.",
    "run_tool uses the lesson's registry. Call run_call(registry, call.function.name, call.function.arguments).",
    'For each call, note its name, and append {"role": "tool", "tool_call_id": call.id, "content": result}. '
    "Both `return` lines give the names too.",
    starter="""\
messages = [{"role": "system", "content": TOOL_PROMPT}, {"role": "user", "content": task}]
schemas = [tool_schema(tool) for tool in tools]
for turn in range(1, max_turns + 1):
    response = client.chat.completions.create(model=model, messages=messages, tools=schemas)
    message = response.choices[0].message
    if not message.tool_calls:
        return message.content
    messages.append(message)
    for call in message.tool_calls:
        messages.append(run_tool(call))
return None""",
)
def _tool_agent(attempt: Attempt) -> None:
    adding, shouting = tool_call("add", a=19, b=23), tool_call("shout", text="hello")
    in_order = "Return the text of the first reply that has no tool calls, and the name of every call, in order."
    talking = "A reply can hold both text and calls. It is the answer only if it has no calls."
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
        (
            "Add them.",
            [{"content": "Let me add.", "tool_calls": [adding]}, "42."],
            4,
            ("42.", ["add"]),
            ["42"],
            talking,
        ),
        ("Keep adding.", [adding], 2, (None, ["add", "add"]), ["42"], capped),
    ]
    for task, script, max_turns, expected, results, advice in cases:
        stage = LoopStage(attempt, script, task, ("the answer", "the list of names"))
        runs: list[str] = []
        tools = noting_runs(runs, *([add, shout, divide] if "divide" in expected[1] else [add]))
        stage.expect((task, tools, max_turns), expected, len(script) if expected[0] else max_turns, advice)
        require_tools_offered(stage, tools)
        require_results(stage, results)
        advice = "Run each call exactly once: a tool may book or buy something."
        attempt.require(sorted(runs) == sorted(expected[1]), f"runs of {expected[1]}", f"runs of {runs}", advice)
