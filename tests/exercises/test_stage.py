"""The scripted model of a check, with histories that are not simply the whole run so far."""

import pytest

from companion.exercises.attempt import Attempt
from companion.exercises.stage import Stage
from companion.exercises.verdict import Mistake


def ask(client, model, messages):
    reply = client.chat.completions.create(model=model, messages=messages).choices[0].message.content
    return [*messages, {"role": "assistant", "content": reply}]


def user(text):
    return {"role": "user", "content": text}


def test_a_trimmed_history_still_gets_the_replies_in_order():
    def forgetful(client, model):
        return [ask(client, model, [user("Count.")])[-1]["content"] for _ in range(3)]

    attempt = Attempt("forgetful", forgetful)
    assert Stage(attempt, ["One.", "Two.", "Three."], conversation=False).call() == ["One.", "Two.", "Three."]
    with pytest.raises(Mistake, match="cannot see its earlier replies"):
        Stage(attempt, ["One.", "Two.", "Three."]).call()


def test_a_run_can_continue_an_earlier_one():
    attempt = Attempt("follow_up", lambda client, model, history: ask(client, model, [*history, user("And?")]))
    first = Stage(attempt, ["One."]).call([])
    assert Stage(attempt, ["Two.", "Three."], earlier=first).call(first)[-1]["content"] == "Two."
    with pytest.raises(Mistake, match="conversation that this one continues"):
        Stage(attempt, ["Two."], earlier=first).call([])
    with pytest.raises(Mistake, match="from an earlier run"):
        Stage(attempt, ["Two."]).call(first)


def test_a_script_can_be_a_function_of_the_messages():
    def echo(messages):
        """It shouts back."""
        return messages[-1]["content"].upper()

    attempt = Attempt("once", lambda client, model: ask(client, model, [user("hi")]))
    assert Stage(attempt, echo).call()[-1]["content"] == "HI"
    assert attempt.scene["Model"] == "scripted. It shouts back."
