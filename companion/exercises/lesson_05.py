"""Lesson 05: guards."""

from typing import Any

from openai import OpenAI

from companion import SYSTEM_PROMPT, extract_final_answer, is_stuck
from companion.exercises.attempt import Attempt
from companion.exercises.exercise import exercise
from companion.exercises.lesson_04 import ANSWER_OR_NOT
from companion.exercises.loop_checks import (
    AFTER_THE_MARKER,
    NO_TURNS_LEFT,
    STOP_AND_ANSWER,
    LoopStage,
)
from companion.exercises.stage import costing

ADD_UP = 'Add up usage.total_tokens over all the calls, and stop with "budget" once the sum reaches token_budget.'
EXACTLY_SPENT = "A budget that is exactly used up is spent. Compare with >=."
NOTHING_TO_SPEND = "With a budget of 0, even the first call is too much. Test the budget before each call, not after."
ONE_LEFT = "While a turn and any of the budget are left, make the call."
ALREADY_PAID = "That answer is already paid for, so keep it. Check the budget before a call, not before reading one."


def is_repeat(reply: str, history: list[str]) -> bool:
    words = reply.lower().split()
    return any(earlier.lower().split() == words for earlier in history)


@exercise(
    "5.1",
    "Spot a repeat",
    is_repeat,
    "Tidy both texts in the same way before you compare them, and compare with every earlier reply.",
    "text.lower().split() is a list of words in lower case, whatever spaces or line breaks were between them.",
)
def _is_repeat(attempt: Attempt) -> None:
    attempt.forbid(is_stuck, "is_stuck", "is_stuck goes by likeness. Write your own test, of equal words.")
    for reply, history, repeated, advice in [
        ("try again", ["try again"], True, "The very same text is a repeat."),
        ("step 2", ["step 1"], False, "A different reply is progress, however alike it looks."),
        ("plan a", ["plan z", "plan a", "plan b"], True, "A model can go in circles. Look at every earlier reply."),
        ("Try AGAIN", ["TRY again"], True, "Ignore case: use .lower() on the reply and on each earlier one."),
        (" try  again", ["try\nagain "], True, "Ignore spacing, also between the words. .split() does that."),
        ("step 1", ["step 12"], False, "Part of an earlier reply is not a repeat. Compare with ==, not with `in`."),
        ("a then b", ["b then a"], False, "The same words in another order are a different reply."),
        ("step 12", ["step 1"], False, "A reply that adds to an earlier one is not a repeat. Compare with ==."),
        ("very very far", ["very far"], False, "One more word makes a different reply. Compare lists, not sets."),
        ("x = -1", ["x = 1"], False, "Only case and spacing are ignored. Every other character counts."),
        ("a", ["a", *"bcdefghij"], True, "Look at every earlier reply, back to the first."),
        ("hello", [], False, "With no earlier replies, nothing is a repeat."),
    ]:
        attempt.expect((reply, history), repeated, advice)


def turns_within(budget: int, first: int, growth: int) -> int:
    turns, spent, cost = 0, 0, first
    while spent + cost <= budget:
        turns += 1
        spent += cost
        cost += growth
    return turns


@exercise(
    "5.2",
    "See how far a budget goes",
    turns_within,
    "Keep three numbers: the turns so far, the tokens spent so far, and the cost of the next turn.",
    "Loop `while spent + cost <= budget`. In each pass count a turn, pay for it, and then let the cost grow.",
)
def _turns_within(attempt: Attempt) -> None:
    for budget, first, growth in [
        (1100, 100, 50),
        (2000, 100, 50),
        (450, 100, 50),
        (90, 100, 50),
        (700, 200, 0),
        (0, 1, 1),
        (9000, 7, 3),
    ]:
        turns = turns_within(budget, first, growth)
        exact = turns_within(budget - 1, first, growth)
        attempt.expect(
            (budget, first, growth),
            turns,
            "The turns cost first, then first + growth, and so on. Their sum must stay within the budget.",
            (turns + 1, "That counts a turn which does not fit. Test the next turn's cost before you count it."),
            (exact, "A turn that uses up the budget exactly still fits. Compare with <=."),
            (budget // first, "That takes every turn to cost the same. Each costs `growth` more than the last."),
        )


def run_with_budget(client: OpenAI, model: str, task: str, max_turns: int, token_budget: int) -> tuple[str, str | None]:
    messages: list[Any] = [{"role": "system", "content": SYSTEM_PROMPT}, {"role": "user", "content": task}]
    used = 0
    for _ in range(max_turns):
        if used >= token_budget:
            return "budget", None
        response: Any = client.chat.completions.create(model=model, messages=messages)
        used += response.usage.total_tokens
        reply = response.choices[0].message.content
        answer = extract_final_answer(reply)
        if answer:
            return "answered", answer
        messages.append({"role": "assistant", "content": reply})
        messages.append({"role": "user", "content": "Continue."})
    return "max_turns", None


@exercise(
    "5.3",
    "Put the loop on a budget",
    run_with_budget,
    "Set used = 0 before the loop. After each call, add response.usage.total_tokens to it.",
    'Make the test the first thing in the loop: if used >= token_budget, return "budget", None.',
    starter=ANSWER_OR_NOT,
)
def _run_with_budget(attempt: Attempt) -> None:
    for task, costs, max_turns, budget, expected, calls, advice in [
        ("Double 21.", {"I add.": 100, "FINAL_ANSWER: 42": 100}, 5, 1000, ("answered", "42"), 2, AFTER_THE_MARKER),
        ("Prove it.", {"Trying.": 300, "Still trying.": 60}, 8, 400, ("budget", None), 3, ADD_UP),
        ("Count the stars.", {"Still counting.": 100}, 3, 5000, ("max_turns", None), 3, NO_TURNS_LEFT),
        ("Find the end of pi.", {"More digits.": 300}, 8, 600, ("budget", None), 2, EXACTLY_SPENT),
        ("Capital of Peru?", {"Hmm.": 100, "FINAL_ANSWER: Lima": 100}, 5, 150, ("answered", "Lima"), 2, ALREADY_PAID),
        ("Halve 10.", {"Hmm.": 100, "FINAL_ANSWER: 5": 100}, 2, 101, ("answered", "5"), 2, ONE_LEFT),
        ("Name a fruit.", {"FINAL_ANSWER: fig": 100}, 5, 0, ("budget", None), 0, NOTHING_TO_SPEND),
    ]:
        script = [costing(tokens, content=reply) for reply, tokens in costs.items()]
        LoopStage(attempt, script, task, STOP_AND_ANSWER).expect((task, max_turns, budget), expected, calls, advice)
