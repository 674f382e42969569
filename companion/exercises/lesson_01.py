"""Lesson 01: one call, and the system prompt."""

from collections import Counter
from typing import Any

from openai import OpenAI

from companion.exercises.attempt import NEVER, Attempt
from companion.exercises.exercise import exercise
from companion.exercises.loop_checks import forbid_agents
from companion.exercises.stage import Stage
from companion.exercises.values import written


def make_messages(system: str, task: str) -> list[dict[str, str]]:
    return [
        {"role": "system", "content": system},
        {"role": "user", "content": task},
    ]


@exercise(
    "1.1",
    "Build a request",
    make_messages,
    'A message is a dict with two keys, "role" and "content". You need a list of two of them.',
    'The first is {"role": "system", "content": system}. The second has the role "user".',
)
def _make_messages(attempt: Attempt) -> None:
    for system, task in [("Be brief.", "What is 2 + 2?"), ("You are a poet.", "Describe rain."), ("Use French.", "Hi")]:
        first, second = make_messages(system, task)
        attempt.expect(
            (system, task),
            [first, second],
            'Return a list of two dicts, each with a "role" and a "content" that comes from your arguments.',
            ([second, first], "The right messages, in the wrong order. The system prompt comes first."),
            (make_messages("system", "task"), "With quotes, those are just words. Use the variables, without quotes."),
            ([first, second | {"role": "assistant"}], 'The task comes from the "user". The assistant is the model.'),
            ([system, task], "Each text needs a dict around it, to say who is speaking."),
        )


def make_prompt(identity: str, method: str, marker: str) -> str:
    lines = [
        f"You are {identity}.",
        method,
        f"When you are done, write {marker} followed by the answer.",
    ]
    return "\n".join(lines)


@exercise(
    "1.2",
    "Give a prompt its three jobs",
    make_prompt,
    'An f-string puts a variable into a sentence: f"You are {identity}."',
    'Make a list of three sentences, one for each argument, and return "\\n".join(lines).',
)
def _make_prompt(attempt: Attempt) -> None:
    for jobs in [
        ("a patient tutor", "Work in small steps.", "FINAL_ANSWER:"),
        ("a travel guide", "Compare two options first.", "DONE:"),
        ("a chef", "List the ingredients, then the steps.", "SERVE:"),
    ]:
        got = attempt.call(*jobs)
        expected = f"three lines in your own words, such as {written(make_prompt(*jobs))}"
        attempt.require_result(got, expected)
        attempt.require(isinstance(got, str), expected, written(got), 'Return one string: "\\n".join(lines).')
        lines = [line for line in got.splitlines() if line.strip()]
        attempt.require(len(lines) == 3, expected, written(got), 'Give each job a line, with "\\n" between the lines.')
        for number, (line, job) in enumerate(zip(lines, jobs, strict=True), 1):
            if job in got:
                advice = f"The lines are out of order: {job!r} belongs in line {number}."
            elif "{" in line:
                advice = f"Line {number} has its braces unfilled. Is there an f before the quotes?"
            else:
                advice = f"Line {number} must hold {job!r}, taken from your arguments."
            attempt.require(job in line, expected, written(got), advice)
        advice = "A marker alone tells the model nothing. Put it in a sentence that says when to write it."
        attempt.require(
            any(map(str.isalpha, lines[2].replace(jobs[2], "").replace(jobs[1], ""))), expected, written(got), advice
        )


def most_common_reply(client: OpenAI, model: str, messages: list[Any], n: int) -> str:
    replies = []
    for _ in range(n):
        response = client.chat.completions.create(model=model, messages=messages)
        reply = response.choices[0].message.content or ""
        replies.append(reply.strip())
    return Counter(replies).most_common(1)[0][0]


@exercise(
    "1.3",
    "Take a vote",
    most_common_reply,
    "Start with an empty list. In a `for` loop, make the call n times and append each reply's text.",
    "The text is response.choices[0].message.content. Call .strip() on it before you append it.",
    "After the loop, max(replies, key=replies.count) is the reply that came most often.",
)
def _most_common_reply(attempt: Attempt) -> None:
    forbid_agents(attempt)
    count = "Count how often each text came, and return the one with the highest count, wherever it stands."
    for task, replies, winner, advice in [
        ("What is 15% of 87?", ["12.5", "13.05", "14", "13.05", "13.5"], "13.05", count),
        ("Name a colour.", ["red", "green", "blue", "blue"], "blue", count),
        ("Name a tree.", ["oak", "ash", "oak", "elm", "elm", "oak", "birch"], "oak", count),
        ("Name a fish.", ["cod"], "cod", "One vote is enough to win."),
        (
            "Name a pet.",
            ["dog", "cat ", "dog", "cat\n", " cat", "eel"],
            "cat",
            "Use .strip() on each reply before you count, so that 'cat ' and ' cat' are the same vote.",
        ),
        ("Name a city.", ["Oslo", "New York", "New York"], "New York", "Strip only the ends, and change nothing else."),
    ]:
        messages = make_messages("Be brief.", task)
        stage = Stage(attempt, replies, task, conversation=False)
        got = stage.call(list(messages), len(replies))
        stage.require_calls(len(replies), "Put the call inside a loop that runs n times: each call is one vote.")
        for request in stage.requests:
            why = "Send the messages as they are. A model that sees its earlier replies only agrees with itself."
            attempt.require(request["messages"] == messages, "the same messages", written(request["messages"]), why)
            why = "Pass on the name that your function is given: model=model."
            attempt.require(request["model"] == stage.model, repr(stage.model), written(request["model"]), why)
        votes = [reply.strip() for reply in replies].count(winner)
        alone = "The vote is right. Return the winning text alone, without its count: most_common(1)[0][0]."
        attempt.compare(
            got,
            winner,
            advice,
            (replies[-1], "That is only the last reply. Keep them all in a list, and count."),
            *[(value, alone) for value in (votes, [winner], (winner, votes), [(winner, votes)])],
            (
                max(replies) if winner == "13.05" else NEVER,
                "max() alone goes by the alphabet. Loop over the replies, and keep the one with the highest count.",
            ),
        )
