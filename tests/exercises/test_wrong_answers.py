"""Plausible mistakes, each made by changing one thing in a solution, get the advice that fits."""

import pytest

from companion.exercises import EXERCISES
from tests.exercises.cells import changed, grade_cell

KEEP_REPLY = 'messages.append({"role": "assistant", "content": reply})'
NUDGE = 'messages.append({"role": "user", "content": "Continue."})'
VOTE = "Counter(replies).most_common(1)[0][0]"
CALL_AGENT = "    import companion\n    companion.run_agent(task, client=client, model=model)\n    messages: list"
RUN_FIRST = """\
        if choice.finish_reason == "length" and choice.message.tool_calls:
            registry["add"](**json.loads(choice.message.tool_calls[0].function.arguments))
        if choice.finish_reason"""

# The exercise, the right code, the wrong code, and words from the advice.
WRONG = [
    ("0.1", " / 100", "", "100 times too big"),
    ("0.1", "percent / 100 * number", "percent * number // 100", "decimals were lost"),
    ("0.1", "percent / 100 * number", "str(percent / 100 * number)", "That is text"),
    ("0.1", "return percent", "percent", "never returns a value"),
    ("1.1", '"user"', '"assistant"', 'comes from the "user"'),
    ("1.1", "    ]\n", "    ][::-1]\n", "wrong order"),
    ("1.2", '"\\n".join', '" ".join', "Give each job a line"),
    ("1.2", "{marker}", "FINAL_ANSWER:", "Line 3 must hold 'DONE:'"),
    ("1.2", 'f"You are', '"You are', "an f before the quotes"),
    ("1.2", '"\\n".join(lines)', "lines", "one string"),
    ("1.3", "reply.strip()", "reply", ".strip() on each reply"),
    ("1.3", "range(n)", "range(5)", "runs n times"),
    ("1.3", "Counter(replies).most_common(1)[0][0]", "max(replies)", "by the alphabet"),
    ("1.3", "[0][0]", "[0]", "without its count"),
    ("2.1", "return messages + [", "messages += [", "belongs to its caller"),
    ("2.1", "messages + [", "[", "earlier messages are gone"),
    ("2.1", '"assistant"', '"user"', 'its role is "assistant"'),
    ("2.2", "n == 0", "False", "With n = 0"),
    ("2.2", "start + rest[-n:]", "start + messages[-n:]", "appear twice"),
    ("2.2", "messages[:2]", "messages[:1]", "The task is gone"),
    ("2.3", KEEP_REPLY, "pass", "cannot see its earlier replies"),
    ("2.3", KEEP_REPLY, "messages.append(reply)", "list of dicts"),
    ("2.3", "return replies", "return reply", "only the last reply"),
    ("2.3", "replies.append(reply)", "replies.append(response)", "SDK's objects"),
    ("2.3", "messages: list[Any] = []", 'messages = globals().setdefault("old", [])', "an earlier run"),
    ("3.1", "return turns", "return len(messages)", "counts every message"),
    ("3.1", "return turns", "return len(messages) // 2", "length of the list"),
    ("3.2", "range(1, max_turns + 1)", "range(max_turns)", "one too low"),
    ("3.2", "max_turns + 1", "max_turns", "very last turn"),
    ("3.2", "max_turns + 1", "max_turns + 2", "number of calls"),
    ("3.2", "    return None, max_turns", "        return None, turn", "after one turn"),
    ("3.2", "return None, max_turns", "pass", "also after the loop"),
    ("3.2", ".strip()", "", ".strip()"),
    ("3.2", NUDGE, "pass", "nothing to reply to"),
    ("3.2", '"content": task', '"content": "task"', "task is not in these messages"),
    ("3.2", '"assistant"', '"model"', "is not a role"),
    ("3.3", "max_turns - 1", "max_turns", "never saw the warning"),
    ("3.3", "max_turns - 1", "max_turns - 2", "too early"),
    ("4.1", "[-1]", "[1]", "last marker"),
    ("4.1", "answer or None", "answer", "nothing after it"),
    ("4.1", '"FINAL_ANSWER:" not in reply', "False", "no marker here"),
    ("4.2", '== "length"', '== "length" and not extract_final_answer(text)', "even with a marker"),
    ("4.2", "extract_final_answer(text)", 'finish_reason == "stop"', "only means that the reply ended"),
    ("4.2", "extract_final_answer(text)", '"FINAL_ANSWER:" in text', "nothing after it"),
    ("4.3", '"length"', '"cut_off"', "cut-off reply is no answer"),
    ("4.3", '"cut_off", None', '"cut_off", extract_final_answer(reply)', "half an answer"),
    ("4.3", '"content_filter"', '"refused"', "look at its finish_reason"),
    ("4.3", '"answered", answer', 'answer, "answered"', "wrong order"),
    ("5.1", "in history)", "in history[-1:])", "every earlier reply"),
    ("5.1", ".lower()", "", "Ignore case"),
    ("5.1", ".split()", ".strip()", "between the words"),
    ("5.2", "spent + cost <= budget", "spent < budget", "does not fit"),
    ("5.2", "<=", "<", "exactly still fits"),
    ("5.2", "cost += growth", "pass", "cost the same"),
    ("5.3", "used +=", "used =", "Add up"),
    ("5.3", ".total_tokens", ".completion_tokens", "total_tokens"),
    ("5.3", ">=", ">", "exactly used up"),
    ("5.3", "if answer:", "if answer and used < token_budget:", "already paid for"),
    ("6.1", "end + 1", "end", "closing brace"),
    ("6.1", "rfind", "find", "last }"),
    ("6.1", "text[start : end + 1]", "text", "other text around it"),
    ("6.2", 'step["action"] == "finish" and ', "", "empty answer is fine"),
    ("6.2", ".strip()", "", "only spaces"),
    ("6.2", '["thought", "action", "answer"]', '["action", "answer"]', "All three keys"),
    ("6.3", "else correction", 'else "Continue."', "same message"),
    ("6.3", '"Continue." if', "correction if", "same message"),
    ("6.3", '"finish" and answer', '"finish"', "finish with no answer"),
    ("6.3", "action, answer = None, None", "return None", "Bad JSON gets a correction"),
    ("7.1", "not in", "in", "items that are there"),
    ("7.1", "item.lower()", "item", "Ignore case"),
    ("7.1", "[item for", "[item.lower() for", "as written"),
    ("7.2", "{task}", "", "Repeat the whole task"),
    ("7.2", "{part}", "{parts}", "one part at a time"),
    ("7.2", "return None", 'return "Continue."', "All are covered"),
    ("7.3", "join(answers)", "join(answers[-1:])", "all the earlier answers"),
    ("7.3", "{task}", "", "task is not in these messages"),
    ("7.3", "{part}", "", "which part"),
    ("8.1", "word: str", "word", "type hint"),
    ("8.1", '"""Count how many times a letter appears in a word, ignoring case."""', "", "docstring"),
    ("8.1", "Count how many", "Replace this docstring", "Replace the starter's"),
    ("8.1", "letter.lower()", "letter", "on the letter too"),
    ("8.2", "str(registry[name](**arguments))", "registry[name](**arguments)", "Use str()"),
    ("8.2", "**arguments", "*arguments.values()", "by name"),
    ("8.2", 'f"Error: {error}"', '"Error"', "Include the cause"),
    ("8.2", "import json", "", "import json"),
    ("8.3", ", tools=schemas", "", "tools it is told of"),
    ("8.3", "in message.tool_calls:", "in message.tool_calls[:1]:", "has no result"),
    ("8.3", "messages.append(message)", "pass", "answers no call"),
    ("8.3", "str(result)", "result", "must be text"),
    ("8.3", "str(result)", '"done"', "send back what it returned"),
    ("9.1", 'line.startswith("Action:")', '"Action:" in line', "starts with"),
    ("9.1", '"\\n".join(kept)', 'reply.split("\\nObservation:")[0]', "whatever comes next"),
    ("9.2", "rest.removesuffix('\")')", "rest", "without the brackets"),
    ("9.2", "rest.removesuffix('\")')", "eval('(\"' + rest)", "Never run a model's text"),
    ("9.2", 'reply.split("\\n")', "[reply]", "every line"),
    ("9.3", "reply = reply[: action.end()]", "pass", "still in the history"),
    ("9.3", "if action:", 'if action and "Answer:" not in reply:', "invented an observation"),
    ("9.3", "search(action[1])", "search(task)", "text inside the quotes"),
    ("9.3", 'f"Observation: {search(action[1])}"', 'search(action[1]) and "Continue."', "Send the result"),
    ("10.1", 'min(allowed, key=lambda flight: flight["price"])', "allowed[0]", "in no order"),
    ("10.1", 'flight["id"] not in', "flight not in", "Skip each flight"),
    ("10.2", "return flight_id", "pass", "Stop as soon as"),
    ("10.2", "continue", "return None", "go on to the next"),
    ("10.2", "return flight_id", "return flight", "its id alone"),
    ("10.3", 'world.add_to_calendar(f"Flight {flight_id} to Tokyo", date)', "pass", "Add one calendar entry"),
    ("10.3", "continue  # That day", "return None  # That day", "try the next"),
    ("10.3", "continue  # That day", "world.book_flight(flight_id); continue  # That day", "still paid for"),
    ("11.1", "1_000_000", "1000", "per million"),
    ("11.1", "price_in, price_out =", "price_out, price_in =", "swapped"),
    ("11.2", "<=", "<", "exactly the limit"),
    ("11.2", "flight_id in prices and prices[flight_id]", "prices.get(flight_id, 0)", "safe answer is no"),
    ("11.2", 'call.name != "book_flight"', "False", "Look at call.name"),
    ("11.3", "len(world.bookings) > 1", "False", "exactly one"),
    ("11.3", 'flight.id not in world.calendar.get(flight.date, "")', "flight.date not in world.calendar", "id in it"),
    ("11.3", "return None", "return world.problem()", "Write this check yourself"),
    ("11.3", '"No flight is booked. Book one."', "False", "Return a sentence"),
    ("12.1", "/ len(results)", "/ len(results) * 100", "percentage"),
    ("12.1", " / len(results)", "", "number of successes"),
    ("12.2", "(steps + 1)", "steps", "the one before it"),
    ("12.2", ">=", ">", "exactly the floor"),
    ("12.3", "any(float(number) == expected for number in numbers)", "str(expected) in answer", "only part of"),
    ("12.3", '.replace(",", "")', "", "Remove the commas"),
    ("12.3", "-?", "", "minus sign"),
    ("12.4", "(initials, ", '("initials", ', "the function itself"),
    ("12.4", "(initials, ", "(to_celsius, ", "Invent another tool"),
    ("12.4", '"AMT"', '"AL"', "Add an example"),
    ("12.4", "name: str", "name", "type hint"),
    ("12.4", "5 / 9", "9 / 5", "disagree"),
    ("12.4", '{"fahrenheit": 32}', '{"degrees": 32}', "call failed"),
    ("12.4", '{"fahrenheit": 32}', '{"fahrenheit": {32}}', "as JSON"),
    ("12.4", "return (fahrenheit - 32) * 5 / 9", "while True: fahrenheit -= 1", "endless loop"),
    ("12.4", "    return [", '    initials.__name__ = "to_celsius"\n    return [', "Two tools are called"),
    ("12.5", '"content_filter")', '"content_filter") and not choice.message.tool_calls', "calls must not run"),
    ("12.5", 'result = f"Error: {error}"', "continue", "has no result"),
    ("12.5", "{error}", "", "failed, and why"),
    ("12.5", "used +=", "used =", "Add up"),
    ("12.5", "for _ in range(max_turns):", "while True:", "endless loop"),
    ("1.2", 'f"When you are done, write {marker} followed by the answer."', "marker", "A marker alone"),
    ("1.2", 'f"When you are done, write {marker} followed by the answer."', 'f"3. {marker}."', "A marker alone"),
    ("1.2", "join(lines)", "join(lines[::-1])", "out of order"),
    *[("1.3", VOTE, f"replies[min({at}, n - 1)]", "count") for at in range(-1, 7)],
    ("1.3", "[0][0]", "", "without its count"),
    ("1.3", "model=model", 'model="gpt"', "model=model"),
    ("2.2", "    start, rest", "    if len(messages) < n + 2:\n        return messages\n    start, rest", "a new one"),
    ("3.2", '{"role": "system", "content": SYSTEM_PROMPT}, ', "", "Put it first"),
    (
        "3.2",
        'SYSTEM_PROMPT}, {"role": "user", "content": task',
        'task}, {"role": "user", "content": SYSTEM_PROMPT',
        "The task is what",
    ),
    ("3.2", '"Continue."', '""', "is empty"),
    ("3.2", '"Continue."', "reply", "own reply came back"),
    ("3.2", ".strip(), turn", ".strip(), max_turns", "Only the count of calls differs"),
    ("3.3", "warning if", '"Continue. " + warning if', "in place of"),
    ("3.3", "        next_is_last =", f"        {KEEP_REPLY}\n        {NUDGE}\n        next_is_last =", "twice"),
    (
        "3.3",
        '        messages.append({"role": "user"',
        f'        {NUDGE}\n        messages.append({{"role": "user"',
        "in place of",
    ),
    *[(key, "    messages: list", CALL_AGENT, "finished article") for key in ("3.2", "4.3", "5.3", "6.3", "12.5")],
    ("4.1", "    if ", "    from companion import extract_final_answer as f\n    return f(reply)\n    if ", "yourself"),
    (
        "5.1",
        "    words =",
        "    from companion import is_stuck as f\n    return f(reply, history)\n    words =",
        "own test",
    ),
    ("5.3", "if used >= token_budget", "if used and used >= token_budget", "before each call"),
    ("5.3", ".total_tokens", ".prompt_tokens", "total_tokens"),
    ("5.3", '"answered"', '"answer"', "Only the stop reason differs"),
    ("7.3", "{part}", "{parts}", "Name that one"),
    (
        "8.1",
        "Count how many times a letter appears in a word, ignoring case.",
        "count_letter('Pepper', 'p') -> 3",
        "a sentence",
    ),
    ("8.1", "-> int", "-> str", "after the arrow"),
    ("8.2", "json.loads(", "eval(", "Never run a model's text"),
    ("9.3", "range(max_turns)", "range(4)", "max_turns"),
    ("9.3", "Observation: {", "{", 'Put "Observation:"'),
    (
        "10.4",
        "    try:",
        "    run_tool_agent('Hi', [], client=client, model=model)\n    try:",
        "only after a ValueError",
    ),
    ("10.4", "world.tools", "world.tools[1:]", "tools it is told of"),
    ("10.4", "if world.bookings", "if False", "still paid for"),
    ("11.4", "approve=approve,", "", "Nobody is at the keyboard"),
    ("11.4", "check=success_check,", "", "looks at the world"),
    ("11.4", "<= limit", "<= 700", "the limit that you are given"),
    ("12.3", "in numbers)", "in numbers[-1:])", "every number"),
    ("12.3", "in numbers)", "in numbers[:1])", "every number"),
    ("12.5", "json.loads(", "eval(", "Never run a model's text"),
    ("12.5", "**json.loads(call.function.arguments)", "*json.loads(call.function.arguments).values()", "by name"),
    *[(key, "response.usage.total_tokens", "100", "Add up") for key in ("5.3", "12.5")],
    ("11.4", "world.problem()", "bool(world.calendar)", "looks at the world"),
    ("12.4", '"AL"', "None", "disagree"),
    ("12.5", "range(max_turns)", "range(4)", "at most max_turns"),
    ("12.5", ', "content_filter")', ",)", "blocked"),
    ("12.5", "        if choice.finish_reason", RUN_FIRST, "calls must not run"),
]

CRASHING = [
    ("4.2", "extract_final_answer(text)", 'text.partition("FINAL_ANSWER:")[2].strip()', "Test for None"),
    ("6.1", "import json", "", "import it"),
    ("8.2", "except Exception", "except ValueError", "must never raise"),
    ("10.2", "except ValueError", "except KeyError", "raising ValueError"),
    ("11.2", '.get("flight_id")', '["flight_id"]', "key is not in the dict"),
    ("12.1", "not results", "False", "divided by zero"),
    ("12.5", "except Exception", "except ValueError", "When a call fails"),
    ("12.5", "except Exception", "except (ValueError, KeyError, TypeError)", "catch Exception"),
    ("10.3", 'f"Flight {flight_id} to Tokyo", date', 'date, "Flight"', "the title first"),
    ("11.4", "<= limit", "<= limt", "Check its spelling"),
    ("12.4", "(fahrenheit - 32)", "(farenheit - 32)", "Check its spelling"),
]


@pytest.mark.parametrize(("exercise_id", "old", "new", "advice"), WRONG)
def test_a_wrong_answer_gets_the_advice_that_fits(exercise_id, old, new, advice):
    verdict = grade_cell(exercise_id, changed(exercise_id, old, new))
    assert verdict.status == "wrong", verdict.message
    assert advice in verdict.details["Advice"], verdict.message
    assert verdict.details["Expected"] != verdict.details["Got"]


@pytest.mark.parametrize(("exercise_id", "old", "new", "advice"), CRASHING)
def test_a_crash_gets_the_advice_that_fits(exercise_id, old, new, advice):
    verdict = grade_cell(exercise_id, changed(exercise_id, old, new))
    assert verdict.status == "crashed", verdict.message
    assert advice in verdict.details["Advice"], verdict.message


@pytest.mark.parametrize("exercise_id", sorted({key for key, *_ in WRONG} - {"12.4"}))  # Which takes no input.
def test_hard_coding_the_first_result_fails(exercise_id):
    name = EXERCISES[exercise_id].name
    always_the_first = f"""
results, honest = [], {name}
def {name}(*arguments):
    results.append(honest(*arguments))
    return results[0]
"""
    assert grade_cell(exercise_id, EXERCISES[exercise_id].solution_cell + always_the_first).status == "wrong"


@pytest.mark.parametrize(
    ("exercise_id", "old", "new", "helper", "earlier"),
    [
        ("8.3", "str(result)", "run_call(registry, 'add', '{}')", "run_call(registry, name, arguments_json)", "8.2"),
        (
            "9.3",
            "        action = ",
            "        reply = cut_after_action(reply)\n        action = ",
            "cut_after_action(reply)",
            "9.1",
        ),
    ],
)
def test_leaning_on_an_exercise_that_is_not_done_is_pointed_out(exercise_id, old, new, helper, earlier):
    verdict = grade_cell(exercise_id, f"def {helper}:\n    ...\n{changed(exercise_id, old, new)}")
    assert f"Finish exercise {earlier} first" in verdict.details["Advice"]
