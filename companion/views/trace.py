"""A run as a card: the task, each turn, and how it ended."""

from companion.agent.run import Run, Step, ToolCall
from companion.views.markup import AMBER, BLUE, GREEN, GREY, RED, band, both_ends, frame, row

TURNS_AT_EACH_END = 20
RUNS_AT_EACH_END = 3


def trace_html(run: Run) -> str:
    return frame(row("task", run.task), turns_html(run), ending_html(run))


def turns_html(run: Run) -> str:
    return both_ends(run.steps, TURNS_AT_EACH_END, step_html, "print(run) shows every turn")


def step_html(step: Step) -> str:
    calls = "".join(call_html(call) + children_html(call) + result_html(call) for call in step.calls)
    feedback = row("loop", step.feedback, GREY) if step.feedback else ""
    return band(f"Turn {step.turn}", f"{step.source}, {step.usage}") + reply_html(step) + calls + feedback


def reply_html(step: Step) -> str:
    said = row("model", step.text.strip() or "(empty reply)", BLUE) if step.text.strip() or not step.calls else ""
    return said + (row("note", step.note, GREY) if step.note else "")


def call_html(call: ToolCall) -> str:
    return row("call", str(call), BLUE, code=True)


def children_html(call: ToolCall) -> str:
    def child(run: Run) -> str:
        return f'<div style="margin:4px 0 4px 2em">{trace_html(run)}</div>'

    return both_ends(call.runs, RUNS_AT_EACH_END, child, "print(run) shows every agent that this call started")


def result_html(call: ToolCall) -> str:
    return row("failed", call.result, RED) if call.failed else row("result", call.result, AMBER)


def ending_html(run: Run) -> str:
    outcome = row("no answer", run.reason, RED) if run.answer is None else row("answer", run.answer, GREEN)
    return band(f"Stop: {run.stop}", run.summary) + outcome
