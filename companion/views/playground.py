"""The parser playground: one reply, read by a naive split and by `extract_final_answer`."""

from functools import partial

import ipywidgets as widgets

from companion.agent.parsing import extract_final_answer
from companion.views.markup import AMBER, BLUE, GREEN, GREY, band, columns, frame, invitation, note, row
from companion.views.panel import Panel, Screen, button, on_change, side_by_side, stack
from companion.views.tables import table

LONGEST_REPLY = 100_000
EXAMPLES = {
    "Bold": "15% of 87 is 0.15 x 87.\n**FINAL_ANSWER:** 13.05",
    "Just as asked": "0.15 x 87 = 13.05\nFINAL_ANSWER: 13.05",
    "Spelling": "Final answer: 13.05",
    "Only a mention": "I will write FINAL_ANSWER: when I am done.",
    "Two markers": "FINAL_ANSWER: 12\nNo, that is wrong.\nFINAL_ANSWER: 13.05",
    "Nothing after it": "FINAL_ANSWER:",
    "No marker": "First, write 15% as 0.15.",
}


def naive_split(reply: str) -> str | None:
    return reply.split("FINAL_ANSWER:")[1].strip() if "FINAL_ANSWER:" in reply else None


def parser_playground() -> Panel:
    """Type any reply, and see what each parser makes of it."""
    title = "Parser playground"
    origin = "The examples are scripted, not from a model."
    reply = widgets.Textarea(EXAMPLES["Bold"], description="Reply", rows=4, layout={"width": "98%"})
    result = Screen()
    choices = [button(name, partial(setattr, reply, "value", said)) for name, said in EXAMPLES.items()]
    on_change(lambda: result.show(_readings(reply.value)), reply)
    heading = Screen(band(title, f"Pick an example, or type any reply. {origin}"))

    examples = table(
        {
            "reply": repr(said),
            "naive split": repr(naive_split(said)),
            "extract_final_answer": repr(extract_final_answer(said)),
        }
        for said in EXAMPLES.values()
    )
    return Panel(
        frame(band(title, origin), invitation("type your own reply"), examples.html),
        f"{title}. {origin}\n{examples.plain}",
        stack(heading.widget, side_by_side(*choices), reply, result.widget),
    )


def _readings(reply: str) -> str:
    if len(reply) > LONGEST_REPLY:
        return row("too long", f"This box reads up to {LONGEST_REPLY:,} characters. Use a cell for more.", AMBER)
    naive, careful = naive_split(reply), extract_final_answer(reply)
    verdict = row("same", "They agree.", GREEN) if naive == careful else row("different", "They disagree.", AMBER)
    return columns(_reading('Split on "FINAL_ANSWER:"', naive), _reading("extract_final_answer", careful)) + verdict


def _reading(parser: str, answer: str | None) -> str:
    meaning = "No answer, so the loop goes on." if answer is None else "The loop stops with this answer."
    return band(parser) + row("returns", repr(answer), GREY if answer is None else BLUE, code=True) + note(meaning)
