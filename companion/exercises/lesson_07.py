"""Lesson 07: a task with several parts."""

from typing import Any

from openai import OpenAI

from companion.exercises.attempt import Attempt
from companion.exercises.exercise import exercise
from companion.exercises.history import all_text
from companion.exercises.loop_checks import forbid_agents
from companion.exercises.stage import Stage
from companion.exercises.values import written


def missing_items(answer: str, required: list[str]) -> list[str]:
    return [item for item in required if item.lower() not in answer.lower()]


@exercise(
    "7.1",
    "Tick off a checklist",
    missing_items,
    "Loop over required, and collect each item that is `not in` the answer.",
    "Compare item.lower() with answer.lower(), but put the item itself in your list, as it was written.",
)
def _missing_items(attempt: Attempt) -> None:
    for answer, required, advice in [
        ("go in spring.", ["spring", "temple"], "Return a list of the items that the answer does not mention."),
        ("Go in SPRING to a temple.", ["spring", "Temple"], "Ignore case: use .lower() on the answer and the item."),
        ("Day 2: Ueno Park.", ["Day 3", "Day 2", "Day 1"], "Return every missing item, as written and in order."),
        ("Three temples, by train.", ["temple", "train"], "An item counts wherever it appears, even inside a word."),
        ("Anything.", [], "If nothing is missing, return an empty list."),
    ]:
        missing = missing_items(answer, required)
        found = [item for item in required if item not in missing]
        attempt.expect(
            (answer, required), missing, advice, (found, "Those are the items that are there. Use `not in`.")
        )


def next_nudge(task: str, parts: list[str], text_so_far: str) -> str | None:
    for part in parts:
        if part.lower() not in text_so_far.lower():
            return f"Remember the goal: {task} Next, cover this part: {part}"
    return None


@exercise(
    "7.2",
    "Keep the goal in view",
    next_nudge,
    "missing_items(text_so_far, parts) lists what is left to do. You need only the first of them.",
    "If nothing is missing, return None. Otherwise return an f-string that holds both {task} and {missing[0]}.",
)
def _next_nudge(attempt: Attempt) -> None:
    trip, party = ["season", "attractions", "itinerary"], ["guests", "menu", "music"]
    for task, parts, so_far in [
        ("Plan three days in Tokyo.", trip, "The best season is spring."),
        ("Plan a party.", party, ""),
        ("Plan a picnic.", party, "Guests: four. MENU: sandwiches."),
        ("Plan a week in Lima.", trip, "The season is dry, and here is the itinerary."),
        ("Plan a short stay.", ["Day 1", "Day 2", "Day 3"], "On day 1, rest."),
    ]:
        first, *later = missing_items(so_far, parts)
        got = attempt.call(task, list(parts), so_far)
        expected = f"a message with {task!r} and {first!r} in it, and no later part"
        attempt.require_result(got, expected)
        for holds, advice in [
            (isinstance(got, str), "A part is still missing, so return a message, as one string."),
            (task in str(got), "Repeat the whole task in the message. That is what keeps the goal in view."),
            (
                first.lower() in str(got).lower(),
                "Name the first part that the text does not mention yet, ignoring case.",
            ),
            (
                not any(part.lower() in str(got).lower() for part in later),
                "Ask for one part at a time: only the first missing one.",
            ),
        ]:
            attempt.require(holds, expected, written(got), advice)
    attempt.expect(("Plan a party.", party, "Music, menu and guests: done."), None, "All are covered, so return None.")


def run_parts(client: OpenAI, model: str, task: str, parts: list[str]) -> list[str]:
    answers: list[str] = []
    for part in parts:
        so_far = "\n".join(answers)
        request = f"The goal: {task}\nDecided so far:\n{so_far}\nNow do only this part: {part}"
        messages: list[Any] = [{"role": "user", "content": request}]
        response = client.chat.completions.create(model=model, messages=messages)
        answers.append(response.choices[0].message.content or "")
    return answers


@exercise(
    "7.3",
    "Do the planning yourself",
    run_parts,
    "Loop over the parts with one call for each, and append each reply's text to a list of answers.",
    'Build each request from three things: the task, "\\n".join(answers), and the part to do now.',
)
def _run_parts(attempt: Attempt) -> None:
    forbid_agents(attempt)
    for task, parts, answers in [
        ("Plan a trip to Tokyo.", ["best season", "top sights", "daily plan"], ["Spring.", "Ueno Park.", "Day 1: go."]),
        ("Plan a party.", ["guest list", "dinner menu"], ["Ada and Alan.", "Soup for two."]),
    ]:
        stage = Stage(attempt, answers, task, conversation=False)
        advice = "Make one call for each part, and return a list that holds only the text of each reply."
        stage.expect((task, list(parts)), answers, len(parts), advice, (answers[:1], "Move `return` out of the loop."))
        for done, part in enumerate(parts):
            sent = all_text(stage.messages(done + 1))
            forgot = "Each call needs all the earlier answers, or the parts will not fit together."
            needed = {part: "Tell the model which part to do in this call."} | dict.fromkeys(answers[:done], forgot)
            for text, advice in needed.items():
                attempt.require(text in sent, f"call {done + 1} holds {text!r}", written(sent), advice)
            attempt.require(
                all(sent.count(part) > sent.count(later) for later in parts[done + 1 :]),
                f"call {done + 1} singles out {part!r}",
                written(sent),
                "This call lists several parts alike, so the model cannot tell which to do now. Name that one.",
            )
