"""Lesson 06: JSON in place of string matching."""

import json
from typing import Any

from openai import OpenAI

from companion import STRUCTURED_PROMPT
from companion.agent.prompts import NUDGE
from companion.exercises.attempt import Attempt
from companion.exercises.exercise import exercise
from companion.exercises.loop_checks import LAST_TURN_COUNTS, LoopStage, on_marker, text_loop
from companion.exercises.values import written


def _step(thought: str, action: str, answer: str = "") -> dict[str, str]:
    return {"thought": thought, "action": action, "answer": answer}


def parse_step(text: str) -> dict[str, Any] | None:
    start, end = text.find("{"), text.rfind("}")
    if start == -1:
        return None
    try:
        return dict(json.loads(text[start : end + 1]))
    except json.JSONDecodeError:
        return None


@exercise(
    "6.1",
    "Read a step without crashing",
    parse_step,
    "json.loads raises json.JSONDecodeError on bad JSON. Catch it with try and except, and return None.",
    'text.find("{") is where the first { is, or -1 if there is none. text.rfind("}") is where the last } is.',
    "Parse text[start : end + 1]. Without the + 1, the slice leaves out the closing brace.",
)
def _parse_step(attempt: Attempt) -> None:
    attempt.forbid_eval()
    wrapped = "The JSON has other text around it. Parse only from the first { to the last }."
    for text, step, advice in [
        ('{"action": "continue"}', {"action": "continue"}, "Parse it with json.loads, including the closing brace."),
        ("I think it is 42.", None, "There is no JSON here, so return None."),
        ('{"action": "finish",}', None, "This is not valid JSON, so return None."),
        ('Sure! {"answer": "42"} Anything else?', {"answer": "42"}, wrapped),
        ('```json\n{"done": true}\n```', {"done": True}, wrapped),
        ('{"answer": "the set {1, 2}"}', {"answer": "the set {1, 2}"}, "Go on to the last }, with rfind."),
        ('Yes:{"plan": {"day": 1}}!', {"plan": {"day": 1}}, "Parse from the first { to the last }, and nothing more."),
        ('({"day": 1})', {"day": 1}, wrapped),
        ("} Oops {", None, "These braces hold no JSON, so return None."),
        ("", None, "There is no JSON here, so return None."),
        ("[1, 2]", None, "That is valid JSON, but a step has to be a dict. Return None for anything else."),
        ('{"thought": "First I', None, "This reply was cut off, so return None."),
    ]:
        attempt.expect((text,), step, advice)


def find_fault(step: dict[str, str]) -> str | None:
    for key in ["thought", "action", "answer"]:
        if key not in step:
            return "missing_key"
    if step["action"] not in ["continue", "finish"]:
        return "unknown_action"
    if step["action"] == "finish" and not step["answer"].strip():
        return "no_answer"
    return None


@exercise(
    "6.2",
    "Find what is wrong with a step",
    find_fault,
    "Write one test for each fault, in the order given. Once the keys are known to be there, you can read them.",
    '`"thought" not in step` finds a missing key. `not step["answer"].strip()` finds a blank answer.',
)
def _find_fault(attempt: Attempt) -> None:
    missing = "All three keys must be there. Test for each of them before anything else."
    for step, fault, advice in [
        (_step("Done.", "finish", "42"), None, "Nothing is wrong with this step, so return None."),
        (_step("Add them.", "continue"), None, 'An empty answer is fine while the action is "continue".'),
        (_step("Look it up.", "search"), "unknown_action", 'The only actions are "continue" and "finish".'),
        (_step("Done.", "finish"), "no_answer", 'To "finish" with an empty answer is a fault.'),
        (_step("Done.", "finish", "  "), "no_answer", "An answer of only spaces is blank too. Use .strip()."),
        ({"action": "finish", "answer": "42"}, "missing_key", missing),
        ({"thought": "Hmm.", "action": "dance"}, "missing_key", missing),
        ({"thought": "Hmm.", "action": "continue"}, "missing_key", missing),
        (
            _step("", "continue") | {"mood": "calm"},
            None,
            "The three keys are there. An empty or extra one is no fault.",
        ),
        ({"thought": "Hmm.", "act": "finish", "answer": "7"}, "missing_key", missing),
    ]:
        attempt.expect((step,), fault, advice)


def json_agent(client: OpenAI, model: str, task: str, max_turns: int) -> str | None:
    correction = 'Reply with one JSON object: a "thought", an "action" (continue or finish) and an "answer".'
    messages: list[Any] = [{"role": "system", "content": STRUCTURED_PROMPT}, {"role": "user", "content": task}]
    for _ in range(max_turns):
        response = client.chat.completions.create(model=model, messages=messages)
        reply = response.choices[0].message.content or ""
        try:
            step = json.loads(reply)
            action, answer = step["action"], step["answer"]
        except (json.JSONDecodeError, KeyError, TypeError):
            action, answer = None, None
        if action == "finish" and answer:
            return str(answer)
        messages.append({"role": "assistant", "content": reply})
        messages.append({"role": "user", "content": "Continue." if action == "continue" else correction})
    return None


@exercise(
    "6.3",
    "Correct the model and carry on",
    json_agent,
    "Each reply is one of three things: a good finish, a good continue, or faulty. Your last two functions tell which.",
    "`if step is None or find_fault(step):` is the faulty case. It differs from a continue only in the message sent.",
    "Unless you return, always append two messages: the reply, then either the correction or the nudge.",
    starter=text_loop("STRUCTURED_PROMPT", on_marker("FINAL_ANSWER:"), "None"),
)
def _json_agent(attempt: Attempt) -> None:
    going, unknown = json.dumps(_step("Hmm.", "continue")), json.dumps(_step("Look.", "search", "maybe"))
    empty, draft = json.dumps(_step("Done.", "finish")), json.dumps(_step("Perhaps.", "continue", "20"))
    keyless = json.dumps({"thought": "Done.", "action": "finish"})
    for task, before, answer, max_turns, advice in [
        ("Double 21.", [going], "42", 5, 'Go on until the action is "finish", and return that step\'s "answer".'),
        ("Capital of Peru?", [going, "It is Lima, I think."], "Lima", 5, "Bad JSON gets a correction. Then go on."),
        ("Name a fruit.", [unknown, going], "fig", 3, "An unknown action gets a correction. Then go on."),
        ("Halve 10.", [going, empty], "5", 5, "A finish with no answer gets a correction. Then go on."),
        ("Add 1 and 2.", [keyless, "[1, 2]", going], "3", 5, "JSON of the wrong shape gets a correction. Then go on."),
        ("Guess my age.", [draft], "30", 2, f'An answer counts only when the action is "finish". {LAST_TURN_COUNTS}'),
        ("Count the stars.", ["No JSON today."] * 3, None, 3, "Faulty replies use up turns too. Then return None."),
    ]:
        script = before + ([json.dumps(_step("Done.", "finish", answer))] if answer else [])
        stage = LoopStage(attempt, script, task)
        stage.expect((task, max_turns), answer, len(script), advice)
        followed_by = [(reply, stage.last_said(call)) for call, reply in enumerate(script[:-1], 2)]
        nudges = {said for reply, said in followed_by if reply in (going, draft)} | {NUDGE}
        for reply, said in followed_by:
            attempt.require(
                reply in (going, draft) or said not in nudges,
                f"a correction after the reply {reply!r}",
                written(said),
                "A faulty step and a good one got the same message. Say what was wrong only when something was.",
            )
