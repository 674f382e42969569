"""Lesson 12's capstone: the reader's own tools, and their own loop."""

import json
from collections.abc import Callable
from typing import Any

from openai import OpenAI
from pydantic_core import to_jsonable_python

from companion import TOOL_PROMPT, run_tool_agent, tool_schema
from companion.agent.tool import tool_name
from companion.errors import SetupError
from companion.exercises.attempt import NEVER, Attempt
from companion.exercises.exercise import exercise
from companion.exercises.history import said_by
from companion.exercises.lesson_05 import ADD_UP, ALREADY_PAID, EXACTLY_SPENT, NOTHING_TO_SPEND, ONE_LEFT
from companion.exercises.loop_checks import NO_TURNS_LEFT, STOP_AND_ANSWER, LoopStage
from companion.exercises.stage import Stage, costing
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
from companion.exercises.values import same, written
from companion.exercises.verdict import Mistake
from companion.models.scripted import Line, scripted, tool_call
from companion.wire import Json, parse_json

MOST_EXAMPLES = 50


def my_tools() -> list[tuple[Callable[..., Any], dict[str, Any], Any]]:
    def to_celsius(fahrenheit: float) -> float:
        """Convert a temperature from Fahrenheit to Celsius."""
        return (fahrenheit - 32) * 5 / 9

    def initials(name: str) -> str:
        """Give the initials of a person's full name."""
        return "".join(word[0].upper() for word in name.split())

    return [
        (to_celsius, {"fahrenheit": 212}, 100),
        (to_celsius, {"fahrenheit": 32}, 0),
        (initials, {"name": "Ada Lovelace"}, "AL"),
        (initials, {"name": "alan mathison turing"}, "AMT"),
    ]


@exercise(
    "12.4",
    "Capstone: your own tools",
    my_tools,
    "Think of jobs that a model does badly and Python does well: converting units, counting, sorting, dates.",
    "Write each tool as in lesson 08, with type hints and a docstring. It can sit above my_tools or inside it.",
    'Return four or more examples, like (initials, {"name": "Ada Lovelace"}, "AL"). No brackets after the name.',
)
def _my_tools(attempt: Attempt) -> None:
    examples = attempt.call()
    shape = f"a list of up to {MOST_EXAMPLES} examples, each (function, dict of arguments, expected result)"
    attempt.require_result(examples, shape)
    well_formed = isinstance(examples, list | tuple) and len(examples) <= MOST_EXAMPLES and all(map(_fits, examples))
    advice = 'Write each example like (double, {"number": 4}, 8): the function itself, with no brackets or quotes.'
    attempt.require(well_formed, shape, written(examples), advice)
    tools = list({id(tool): tool for tool, _, _ in examples}.values())
    own = [tool for tool in tools if not str(getattr(tool, "__module__", "")).startswith("companion.")]
    attempt.require(len(own) >= 2, "two or more tools of your own", written(own), "Invent another tool, with examples.")
    for tool in tools:
        results = [expected for used, _, expected in examples if used is tool]
        attempt.require(
            any(result != results[0] for result in results),
            f"two examples of {tool_name(tool)} with different results",
            written(results),
            "One result cannot show that a tool uses its arguments. Add an example with another.",
        )
    for tool in tools:
        require_described(attempt, tool)
    for tool, arguments, expected in examples:
        _run_example(attempt, tools, tool_name(tool), arguments, expected)
    attempt.tries = len(examples)


def _fits(example: Any) -> bool:
    is_triple = isinstance(example, tuple | list) and len(example) == 3
    return is_triple and callable(example[0]) and isinstance(example[1], dict)


def _run_example(attempt: Attempt, tools: list[Any], name: str, arguments: Json, expected: Any) -> None:
    """Have a scripted model ask for the call, and the course's real loop run it."""
    attempt.scene = {"Input": f"{name} with {written(arguments)}", "Model": "scripted, to ask for exactly that call"}
    watchdog = attempt.watchdog
    watchdog.last_result, watchdog.last_error = NEVER, None
    try:
        client, model = scripted([tool_call(name, **arguments), "Done."])
    except (TypeError, ValueError):
        advice = "A model sends arguments as JSON, so use only text, numbers, True, False, None, lists and dicts."
        raise Mistake("arguments that a model could send", written(arguments), advice) from None
    try:
        run = attempt.run(lambda: run_tool_agent("Try it.", tools, client=client, model=model, show=False))
    except SetupError as error:
        raise Mistake("tools that the loop accepts", written(tools), str(error)) from None
    if run.stop == "interrupted":  # The loop catches the stop button, but here it must end the check.
        raise KeyboardInterrupt
    call = run.calls[0]
    if call.failed and watchdog.last_error:
        raise watchdog.last_error
    advice = "The call failed. Do the example's keys and values match the tool's arguments and their types?"
    attempt.require(not call.failed, written(expected), written(call.result), advice)
    as_json = to_jsonable_python(expected, fallback=str)
    as_sent = call.result == expected or (expected is not None and same(parse_json(call.result), as_json))
    advice = "The tool and your example disagree. Work it out by hand to see which is right. Does the tool `return`?"
    attempt.require(as_sent or same(watchdog.last_result, expected), written(expected), call.result, advice)


def capstone_agent(
    client: OpenAI, model: str, task: str, tools: list[Callable[..., Any]], max_turns: int, token_budget: int
) -> tuple[str, str | None]:
    registry = {tool.__name__: tool for tool in tools}
    schemas: list[Any] = [tool_schema(tool) for tool in tools]
    messages: list[Any] = [{"role": "system", "content": TOOL_PROMPT}, {"role": "user", "content": task}]
    used = 0
    for _ in range(max_turns):
        if used >= token_budget:
            return "budget", None
        response: Any = client.chat.completions.create(model=model, messages=messages, tools=schemas)
        used += response.usage.total_tokens
        choice = response.choices[0]
        if choice.finish_reason in ("length", "content_filter"):
            return "cut_off", None
        if not choice.message.tool_calls:
            return "answered", choice.message.content
        messages.append(choice.message)
        for call in choice.message.tool_calls:
            try:
                result = registry[call.function.name](**json.loads(call.function.arguments))
            except Exception as error:
                result = f"Error: {error}"
            messages.append({"role": "tool", "tool_call_id": call.id, "content": str(result)})
    return "max_turns", None


@exercise(
    "12.5",
    "Capstone: your own agent",
    capstone_agent,
    "You have written each missing piece: a safe call (8.2), stop reasons (4.3) and a budget (5.3). Add one at a time.",
    "Each turn, in order: check the budget, call, add the tokens, check for a cut-off, check for an answer, run tools.",
    'Put the lookup, json.loads and the tool in one `try`. On an error, the tool message is f"Error: {error}".',
    starter="""\
registry = {tool.__name__: tool for tool in tools}
schemas = [tool_schema(tool) for tool in tools]
messages = [{"role": "system", "content": TOOL_PROMPT}, {"role": "user", "content": task}]
for turn in range(1, max_turns + 1):
    response = client.chat.completions.create(model=model, messages=messages, tools=schemas)
    message = response.choices[0].message
    if not message.tool_calls:
        return "answered", message.content
    messages.append(message)
    for call in message.tool_calls:
        result = registry[call.function.name](**json.loads(call.function.arguments))
        messages.append({"role": "tool", "tool_call_id": call.id, "content": str(result)})
return "max_turns", None""",
)
def _capstone_agent(attempt: Attempt) -> None:
    adding, shouting = tool_call("add", a=19, b=23), tool_call("shout", text="hello", loudly=True)
    broken = {"type": "function", "function": {"name": "add", "arguments": '{"a": 19, "b":'}}
    answered = 'A whole reply with no tool calls is the answer. Return "answered" and its text.'
    survive = 'When a call fails, catch Exception, send "Error: " and the cause back as its result, and carry on.'
    cut = 'A cut-off reply is no answer, and its calls must not run. Test for the finish_reason "length" first.'
    runs: list[str] = []
    tools = noting_runs(runs, add, divide, shout, print_page)

    def run(script: list[Line], max_turns: int, budget: int, stop: str, calls: int, advice: str) -> Stage:
        last = script[-1]
        answer = (last["content"] if isinstance(last, dict) else last) if stop == "answered" else None
        stage = LoopStage(attempt, script, "Use your tools.", STOP_AND_ANSWER)
        runs.clear()
        got = stage.call(stage.task, list(tools), max_turns, budget)
        if stop == "refused" and not same(got, (stop, None)):  # Exercise 4.3's word for it is right too.
            stop = "cut_off"
        stage.judge(got, (stop, answer), calls, advice)
        require_tools_offered(stage, tools)
        return stage

    def require_runs(names: list[str], advice: str) -> None:
        attempt.require(sorted(runs) == sorted(names), f"runs of {names}", f"runs of {runs}", advice)

    require_results(run([adding, "It is 42."], 5, 9000, "answered", 2, answered), ["42"])
    require_runs(["add"], "Run each call exactly once: a tool may book or buy something.")
    both = {"content": "Both at once.", "tool_calls": [shouting, tool_call("divide", b=4, a=10)]}
    require_results(run([both, "Both done."], 2, 9000, "answered", 2, answered), ["HELLO", "2.5"])

    attempt.crash_advice = {Exception: survive}
    for fault, cause in [
        (tool_call("divide", a=1, b=0), "cannot divide by zero"),
        (tool_call("print_page", number=1), "the tray is empty"),
        (tool_call("multiply", a=6, b=7), ""),
        (broken, ""),
        (tool_call("add", a=1), ""),
    ]:
        stage = run([[fault, shouting], adding, "Got it."], 5, 9000, "answered", 3, survive)
        told = said_by("tool", stage.messages(2))[0]
        advice = 'Tell the model that the call failed, and why: f"Error: {error}".'
        explained = "error" in told.lower() and told.lower().replace("error", "", 1).strip(" :.!") and cause in told
        attempt.require(explained, f"Error: {cause or '...'}", written(told), advice)
        require_results(stage, ["", "HELLO", "42"])
    attempt.crash_advice = {}

    run([adding, {"content": "The sum is 4", "finish_reason": "length"}], 5, 9000, "cut_off", 2, cut)
    run([{"tool_calls": [adding, broken], "finish_reason": "length"}], 5, 9000, "cut_off", 1, cut)
    require_runs([], cut)
    blocked = 'A reply that the provider blocked is not whole either. Its finish_reason is "content_filter".'
    run([{"content": "First, take", "finish_reason": "content_filter"}], 5, 9000, "refused", 1, blocked)

    spending = costing(100, tool_calls=[adding])
    run([spending], 4, 9000, "max_turns", 4, NO_TURNS_LEFT)
    run([spending], 1, 9000, "max_turns", 1, NO_TURNS_LEFT)
    run([costing(300, tool_calls=[adding]), costing(60, tool_calls=[adding])], 9, 400, "budget", 3, ADD_UP)
    run([spending], 9, 200, "budget", 2, EXACTLY_SPENT)
    run([spending, costing(100, content="Just in time.")], 5, 150, "answered", 2, ALREADY_PAID)
    run([spending, costing(100, content="Only just.")], 5, 101, "answered", 2, ONE_LEFT)
    run(["Too late."], 5, 0, "budget", 0, NOTHING_TO_SPEND)
