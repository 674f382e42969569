"""Lesson 04: how a run ends."""

from typing import Any

from openai import OpenAI

from companion import SYSTEM_PROMPT, extract_final_answer
from companion.exercises.attempt import Attempt
from companion.exercises.exercise import exercise
from companion.exercises.lesson_03 import AFTER_THE_MARKER, LAST_TURN_COUNTS
from companion.exercises.stage import Stage
from companion.models.scripted import Line

CUT_OFF = 'A cut-off reply is no answer, even with a marker in it. Test for the finish_reason "length" first.'
REFUSED = 'The finish_reason "content_filter" means "refused". Test for it before you read the text.'
EMPTY_MARKER = "A marker with nothing after it is not an answer."
NO_TURNS_LEFT = 'Make at most max_turns calls. After the loop, return "max_turns" and None.'


def after_last_marker(reply: str) -> str | None:
    if "FINAL_ANSWER:" not in reply:
        return None
    answer = reply.split("FINAL_ANSWER:")[-1].strip()
    return answer or None


@exercise(
    "4.1",
    "Take the last marker",
    after_last_marker,
    'Deal with "no marker at all" first, with `not in`. Then split on the marker.',
    "Index [-1] is the last piece, however many there are. Strip it, and return None if it is then empty.",
)
def _after_last_marker(attempt: Attempt) -> None:
    for reply, answer, advice in [
        ("6 x 7 is 42. FINAL_ANSWER: 42", "42", "Return only the text that comes after FINAL_ANSWER:."),
        ("Still thinking.", None, "There is no marker here, so return None. split() gives the whole text back."),
        ("FINAL_ANSWER: 12. No, wait. FINAL_ANSWER: 13", "13", "The model corrected itself. Use the last marker."),
        ("FINAL_ANSWER:\nLeave at 9:30.\nBe early.\n", "Leave at 9:30.\nBe early.", "Keep all that follows it."),
        ("Done. FINAL_ANSWER:  \n", None, f"{EMPTY_MARKER} Strip first, and return None if nothing is left."),
    ]:
        attempt.expect((reply,), answer, advice)


def classify(text: str | None, finish_reason: str) -> str:
    if finish_reason == "length":
        return "cut_off"
    if finish_reason == "content_filter":
        return "refused"
    if extract_final_answer(text):
        return "answered"
    return "continue"


@exercise(
    "4.2",
    "Say what kind of reply it is",
    classify,
    "Write one `if` for each kind. The order matters: look at finish_reason before you look at the text.",
    "extract_final_answer(text) is None when there is no answer, and it copes with a text of None.",
)
def _classify(attempt: Attempt) -> None:
    for text, finish_reason, kind, advice in [
        ("FINAL_ANSWER: 42", "stop", "answered", 'A whole reply with an answer after the marker is "answered".'),
        ("First I add them.", "stop", "continue", '"stop" only means that the reply ended. Is there an answer in it?'),
        ("The trains meet af", "length", "cut_off", CUT_OFF),
        ("FINAL_ANSWER: 5 hours and 4", "length", "cut_off", CUT_OFF),
        ("FINAL_ANSWER: First, take", "content_filter", "refused", REFUSED),
        (None, "content_filter", "refused", REFUSED),
        ("Done. FINAL_ANSWER: ", "stop", "continue", EMPTY_MARKER),
        (None, "stop", "continue", "A reply with no text has no answer in it."),
        ("I checked.\nFINAL_ANSWER: Lima", "stop", "answered", "The marker can be anywhere in the reply."),
    ]:
        attempt.expect((text, finish_reason), kind, advice)


def run_with_reason(client: OpenAI, model: str, task: str, max_turns: int) -> tuple[str, str | None]:
    messages: list[Any] = [{"role": "system", "content": SYSTEM_PROMPT}, {"role": "user", "content": task}]
    for _ in range(max_turns):
        choice = client.chat.completions.create(model=model, messages=messages).choices[0]
        if choice.finish_reason == "length":
            return "cut_off", None
        if choice.finish_reason == "content_filter":
            return "refused", None
        answer = extract_final_answer(choice.message.content)
        if answer:
            return "answered", answer
        messages.append({"role": "assistant", "content": choice.message.content})
        messages.append({"role": "user", "content": "Continue."})
    return "max_turns", None


@exercise(
    "4.3",
    "Say why the run ended",
    run_with_reason,
    "Start from lesson 03's loop. It now has four ways out: three inside the loop, and one after it.",
    "Straight after each call, look at response.choices[0].finish_reason. Your classify can do that for you.",
    'Only "answered" comes with an answer. The others are ("cut_off", None), ("refused", None), ("max_turns", None).',
)
def _run_with_reason(attempt: Attempt) -> None:
    cut = {"content": "FINAL_ANSWER: 5 hours and 4", "finish_reason": "length"}
    filtered = {"content": None, "finish_reason": "content_filter"}
    cases: list[tuple[str, list[Line], int, tuple[str, str | None], int, str]] = [
        ("Double 21.", ["I add 21 to 21.", "FINAL_ANSWER: 42"], 5, ("answered", "42"), 2, AFTER_THE_MARKER),
        ("Count the stars.", ["Still counting."], 3, ("max_turns", None), 3, NO_TURNS_LEFT),
        ("When do they meet?", ["They close at 140 mph.", cut], 5, ("cut_off", None), 2, CUT_OFF),
        ("Pick this lock.", [filtered], 4, ("refused", None), 1, REFUSED),
        ("Capital of Peru?", ["Hmm.", "FINAL_ANSWER: Lima"], 2, ("answered", "Lima"), 2, LAST_TURN_COUNTS),
    ]
    for task, script, max_turns, expected, calls, advice in cases:
        half = (("cut_off", "5 hours and 4"), "The reason is right, but half an answer is no answer. Give None.")
        Stage(attempt, script, task).expect((task, max_turns), expected, calls, advice, half)
