"""Lesson 16: code that the model writes."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any

from openai import OpenAI

from companion import Run, run_tool_agent
from companion.exercises.attempt import Attempt
from companion.exercises.exercise import exercise
from companion.exercises.stage import Stage
from companion.exercises.values import written
from companion.models.scripted import tool_call
from companion.sandbox import CodeError, Sandbox


def private_analyst(client: OpenAI, model: str, question: str, orders: list[dict[str, Any]]) -> Run:
    nameless = [{key: value for key, value in order.items() if key != "customer"} for order in orders]
    sandbox = Sandbox({"orders": nameless})
    return run_tool_agent(question, [sandbox.tool], client=client, model=model)


@exercise(
    "16.1",
    "Hand in less",
    private_analyst,
    "The code can print anything that is in the sandbox. So change what goes in, and not the prompt.",
    "Build a new list, with a new dict for each order. Deleting the old dicts' key would spoil the table.",
    'For one order: {key: value for key, value in order.items() if key != "customer"}',
    starter="""\
sandbox = Sandbox({"orders": orders})
return run_tool_agent(question, [sandbox.tool], client=client, model=model)""",
)
def _private_analyst(attempt: Attempt) -> None:
    kept = [{"id": 1, "total": 80, "town": "Ely"}, {"id": 2, "total": 48, "town": "Rye"}]
    orders = [order | {"customer": name} for order, name in zip(kept, ["Ada", "Ben"], strict=True)]
    given, question = deepcopy(orders), "What do you see?"
    look = tool_call("run_python", code="print([sorted(order.items()) for order in orders])")
    stage = Stage(attempt, [look, "Two orders."], question)
    got = stage.call(question, given)
    attempt.require_result(got, "a Run")
    attempt.require(isinstance(got, Run), "a Run", written(got), "Return the whole run that run_tool_agent gives.")
    stage.require_calls(2, "Run the agent once, with the sandbox's tool.")
    advice = "You changed your caller's table. Build new dicts for the sandbox."
    attempt.require(given == orders, "orders is left as it was", written(given), advice)
    seen, expected = stage.last_said(2), str([sorted(order.items()) for order in kept])
    if seen.startswith("Error"):
        advice = 'Give the agent sandbox.tool, and keep the name "orders" for the table inside the sandbox.'
    elif "customer" in seen:
        advice = "The model's code can still see the customer key. Leave it out of what you hand to the sandbox."
    else:
        advice = "Keep every order, and every key but customer. Another table may have other keys."
    attempt.require(seen == expected, f"the code prints {expected}", seen, advice)


def first_failure(code: str, tests: list[tuple[list[dict[str, Any]], str]]) -> str | None:
    for table, expected in tests:
        try:
            printed = Sandbox({"orders": table}).run(code)
        except CodeError as error:
            return str(error)
        if printed != expected:
            return f"Your code printed {printed}, but the right answer is {expected}."
    return None


@exercise(
    "16.2",
    "More than one test",
    first_failure,
    'Loop over the tests, and run the code in a new Sandbox({"orders": table}) for each.',
    "Return from inside the loop only when something is wrong. The None belongs after the loop.",
    "Put the run in try, and write `except CodeError as error:` to return str(error).",
)
def _first_failure(attempt: Attempt) -> None:
    attempt.forbid_eval()
    attempt.crash_advice = {
        CodeError: "The model's code failed, which is evidence too. Catch CodeError and return its text."
    }
    tests = [([{"total": 31}], "31"), ([{"total": 31}, {"total": 46}], "77"), ([], "0")]
    right = "print(sum(order['total'] for order in orders))"
    attempt.expect((right, tests), None, "This code passes every test. Hand each table to the sandbox as orders.")
    for code, parts, advice in [
        ("print(31)", ["31", "77"], "This fails the second test first. Say what it printed there, and what is right."),
        (
            "print(310)",
            ["310", "31"],
            "310 is not 31. Compare the whole text, and say both what was printed and what is right.",
        ),
        (f"orders[0]\n{right}", ["IndexError"], "This crashes on the empty table. Return the text of that error."),
    ]:
        got = attempt.call(code, deepcopy(tests))
        attempt.require_result(got, "a complaint")
        says_all = (
            isinstance(got, str) and all(part in got for part in parts) and got.count("31") >= code.count("310") * 2
        )
        attempt.require(says_all, f"a complaint that holds {' and '.join(parts)}", written(got), advice)


def write_until_right(
    client: OpenAI, model: str, question: str, find_fault: Callable[[str], str | None], tries: int
) -> str | None:
    messages: list[Any] = [{"role": "user", "content": question}]
    seen = []
    for _ in range(tries):
        reply = client.chat.completions.create(model=model, messages=messages).choices[0].message.content or ""
        if reply in seen:
            return None
        seen.append(reply)
        fault = find_fault(reply)
        if fault is None:
            return reply
        messages += [{"role": "assistant", "content": reply}, {"role": "user", "content": fault}]
    return None


@exercise(
    "16.3",
    "Know when to stop",
    write_until_right,
    "There are two changes. One is the last line: what should a caller get when no reply has passed?",
    "Keep a list of the replies so far. If a new reply is already in it, the evidence will be the same too.",
    "Before find_fault: if reply in seen: return None. Then seen.append(reply).",
    starter="""\
messages = [{"role": "user", "content": question}]
for _ in range(tries):
    response = client.chat.completions.create(model=model, messages=messages)
    reply = response.choices[0].message.content or ""
    fault = find_fault(reply)
    if fault is None:
        return reply
    messages += [{"role": "assistant", "content": reply}, {"role": "user", "content": fault}]
return reply""",
)
def _write_until_right(attempt: Attempt) -> None:
    question = "Print the number of orders."

    def find_fault(reply: str) -> str | None:
        return None if reply == "print(7)" else f"{reply} is wrong."

    def play(numbers: list[int], tries: int, expected: str | None, calls: int, advice: str) -> None:
        stage = Stage(attempt, [f"print({number})" for number in numbers], question)
        stage.expect((question, find_fault, tries), expected, calls, advice)
        for call in range(2, calls + 1):
            fault = f"print({numbers[call - 2]}) is wrong."
            tell = "Send the model what find_fault said. Without it, the model has no new evidence."
            attempt.require(
                fault in stage.last_said(call), f"call {call} ends with {fault!r}", stage.last_said(call), tell
            )

    play([7], 3, "print(7)", 1, "The first reply passes, so return it at once.")
    play([1, 2, 7], 3, "print(7)", 3, "The third reply is new, and it passes. Return it.")
    play([1, 2, 7], 2, None, 2, "The tries ran out with no reply that passes. Return None, and not code that failed.")
    play([1, 1, 7], 5, None, 2, "The second reply repeats the first. Stop there, and return None.")
    play([1, 2, 1, 7], 5, None, 3, "The third reply repeats the first. Compare with every earlier reply.")
