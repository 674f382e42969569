"""A run as a card: the task, each turn, and how it ended."""

from companion.agent.run import Run, Step
from companion.views.markup import AMBER, BLUE, GREEN, GREY, RED, band, frame, row

TURNS_AT_EACH_END = 20


def trace_html(run: Run) -> str:
    left_out = len(run.steps) - 2 * TURNS_AT_EACH_END
    if left_out > 0:
        first, last = run.steps[:TURNS_AT_EACH_END], run.steps[-TURNS_AT_EACH_END:]
        turns = [
            *map(step_html, first),
            band(f"{left_out:,} more", "print(run) shows every turn"),
            *map(step_html, last),
        ]
    else:
        turns = [step_html(step) for step in run.steps]
    return frame(row("task", run.task), *turns, ending_html(run))


def step_html(step: Step) -> str:
    parts = [band(f"Turn {step.turn}", f"{step.source}, {step.usage}")]
    if step.text.strip() or not step.calls:
        parts.append(row("model", step.text.strip() or "(empty reply)", BLUE))
    if step.note:
        parts.append(row("note", step.note, GREY))
    for call in step.calls:
        parts.append(row("call", str(call), BLUE, code=True))
        parts.append(row("failed", call.result, RED) if call.failed else row("result", call.result, AMBER))
    if step.feedback:
        parts.append(row("loop", step.feedback, GREY))
    return "".join(parts)


def ending_html(run: Run) -> str:
    outcome = row("no answer", run.reason, RED) if run.answer is None else row("answer", run.answer, GREEN)
    return band(f"Stop: {run.stop}", run.summary) + outcome
