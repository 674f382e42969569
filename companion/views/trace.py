"""A run as a card: the task, each turn, and how it ended."""

from companion.agent.run import Run, Step, ToolCall
from companion.text import count
from companion.views.markup import AMBER, BLUE, GREEN, GREY, RED, band, both_ends, frame, note, row

TURNS_AT_EACH_END = 20
RUNS_AT_EACH_END = 3


def trace_html(run: Run) -> str:
    earlier = len(run.opening[1:-1])
    before = note(f"This run goes on from {count(earlier, 'earlier message')}.") if earlier else ""
    return frame(before, row("task", run.task), turns_html(run), ending_html(run))


def turns_html(run: Run) -> str:
    return both_ends(run.steps, TURNS_AT_EACH_END, step_html, "print(run) shows every turn")


def step_html(step: Step) -> str:
    calls = "".join(call_html(call) + children_html(call) + result_html(call) for call in step.calls)
    feedback = row("loop", step.feedback, GREY) if step.feedback else ""
    shaped = "" if step.shape is None else f", sent {count(len(step.request), 'message')} in place of {step.sent}"
    return band(f"Turn {step.turn}", f"{step.source}, {step.usage}{shaped}") + reply_html(step) + calls + feedback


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
