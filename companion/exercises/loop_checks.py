"""What the exercises in which a learner writes or changes the loop have in common."""

from collections.abc import Sequence
from textwrap import indent
from typing import Any

from companion.agent.loop import Loop
from companion.exercises.attempt import Attempt, Likely
from companion.exercises.history import said_by
from companion.exercises.stage import Stage
from companion.exercises.values import same, written
from companion.models.scripted import Line
from companion.wire import Json, text_of

AFTER_THE_MARKER = "Stop at the first reply that holds FINAL_ANSWER:, and take only the text after the marker."
LAST_TURN_COUNTS = "An answer in the very last turn still counts. Does your loop make all max_turns calls?"
NO_TURNS_LEFT = 'Make at most max_turns calls. After the loop, return "max_turns" and None.'
STOP_AND_ANSWER = ("the stop reason", "the answer")


def forbid_agents(attempt: Attempt) -> None:
    advice = "That is the finished article. Here the work is yours: ask the model with client.chat.completions.create."
    for method in (Loop.run_to_the_end, Loop.take_turn):
        attempt.forbid(method, "one of the course's agents", advice)


class LoopStage(Stage):
    """A stage for a loop of the learner's own, which returns an answer or a pair.

    `pair` names the two values of a pair, so that advice can be about the one that differs.
    """

    def __init__(self, attempt: Attempt, script: Sequence[Line], task: str, pair: Sequence[str] = ()) -> None:
        super().__init__(attempt, script, task)
        self.pair = pair
        forbid_agents(attempt)
        attempt.forbid_eval()

    def judge(self, got: Any, expected: Any, calls: int, advice: str, *likely: Likely) -> None:
        first = got[0] if isinstance(got, tuple | list) and got else got
        if first in (None, "max_turns") and len(self.requests) == 1 < calls:
            advice = "Your function returned after one call, with turns to spare. Is its last `return` inside the loop?"
        if self.pair and len(self.requests) == calls and isinstance(got, tuple | list) and len(got) == 2:
            for this, other in [(0, 1), (1, 0)]:
                if same(got[other], expected[other]):
                    right = f"The run ended at the right moment, and {self.pair[other]} is right."
                    advice = f"{right} Only {self.pair[this]} differs: here it is {written(expected[this])}."
        super().judge(got, expected, calls, advice, *likely)

    def fault_in(self, messages: list[Json]) -> str | None:
        if fault := super().fault_in(messages):
            return fault
        if not any(self.task in text for text in said_by("user", messages)):
            return 'The task is what the "user" says. The role "system" is for the prompt that says how to work.'
        if messages[-1]["role"] == "user" and text_of(messages[-1]["content"]).strip() in self.replies:
            return 'The model\'s own reply came back as the "user" message. Send words of your own, such as "Continue."'
        return None


def text_loop(prompt: str, on_reply: str, at_the_end: str) -> str:
    """Lesson 03's loop, as the starter of an exercise that changes it."""
    return f"""\
messages = [{{"role": "system", "content": {prompt}}}, {{"role": "user", "content": task}}]
for turn in range(1, max_turns + 1):
    response = client.chat.completions.create(model=model, messages=messages)
    reply = response.choices[0].message.content
{indent(on_reply, "    ")}
    messages.append({{"role": "assistant", "content": reply}})
    messages.append({{"role": "user", "content": "Continue."}})
return {at_the_end}"""


def on_marker(marker: str) -> str:
    return f'if "{marker}" in reply:\n    return reply.split("{marker}")[-1].strip()'
