"""Every solution passes, and so do right answers that are written in other ways."""

import pytest

from companion.exercises import EXERCISES, check, grade, solution
from tests.exercises.cells import changed, grade_cell


def test_the_exercises_are_in_order_with_their_own_names_and_graded_hints():
    assert list(EXERCISES) == sorted(EXERCISES, key=lambda key: [int(part) for part in key.split(".")])
    assert len({exercise.name for exercise in EXERCISES.values()}) == len(EXERCISES)
    assert all(2 <= len(set(exercise.hints)) <= 3 for exercise in EXERCISES.values())


@pytest.mark.parametrize("exercise_id", EXERCISES)
def test_importing_the_solution_earns_nothing(exercise_id):
    verdict = grade(exercise_id, EXERCISES[exercise_id].solution)
    assert verdict.status == "wrong"
    assert "published solution" in verdict.message


@pytest.mark.parametrize("exercise_id", EXERCISES)
def test_the_solution_as_shown_passes_when_pasted(exercise_id):
    shown = []
    exec(repr(solution(exercise_id)), {"__name__": "__main__", "check": lambda *given: shown.append(check(*given))})
    assert [repr(card).partition("!")[0] for card in shown] == [f"Exercise {exercise_id}: Right"]


HELPERS = """
import json, math, re
from companion import extract_final_answer, sample, tool_schema

def user(text):
    return dict(role="user", content=text)

def ask(client, model, messages, **more):
    return client.chat.completions.create(model=model, messages=messages, **more)
"""

REFUSES = """if choice.finish_reason == "content_filter":
            return "refused", None
        if choice.finish_reason == "length":"""

OTHER_WAYS = {
    "1.2": """
def make_prompt(who, how, done):
    return "Act as " + who + "\\n" + "Method: " + how + "\\nEnd with " + done + "\\n"
""",
    "1.3": """
def most_common_reply(client, model, messages, n):
    responses = [ask(client, model, messages, temperature=1, extra_headers=sample(i)) for i in range(n)]
    replies = [response.choices[0].message.content.strip() for response in responses]
    return max(replies, key=replies.count)
""",
    "2.3": """
def chat(client, model, questions):
    history = [{"role": "system", "content": "Talk like a pirate."}]
    for question in questions:
        history += [user(f"Question: {question}")]
        history += [ask(client, model, history).choices[0].message]
    return [message.content for message in history[2::2]]
""",
    "3.2": """
def agent_with_turns(client, model, task, max_turns=10):
    history = [{"role": "system", "content": "Be brief."}, user("Say 1.")]
    history += [{"role": "assistant", "content": "FINAL_ANSWER: 1"}, user(f"Now this: {task}")]
    turns = 0
    while True:
        message = ask(client, model, history).choices[0].message
        turns += 1
        _, marker, answer = message.content.partition("FINAL_ANSWER:")
        if marker or turns == max_turns:
            return [answer.strip() if marker else None, turns]
        history = history + [message, user("Keep going, matey!")]
""",
    "3.3": """
def agent_with_warning(client, model, task, max_turns, warning):
    history = [user(task)]
    for left in range(max_turns, 0, -1):
        if left < max_turns:
            history.append(user(warning if left == 1 else "More."))
        history.append(ask(client, model, history).choices[0].message)
        if answer := extract_final_answer(history[-1].content):
            return answer
""",
    "4.3": """
def run_with_reason(client, model, task, max_turns):
    history = [user(task)]
    while len(history) < 2 * max_turns:
        choice = ask(client, model, history).choices[0]
        stop = {"length": "cut_off", "content_filter": "refused"}.get(choice.finish_reason)
        if stop:
            return stop, None
        if "FINAL_ANSWER:" in choice.message.content:
            return "answered", choice.message.content.split("FINAL_ANSWER:")[1].strip()
        history += [choice.message, user("Go on.")]
    return "max_turns", None
""",
    "5.3": """
def run_with_budget(client, model, task, max_turns, token_budget):
    history = [user(task)]
    while max_turns and token_budget > 0:
        response = ask(client, model, history)
        max_turns, token_budget = max_turns - 1, token_budget - response.usage.total_tokens
        if answer := extract_final_answer(response.choices[0].message.content):
            return "answered", answer
        history += [response.choices[0].message, user("And?")]
    return "budget" if token_budget <= 0 else "max_turns", None
""",
    "6.3": """
def json_agent(client, model, task, max_turns):
    history = [{"role": "system", "content": "JSON only."}, user(task)]
    for _ in range(max_turns):
        message = ask(client, model, history, response_format={"type": "json_object"}).choices[0].message
        match json.loads(message.content) if message.content.startswith("{") else None:
            case {"action": "finish", "answer": answer} if answer:
                return answer
            case {"action": "continue"}:
                history += [message, user("Next step.")]
            case other:
                history += [message, user(f"No good: {other}")]
""",
    "7.3": """
def run_parts(client, model, task, parts):
    history, answers = [{"role": "system", "content": task}], []
    for part in parts:
        history.append(user(part))
        history.append(ask(client, model, history).choices[0].message)
        answers.append(history[-1].content)
    return answers
""",
    "8.3": """
def tool_agent(client, model, task, tools, max_turns):
    history, names = [{"role": "system", "content": "Use tools."}, user(task)], []
    while max_turns > 0:
        max_turns -= 1
        message = ask(client, model, history, tools=list(map(tool_schema, tools))).choices[0].message
        history.append(message.model_dump())
        for call in message.tool_calls or []:
            tool = next(tool for tool in tools if tool.__name__ == call.function.name)
            result = json.dumps({"result": tool(**json.loads(call.function.arguments))})
            history.append(dict(role="tool", content=result, tool_call_id=call.id))
            names += [tool.__name__]
        if not message.tool_calls:
            return message.content, names
    return None, names
""",
    "9.2": """
def read_action(reply):
    found = re.search(r'^Action: (\\w+)\\("(.*)"\\)', reply, re.M)
    return found and found.groups()
""",
    "9.3": """
def react_loop(client, model, task, search, max_turns):
    history = [user(task)]
    for _ in range(max_turns):
        reply = ask(client, model, history).choices[0].message.content.split("\\nObservation:")[0]
        history.append({"role": "assistant", "content": reply})
        if "Answer:" in reply:
            return reply.split("Answer:")[1].strip()
        history.append(user("Observation: " + search(reply.split('"')[1]) if "Action:" in reply else "Well?"))
""",
    "10.3": """
def careful_chain(world):
    for flight in world.search_flights("tokyo"):
        try:
            world.book_flight(flight["id"])
            world.add_to_calendar("Holiday", flight["date"])
            return flight["id"]
        except Exception:
            if world.bookings:
                world.cancel_booking(flight["id"])
""",
    "10.4": """
from companion import run_tool_agent
from companion.world import FLIGHT_TASK

def chain_then_agent(client, model, world):
    first = world.search_flights("Tokyo")[0]
    try:
        world.book_flight(first["id"])
        world.add_to_calendar("Away", first["date"])
    except Exception as error:
        for flight in list(world.bookings):
            world.cancel_booking(flight.id)
        run = run_tool_agent(f"{error!r} {FLIGHT_TASK}", world.tools, client=client, model=model, can_give_up=True)
        return run.tokens
    return 0
""",
    "11.3": """
def problem(world):
    return [flight.id in world.calendar.get(flight.date, "") for flight in world.bookings] != [True]

def trip_complaint(world):
    return "Book one flight, and put its id on the calendar." if problem(world) else None
""",
    "11.4": """
from companion import run_tool_agent
from companion.world import FLIGHT_TASK

def guarded_trip(client, model, world, limit):
    allowed = [flight["id"] for flight in world.search_flights("Tokyo") if flight["price"] <= limit]
    return run_tool_agent(
        FLIGHT_TASK, world.tools, client=client, model=model, can_give_up=True, show=False,
        approve=lambda call: call.name != "book_flight" or call.arguments["flight_id"] in allowed,
        check=lambda answer: bool(world.bookings and world.calendar),
    )
""",
    "12.2": """
def longest_task(step_success, floor):
    return math.floor(math.log(floor) / math.log(step_success))
""",
    "12.3": """
def has_number(answer, expected):
    for word in (answer or "").replace(",", "").split():
        try:
            if float(word.strip("$%.!?()")) == expected:
                return True
        except ValueError:
            pass
    return False
""",
    "12.4": '''
basket = []

def buy(item: str, quantity: int = 1) -> dict:
    """Put something in the basket."""
    basket.extend([item] * quantity)
    return {"items": len(basket)}

async def is_even(number: int) -> bool:
    """Say whether a number is even."""
    return number % 2 == 0

def vowels(word: str) -> str:
    """Keep the vowels."""
    return "".join(letter for letter in word if letter in "aeiou")

def letters(word: str) -> set:
    """List the different letters."""
    return set(word)

def my_tools():
    return [
        (buy, {"item": "egg", "quantity": 6}, {"items": 6}),
        (buy, {"item": "jam"}, {"items": 7}),
        [is_even, {"number": 3}, False],
        [is_even, {"number": 4}, True],
        (vowels, {"word": "queue"}, "ueue"),
        (vowels, {"word": "sky"}, ""),
        (letters, {"word": "abracadabra"}, {"r", "d", "c", "b", "a"}),
        (letters, {"word": ""}, set()),
    ]
''',
    "12.5": """
def attempt(tools, call):
    for tool in tools:
        if tool.__name__ == call.name:
            try:
                return f"{tool(**json.loads(call.arguments))}"
            except Exception as error:
                return f"Error: {error}"
    return "Error: unknown tool"

def capstone_agent(client, model, task, tools, max_turns, token_budget):
    history, costs = [user(task)], []
    while len(costs) < max_turns:
        if sum(costs) >= token_budget:
            return "budget", None
        response = ask(client, model, history, tools=[tool_schema(tool) for tool in tools])
        costs.append(response.usage.total_tokens)
        choice = response.choices[0]
        if choice.finish_reason != "tool_calls":
            return ("cut_off", None) if choice.finish_reason != "stop" else ("answered", choice.message.content)
        history.append(choice.message)
        for call in choice.message.tool_calls:
            history.append({"role": "tool", "tool_call_id": call.id, "content": attempt(tools, call.function)})
    return "max_turns", None
""",
}


@pytest.mark.parametrize("exercise_id", OTHER_WAYS)
def test_a_right_answer_written_differently_passes(exercise_id):
    verdict = grade_cell(exercise_id, HELPERS + OTHER_WAYS[exercise_id])
    assert verdict.status == "right", verdict.message


@pytest.mark.parametrize(
    ("exercise_id", "old", "new"),
    [
        ("7.3", "Now do only", "All the parts: {parts}\\nNow do only"),
        ("8.1", " -> int", ""),
        ("12.5", 'if choice.finish_reason in ("length", "content_filter"):', REFUSES),
    ],
)
def test_what_an_exercise_leaves_open_is_not_held_against_it(exercise_id, old, new):
    verdict = grade_cell(exercise_id, changed(exercise_id, old, new))
    assert verdict.status == "right", verdict.message


def test_the_votes_can_be_taken_side_by_side():
    cell = """
from concurrent.futures import ThreadPoolExecutor

def most_common_reply(client, model, messages, n):
    with ThreadPoolExecutor(n) as pool:
        replies = list(pool.map(lambda _: ask(client, model, messages).choices[0].message.content.strip(), range(n)))
    return max(replies, key=replies.count)
"""
    assert {grade_cell("1.3", HELPERS + cell).status for _ in range(3)} == {"right"}
