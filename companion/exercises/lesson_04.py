"""Lesson 04: how a run ends."""

from typing import Any

from openai import OpenAI

from companion import SYSTEM_PROMPT, extract_final_answer
from companion.exercises.attempt import Attempt
from companion.exercises.exercise import exercise
from companion.exercises.loop_checks import (
    AFTER_THE_MARKER,
    LAST_TURN_COUNTS,
    NO_TURNS_LEFT,
    STOP_AND_ANSWER,
    LoopStage,
    text_loop,
)
from companion.models.scripted import Line

CUT_OFF = 'A cut-off reply is no answer, even with a marker in it. Test for the finish_reason "length" first.'
REFUSED = 'The finish_reason "content_filter" means "refused". Test for it before you read the text.'
STOP_AT_ONCE = "Stop at once when a reply is cut off, whether or not it holds a marker."
EMPTY_MARKER = "A marker with nothing after it is not an answer."
ANSWER_OR_NOT = text_loop(
    "SYSTEM_PROMPT",
    'answer = extract_final_answer(reply)\nif answer:\n    return "answered", answer',
    '"max_turns", None',
)
"""The loop with the first two stop reasons."""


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
    attempt.forbid(extract_final_answer, "extract_final_answer", "Write this one yourself, with string methods.")
    for reply, answer, advice in [
        ("6 x 7 is 42. FINAL_ANSWER: 42", "42", "Return only the text that comes after FINAL_ANSWER:."),
        ("Still thinking.", None, "There is no marker here, so return None. split() gives the whole text back."),
        ("FINAL_ANSWER: 12. No, wait. FINAL_ANSWER: 13", "13", "The model corrected itself. Use the last marker."),
        ("FINAL_ANSWER: 1 FINAL_ANSWER: 2 FINAL_ANSWER: 3", "3", "Use the last marker, however many there are."),
        ("FINAL_ANSWER: Nile", "Nile", "Only the marker goes, and no letter of the answer. Use split()."),
        ("FINAL_ANSWER:NILE", "NILE", "Only the marker goes. There may be no space after it."),
        ("FINAL_ANSWER:\nLeave at 9:30.\nBe early.\n", "Leave at 9:30.\nBe early.", "Keep all that follows it."),
        ("Done. FINAL_ANSWER:  \n", None, f"{EMPTY_MARKER} Strip first, and return None if nothing is left."),
        ("FINAL_ANSWER: 7. No. FINAL_ANSWER:", None, f"Only the last marker counts. {EMPTY_MARKER}"),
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
        (None, "length", "cut_off", "Look at finish_reason first, whatever the text is."),
        ("Done. FINAL_ANSWER: ", "stop", "continue", EMPTY_MARKER),
        (None, "stop", "continue", "A reply with no text has no answer in it."),
        ("FINAL_ANSWER: 7", "eos", "answered", 'Only "length" and "content_filter" rule out an answer.'),
        ("I checked.\nFINAL_ANSWER: Lima", "stop", "answered", "The marker can be anywhere in the reply."),
    ]:
        attempt.expect((text, finish_reason), kind, advice)


def run_with_reason(client: OpenAI, model: str, task: str, max_turns: int) -> tuple[str, str | None]:
    messages: list[Any] = [{"role": "system", "content": SYSTEM_PROMPT}, {"role": "user", "content": task}]
    for _ in range(max_turns):
        response = client.chat.completions.create(model=model, messages=messages)
        reply = response.choices[0].message.content
        if response.choices[0].finish_reason == "length":
            return "cut_off", None
        if response.choices[0].finish_reason == "content_filter":
            return "refused", None
        answer = extract_final_answer(reply)
        if answer:
            return "answered", answer
        messages.append({"role": "assistant", "content": reply})
        messages.append({"role": "user", "content": "Continue."})
    return "max_turns", None


@exercise(
    "4.3",
    "Say why the run ended",
    run_with_reason,
    "The loop has two ways out, and needs two more. Both come before it looks for an answer.",
    "Straight after each call, look at response.choices[0].finish_reason. Your classify can do that for you.",
    'If it is "length", return "cut_off", None. If it is "content_filter", return "refused", None.',
    starter=ANSWER_OR_NOT,
)
def _run_with_reason(attempt: Attempt) -> None:
    cut = {"content": "FINAL_ANSWER: 5 hours and 4", "finish_reason": "length"}
    filtered = {"content": None, "finish_reason": "content_filter"}
    half_filtered = {"content": "FINAL_ANSWER: First, take", "finish_reason": "content_filter"}
    cases: list[tuple[str, list[Line], int, tuple[str, str | None], int, str]] = [
        ("Double 21.", ["I add 21 to 21.", "FINAL_ANSWER: 42"], 5, ("answered", "42"), 2, AFTER_THE_MARKER),
        ("Count the stars.", ["Still counting."], 3, ("max_turns", None), 3, NO_TURNS_LEFT),
        ("When do they meet?", ["They close at 140 mph.", cut], 5, ("cut_off", None), 2, CUT_OFF),
        ("Pick this lock.", [filtered], 4, ("refused", None), 1, REFUSED),
        ("Open this safe.", ["Well.", half_filtered], 4, ("refused", None), 2, REFUSED),
        ("Tell a story.", [{"content": "Once up", "finish_reason": "length"}], 4, ("cut_off", None), 1, STOP_AT_ONCE),
        ("Capital of Peru?", ["Hmm.", "FINAL_ANSWER: Lima"], 2, ("answered", "Lima"), 2, LAST_TURN_COUNTS),
    ]
    for task, script, max_turns, expected, calls, advice in cases:
        half = (("cut_off", "5 hours and 4"), "The reason is right, but half an answer is no answer. Give None.")
        LoopStage(attempt, script, task, STOP_AND_ANSWER).expect((task, max_turns), expected, calls, advice, half)
