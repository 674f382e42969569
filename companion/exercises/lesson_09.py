"""Lesson 09: ReAct, tools in plain text."""

import re
from collections.abc import Callable
from typing import Any

from openai import OpenAI

from companion import REACT_PROMPT
from companion.exercises.attempt import Attempt
from companion.exercises.exercise import exercise
from companion.exercises.history import all_text, said_by
from companion.exercises.loop_checks import LoopStage, on_marker, text_loop
from companion.exercises.values import written

PAGES = {"cup winner": "Veldoria won the cup.", "Veldoria": "Its capital is Port Maren.", "tower": "It is 47 m tall."}
INVENTED = "\nObservation: It is 900 m tall.\nAnswer: 900 m"


def cut_after_action(reply: str) -> str:
    kept = []
    for line in reply.split("\n"):
        kept.append(line)
        if line.startswith("Action:"):
            break
    return "\n".join(kept)


@exercise(
    "9.1",
    "Cut off the invention",
    cut_after_action,
    'reply.split("\\n") gives you the lines. Collect them one by one, and join them again at the end.',
    'Append each line first. Then, if line.startswith("Action:"), leave the loop with `break`.',
)
def _cut_after_action(attempt: Attempt) -> None:
    for kept, dropped, advice in [
        ('Thought: I must look.\nAction: search("tower")', INVENTED, "Keep the lines up to and including the Action."),
        ("Thought: I know it.\nAnswer: 47 m", "", "With no Action line there is nothing to cut. Return it all."),
        ("Thought: Easy.\n\nAnswer: 4\n", "", "With no Action line, return the reply exactly as it came."),
        ('Thought: Hmm.\nAction: search("cup")', "", "Nothing follows the Action line, so there is nothing to cut."),
        ('Action: search("cup")', "\nSo it was Peru.", "Cut after the Action line, whatever comes next."),
        ('Action: search("a")', '\nAction: search("b")', "Stop at the first Action. The second rests on a guess."),
        (
            'Thought: one Action: a search.\nAction: search("Lima")',
            "\nObservation: big",
            'Only a line that starts with "Action:" counts. Use .startswith().',
        ),
    ]:
        attempt.expect((kept + dropped,), kept, advice)


def read_action(reply: str) -> tuple[str, str] | None:
    for line in reply.split("\n"):
        line = line.strip()
        if line.startswith("Action:") and '("' in line and line.endswith('")'):
            name, rest = line.removeprefix("Action:").split('("', 1)
            return name.strip(), rest.removesuffix('")')
    return None


@exercise(
    "9.2",
    "Read an action",
    read_action,
    'Find the line that starts with "Action:". It is well formed if it holds (" and ends with ").',
    """line.removeprefix("Action:").split('("', 1) gives two pieces: the name, and the rest.""",
    """Strip the name, and take the ending off the rest with .removesuffix('")'). After the loop, return None.""",
)
def _read_action(attempt: Attempt) -> None:
    attempt.forbid_eval()
    pair = "Return the tool's name and its argument, without the brackets or the quotes."
    malformed = 'This is not of the form name("text"), so return None.'
    for reply, action, advice in [
        ('Action: search("Harbour Cup")', ("search", "Harbour Cup"), pair),
        ('Thought: Is it wet (or dry)?\nAction: get_weather("Oslo")', ("get_weather", "Oslo"), pair),
        (
            'Action: search("Lima (Peru): size, age")',
            ("search", "Lima (Peru): size, age"),
            "Keep all within the quotes.",
        ),
        ("Thought: I know it.\nAnswer: 47 m", None, "There is no Action line, so return None."),
        ("Action: look it up", None, malformed),
        ("Action: search(6 * 7)", None, malformed),
        ('Action: search("Lima', None, malformed),
        ('Action: search(Lima")', None, malformed),
        ('Thought: I could search("Lima")', None, 'Only a line that starts with "Action:" is an action.'),
        (
            'Action: count("Lima (Peru)")',
            ("count", "Lima (Peru)"),
            "Take off only the prefix, and the last two characters.",
        ),
        ('Action: search("a")\nAction: search("b")', ("search", "a"), "Read only the first Action line."),
    ]:
        attempt.expect(
            (reply,), action, advice, (None, "There is an action here. Look at every line, and test each with care.")
        )


def react_loop(client: OpenAI, model: str, task: str, search: Callable[[str], str], max_turns: int) -> str | None:
    prompt = REACT_PROMPT.format(tools="search(query): look up one fact.")
    messages: list[Any] = [{"role": "system", "content": prompt}, {"role": "user", "content": task}]
    for _ in range(max_turns):
        response = client.chat.completions.create(model=model, messages=messages)
        reply = response.choices[0].message.content or ""
        action = re.search(r'^Action: search\("(.*)"\)', reply, re.MULTILINE)
        if action:  # cut_after_action and read_action can do these two steps.
            reply = reply[: action.end()]
            next_message = f"Observation: {search(action[1])}"
        elif "Answer:" in reply:
            return reply.split("Answer:")[-1].strip()
        else:
            next_message = "Write either an Action: line or an Answer: line."
        messages.append({"role": "assistant", "content": reply})
        messages.append({"role": "user", "content": next_message})
    return None


@exercise(
    "9.3",
    "Write the ReAct loop",
    react_loop,
    "In each turn, cut the reply with cut_after_action before you do anything else with it. Then try read_action.",
    'There are three cases, in this order: an action, "Answer:" in the reply, or neither.',
    'For an action, append the cut reply, then a "user" message: f"Observation: {search(argument)}".',
    starter='prompt = REACT_PROMPT.format(tools="search(query): look up one fact.")\n'
    + text_loop("prompt", on_marker("Answer:"), "None"),
)
def _react_loop(attempt: Attempt) -> None:
    def action(query: str) -> str:
        return f'Thought: I must look.\nAction: search("{query}")'

    hops = [action("cup winner"), action("Veldoria"), "Thought: Found it.\nAnswer: Port Maren"]
    cap = "After max_turns calls, return None."
    for task, script, answer, queries, advice in [
        (
            "What is the winner's capital?",
            hops,
            "Port Maren",
            ["cup winner", "Veldoria"],
            "Return what follows Answer:.",
        ),
        (
            "How tall is the tower?",
            [action("tower") + INVENTED, "Answer: 47 m"],
            "47 m",
            ["tower"],
            "The model invented an observation and an answer. Cut the reply before you look for Answer:.",
        ),
        ("What is 2 + 2?", ["Thought: Easy.", "Answer: 4"], "4", [], "With no action and no answer, nudge and go on."),
        ("Find the edge.", [action("tower")] * 4, None, ["tower"] * 4, cap),
        ("Think it over.", ["Thought: Hmm."] * 2, None, [], cap),
        ("Take your time.", ["Thought: Hmm."] * 5 + ["Answer: at 9:30"], "at 9:30", [], f"Go on to max_turns. {cap}"),
    ]:
        stage, asked = LoopStage(attempt, script, task), list[str]()
        stage.expect(
            (task, _search_noting(asked), max(4, len(script)) if answer else len(script)), answer, len(script), advice
        )
        advice = "Call the `search` that you are given, once for each action, with the text inside the quotes."
        searched = asked == queries or (answer is None and asked == queries[:-1])  # The last result is never read.
        attempt.require(searched, f"searches for {queries}", f"searches for {written(asked)}", advice)
        for call, query in enumerate(queries[: len(script) - 1], 2):
            said, sent = stage.last_said(call), all_text(stage.messages(call)[1:])
            advice = 'Send the result of the search back, in a "user" message that starts with "Observation:".'
            attempt.require(PAGES[query] in said, f"call {call} ends with {PAGES[query]!r}", written(said), advice)
            advice = (
                'The result is there. Put "Observation:" before it, since the prompt tells the model to expect that.'
            )
            attempt.require("observation:" in said.lower(), f"Observation: {PAGES[query]}", written(said), advice)
            kept = said_by("assistant", stage.messages(call))[-1]
            advice = "Keep the Action line in the history, or the model will not know what it asked."
            attempt.require(
                f'search("{query}")' in kept, "the reply, up to the end of its action", written(kept), advice
            )
            advice = "The invented observation is still in the history, where the model will believe it. Cut it first."
            attempt.require("900 m" not in sent, "a history with nothing invented", written(sent), advice)


def _search_noting(asked: list[str]) -> Callable[[str], str]:
    def search(query: str) -> str:
        asked.append(query)
        return PAGES.get(str(query), "No page matches.")

    return search
