"""Lesson 03: the loop."""

from itertools import takewhile
from typing import Any

from openai import OpenAI

from companion import SYSTEM_PROMPT
from companion.exercises.attempt import Attempt
from companion.exercises.exercise import exercise
from companion.exercises.history import all_text, said_by
from companion.exercises.lesson_02 import history
from companion.exercises.loop_checks import AFTER_THE_MARKER, LAST_TURN_COUNTS, LoopStage, on_marker, text_loop
from companion.exercises.values import written

OUT_OF_TURNS = "Make at most max_turns calls. If none has the marker, the answer is None."


def count_turns(messages: list[dict[str, str]]) -> int:
    turns = 0
    for message in messages:
        if message["role"] == "assistant":
            turns += 1
    return turns


@exercise(
    "3.1",
    "Count the turns",
    count_turns,
    'One turn is one reply, and a reply is a message whose role is "assistant".',
    'Start a counter at 0. Loop over the messages, and add 1 when message["role"] == "assistant".',
)
def _count_turns(attempt: Attempt) -> None:
    for messages, turns in [
        (history("Count.", "1", "Continue.", "2"), 2),
        (history("Count.", "1", "Continue."), 1),
        (history("Are you my assistant?"), 0),
        (history("Count.", "1", "Continue.", "2", "Continue.", "3")[1:], 3),
        (history("Count.", "1") + history("Count.", "1")[2:], 2),
        ([], 0),
    ]:
        attempt.expect(
            (messages,),
            turns,
            'Count the messages whose role is "assistant". The length of the list does not tell you.',
            (len(messages), "That counts every message. Only the model's replies are turns."),
        )


def agent_with_turns(client: OpenAI, model: str, task: str, max_turns: int) -> tuple[str | None, int]:
    messages: list[Any] = [{"role": "system", "content": SYSTEM_PROMPT}, {"role": "user", "content": task}]
    for turn in range(1, max_turns + 1):
        response = client.chat.completions.create(model=model, messages=messages)
        reply = response.choices[0].message.content or ""
        if "FINAL_ANSWER:" in reply:
            return reply.split("FINAL_ANSWER:")[-1].strip(), turn
        messages.append({"role": "assistant", "content": reply})
        messages.append({"role": "user", "content": "Continue."})
    return None, max_turns


@exercise(
    "3.2",
    "Report the turns taken",
    agent_with_turns,
    "Start from the lesson's loop. Only what it returns has to change, in two places.",
    "`for turn in range(1, max_turns + 1)` counts from 1. At the marker, `return answer, turn`.",
    "After the loop, and not inside it, `return None, max_turns`.",
)
def _agent_with_turns(attempt: Attempt) -> None:
    for task, script, max_turns, answer, turns, advice in [
        ("Double 21.", ["I add 21 to 21.", "Done. FINAL_ANSWER: 42"], 5, "42", 2, AFTER_THE_MARKER),
        ("Capital of Peru?", ["FINAL_ANSWER: Lima"], 4, "Lima", 1, AFTER_THE_MARKER),
        ("When is noon?", ["Note: think.", "Aha: FINAL_ANSWER:\nAt 12:00.\n"], 4, "At 12:00.", 2, AFTER_THE_MARKER),
        ("Spell ox.", ["First o.", "Then x.", "FINAL_ANSWER: o, x"], 3, "o, x", 3, LAST_TURN_COUNTS),
        ("Count the stars.", ["Still counting."], 4, None, 4, OUT_OF_TURNS),
        ("Halve 10.", ["Hmm.", "Nearly.", "FINAL_ANSWER: 5"], 2, None, 2, OUT_OF_TURNS),
    ]:
        stage = LoopStage(attempt, script, task, ("the answer", "the count of calls"))
        stage.expect(
            (task, max_turns),
            (answer, turns),
            turns,
            advice,
            ((answer, turns - 1), "The count is one too low. range() starts at 0, but the first call is turn 1."),
            ((None, 1), "You gave up after one turn. The last `return` belongs after the loop, not inside it."),
        )
        for call in range(1, turns + 1):
            first = stage.messages(call)[0]
            attempt.require(
                first["role"] in ("system", "developer") and all_text([first]).replace(task, "").strip(),
                f"call {call} starts with a system prompt",
                written(first),
                'Only the prompt tells a model about the marker. Put it first, with the role "system".',
            )


def agent_with_warning(client: OpenAI, model: str, task: str, max_turns: int, warning: str) -> str | None:
    messages: list[Any] = [{"role": "system", "content": SYSTEM_PROMPT}, {"role": "user", "content": task}]
    for turn in range(1, max_turns + 1):
        response = client.chat.completions.create(model=model, messages=messages)
        reply = response.choices[0].message.content or ""
        if "FINAL_ANSWER:" in reply:
            return reply.split("FINAL_ANSWER:")[-1].strip()
        next_is_last = turn == max_turns - 1
        messages.append({"role": "assistant", "content": reply})
        messages.append({"role": "user", "content": warning if next_is_last else "Continue."})
    return None


@exercise(
    "3.3",
    "Call last orders",
    agent_with_warning,
    "Only the nudge changes, and only once in a run.",
    "A nudge is read in the turn after the one that adds it. With max_turns = 3, add the warning after reply 2.",
    'If turn counts from 1: nudge = warning if turn == max_turns - 1 else "Continue."',
    starter=text_loop("SYSTEM_PROMPT", on_marker("FINAL_ANSWER:"), "None"),
)
def _agent_with_warning(attempt: Attempt) -> None:
    for task, script, max_turns, warning, answer, calls in [
        ("Plan lunch.", ["Soup?", "Salad?", "FINAL_ANSWER: soup"], 3, "Last turn: answer now.", "soup", 3),
        ("Count the stars.", ["Still counting."], 5, "Time is up!", None, 5),
        ("Halve 10.", ["Hmm.", "FINAL_ANSWER: 5"], 6, "Answer now.", "5", 2),
        ("Name a fruit.", ["Let me see.", "FINAL_ANSWER: fig"], 2, "One turn left.", "fig", 2),
    ]:
        stage = LoopStage(attempt, script, task)
        advice = f"Return the answer alone. {AFTER_THE_MARKER}" if answer else OUT_OF_TURNS
        stage.expect((task, max_turns, warning), answer, calls, advice, (None, LAST_TURN_COUNTS))
        for call in range(1, calls + 1):
            sent = stage.messages(call)
            ending = said_by("user", list(takewhile(lambda message: message["role"] != "assistant", sent[::-1])))[::-1]
            got = f"it ends with {written(ending)}"
            if call < max_turns:
                advice = "The warning came too early. It belongs only in the last call that max_turns allows."
                attempt.require(warning not in all_text(sent), f"call {call} has no warning yet", got, advice)
            else:
                expected = f"call {call} ends with {[warning]}"
                advice = "The model never saw the warning. Add it after the last reply but one, before the last call."
                attempt.require(warning in "".join(ending), expected, got, advice)
                advice = 'The warning comes at the right time. Send it by itself, in place of "Continue."'
                attempt.require("".join(ending).strip() == warning, expected, got, advice)
