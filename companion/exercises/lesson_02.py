"""Lesson 02: the message list is all the memory there is."""

from typing import Any

from openai import OpenAI

from companion.exercises.attempt import NEVER, Attempt
from companion.exercises.exercise import exercise
from companion.exercises.history import said_by
from companion.exercises.loop_checks import forbid_agents
from companion.exercises.stage import Stage
from companion.exercises.values import written


def history(*texts: str) -> list[dict[str, str]]:
    """A system prompt, and then the texts, from the user and the assistant in turn."""
    turns = [{"role": "assistant" if at % 2 else "user", "content": text} for at, text in enumerate(texts)]
    return [{"role": "system", "content": "Be brief."}, *turns]


def add_exchange(messages: list[dict[str, str]], reply: str, next_message: str) -> list[dict[str, str]]:
    return messages + [
        {"role": "assistant", "content": reply},
        {"role": "user", "content": next_message},
    ]


@exercise(
    "2.1",
    "Grow the history",
    add_exchange,
    'You need two new dicts. The reply has the role "assistant", and the next message has the role "user".',
    "messages.append(...) changes the caller's list. messages + [first, second] makes a new one.",
)
def _add_exchange(attempt: Attempt) -> None:
    for messages, reply, next_message in [
        (history("I am Ada."), "Hello, Ada.", "Who am I?"),
        (history("Count.", "1", "Continue."), "2", "Go on."),
        (history("Hi")[1:], "Hello!", "Bye"),
        ([], "Hi!", "Bye"),
    ]:
        *_, said, asked = expected = add_exchange(messages, reply, next_message)
        attempt.expect(
            (messages, reply, next_message),
            expected,
            'Return the old messages, then the reply as "assistant", then next_message as "user".',
            ([said, asked], "The earlier messages are gone, so the model would forget them. Start from messages."),
            ([*messages, asked, said], "The two new messages are in the wrong order. The reply came first."),
            ([*messages, said | {"role": "user"}, asked], 'The reply is the model\'s, so its role is "assistant".'),
        )


def keep_recent(messages: list[dict[str, str]], n: int) -> list[dict[str, str]]:
    start, rest = messages[:2], messages[2:]
    if n == 0:
        return start  # rest[-0:] would be all of rest.
    return start + rest[-n:]


@exercise(
    "2.2",
    "Forget the middle",
    keep_recent,
    "Split the list in two: messages[:2] always stays, and messages[2:] is the part to shorten.",
    "rest[-n:] is the last n items of rest, even if it has fewer. But -0 is 0, so n == 0 needs its own `if`.",
)
def _keep_recent(attempt: Attempt) -> None:
    long, short = history("Count.", "1", "More.", "2", "Again.", "3", "Go on."), history("Spell cat.", "c", "More.")
    nudged = history("Go on.", "Hmm.", "Go on.", "Hmm.", "Go on.")
    for messages, n in [(long, 2), (long, 4), (short, 4), (short, 3), (short, 2), (long, 1), (long, 0), (nudged, 4)]:
        attempt.expect(
            (messages, n),
            keep_recent(messages, n),
            "Keep the first two messages, and the last n of the others.",
            (messages if n == 0 else NEVER, "With n = 0, a slice from -0 takes everything. Deal with 0 by itself."),
            (messages[:2] + messages[-n:], "Some messages appear twice. Take the last n from messages[2:] only."),
            (messages[-n:], "The system prompt and the task are gone, so the agent would forget its job."),
            (messages[:1] + messages[-n:], "The task is gone. It is the second message, so keep messages[:2]."),
        )
    advice = "That is the caller's own list. Return a new one, even when nothing has to go."
    attempt.require(attempt.call(short, 4) is not short, "a new list", "the list that it was given", advice)


def chat(client: OpenAI, model: str, questions: list[str]) -> list[str]:
    messages: list[Any] = []
    replies = []
    for question in questions:
        messages.append({"role": "user", "content": question})
        response = client.chat.completions.create(model=model, messages=messages)
        reply = response.choices[0].message.content or ""
        messages.append({"role": "assistant", "content": reply})
        replies.append(reply)
    return replies


@exercise(
    "2.3",
    "Hold a conversation",
    chat,
    "Make two empty lists before the loop: one for the messages, and one for the replies that you will return.",
    'For each question: append it as "user", call the model with all the messages, append the reply as "assistant".',
)
def _chat(attempt: Attempt) -> None:
    forbid_agents(attempt)
    for questions, replies in [
        (["I am Ada.", "Who am I?"], ["Hello, Ada.", "You are Ada."]),
        (["Pick a number.", "Double it.", "Add one."], ["Seven.", "Fourteen.", "Fifteen."]),
        (["Hi"], ["Hello!"]),
        (["Toss a coin.", "Again.", "Again.", "Once more."], ["Heads.", "Tails.", "Tails.", "Edge!"]),
    ]:
        stage = Stage(attempt, replies)
        stage.expect(
            (list(questions),),
            replies,
            len(questions),
            "Make one call for each question, and return a list that holds only the text of each reply.",
            (replies[-1], "That is only the last reply. Collect them all in a list."),
            (replies[:1], "You stopped after one question. Move `return` out of the loop."),
        )
        for call in range(1, len(questions) + 1):
            asked = said_by("user", stage.messages(call))[-call:]
            attempt.require(
                len(asked) == call and all(q in text for q, text in zip(questions, asked, strict=False)),
                f"call {call} holds the questions {written(questions[:call])}",
                written(asked),
                'Append each question to the history as a "user" message, just before its own call.',
            )
