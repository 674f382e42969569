"""Lesson 14: what goes in the window."""

from typing import Any

from openai import OpenAI

from companion import Run, run_tool_agent
from companion.exercises.attempt import Attempt
from companion.exercises.exercise import exercise
from companion.exercises.history import all_text
from companion.exercises.stage import Stage
from companion.exercises.values import written
from companion.models.scripted import tool_call
from companion.wire import Json

_SYSTEM = {"role": "system", "content": "Be brief."}


def _task(number: int, result: str = "") -> list[Json]:
    """The messages of one finished task, which uses a tool if it has a `result`."""
    call = {"role": "assistant", "content": None, "tool_calls": [tool_call("look") | {"id": f"c{number}"}]}
    looking: list[Json] = [call, {"role": "tool", "tool_call_id": f"c{number}", "content": result}] if result else []
    return [{"role": "user", "content": f"Task {number}"}, *looking, {"role": "assistant", "content": "Done."}]


def keep_tasks(messages: list[Json], n: int) -> list[Json]:
    starts = [at for at, message in enumerate(messages) if message["role"] == "user"]
    return messages[:1] + messages[starts[-n:][0] :]


@exercise(
    "14.1",
    "Cut between tasks",
    keep_tasks,
    "Start from the lesson's last_two_tasks. Which part of it says two?",
    "starts[-n:] is the last n starts, or all of them if there are fewer. Cut at the first of those.",
)
def _keep_tasks(attempt: Attempt) -> None:
    one, two, three = _task(1, "Red."), _task(2), _task(3, "Blue.")
    chat = [_SYSTEM, *one, *two, *three]
    advice = "Keep the system message, and everything from the nth user message from the end."
    for n, kept in [(1, three), (2, two + three), (3, one + two + three)]:
        attempt.expect(
            (chat, n), [_SYSTEM, *kept], advice, (kept, "The tasks are right. Put the system message first.")
        )
    attempt.crash_advice = {IndexError: "A short history has fewer than n tasks. Then keep them all."}
    attempt.expect(([_SYSTEM, *one, *two], 5), [_SYSTEM, *one, *two], "With fewer than n tasks, keep them all.")
    unfinished = three[:3]
    attempt.expect(([_SYSTEM, *two, *unfinished], 1), [_SYSTEM, *unfinished], "A task in progress counts as a task.")


def hide_old_results(messages: list[Json]) -> list[Json]:
    current = max(at for at, message in enumerate(messages) if message["role"] == "user")
    shaped = []
    for at, message in enumerate(messages):
        if message["role"] == "tool" and at < current:
            message = message | {"content": "(hidden)"}
        shaped.append(message)
    return shaped


@exercise(
    "14.2",
    "Hide old results",
    hide_old_results,
    "First find the position of the last user message. A tool message before it is old.",
    'message | {"content": "(hidden)"} makes a new dict with one field changed, and keeps the tool_call_id.',
)
def _hide_old_results(attempt: Attempt) -> None:
    old = "Replace only the content of each tool message before the last user message. Keep every message."
    for tasks in ([(1, "Red."), (2, "")], [(1, "Red."), (2, "Green."), (3, "Blue.")]):
        chat = [_SYSTEM, *(message for task in tasks for message in _task(*task))]
        hidden = [_SYSTEM, *(m for number, result in tasks[:-1] for m in _task(number, result and "(hidden)"))]
        too_many = [*hidden, *_task(tasks[-1][0], "(hidden)")]
        current = "The model has not used the current task's results yet. Leave those as they are."
        attempt.expect((chat,), [*hidden, *_task(*tasks[-1])], old, (too_many, current))
    alone = [_SYSTEM, *_task(1, "Red.")[:3]]
    attempt.expect((alone,), alone, "With only one task, nothing is old.")


def with_notes(client: OpenAI, model: str, task: str, notes: list[str]) -> Run:
    def remember(note: str) -> str:
        """Save a note for another day."""
        if note not in notes:
            notes.append(note)
        return "Saved."

    prompt = "You are the assistant at Juniper Cycles. Your notes:\n" + "\n".join(notes)
    return run_tool_agent(task, [remember], client=client, model=model, system_prompt=prompt)


@exercise(
    "14.3",
    "Give the assistant a notebook",
    with_notes,
    "There are two halves: a tool that adds to notes, and a prompt that shows what is in notes.",
    "Define remember inside with_notes, where it can see the list. Give it a type hint and a docstring.",
    'Add "\\n".join(notes) to the prompt, and put remember in the list of tools.',
    starter="""\
prompt = "You are the assistant at Juniper Cycles."
return run_tool_agent(task, [], client=client, model=model, system_prompt=prompt)""",
)
def _with_notes(attempt: Attempt) -> None:
    def run(task: str, notes: list[str], *to_save: str) -> Any:
        stage = Stage(attempt, [*(tool_call("remember", note=note) for note in to_save), f"Done: {task}"], task)
        got = stage.call(task, notes)
        attempt.require_result(got, "a Run")
        attempt.require(isinstance(got, Run), "a Run", written(got), "Return the whole run that run_tool_agent gives.")
        for call in got.calls:
            advice = "Offer a tool called remember, whose one argument is called note."
            attempt.require(not call.failed, "remember runs", call.result, advice)
        return stage.messages(1)

    notes = ["The code is 4821."]
    run("Remember that we close at five.", notes, "We close at five.", "The code is 4821.")
    wanted = ["The code is 4821.", "We close at five."]
    twice = "A note that is in the list already must not be added again."
    advice = twice if len(notes) > len(wanted) else "Append each new note to the list that you were given."
    attempt.require(notes == wanted, f"notes is now {written(wanted)}", written(notes), advice)
    system = all_text(run("When do we close?", notes)[:1])
    advice = "A note counts only once it is in the window. Put every note in the system prompt."
    attempt.require(all(note in system for note in wanted), "both notes in the system prompt", written(system), advice)
    system = all_text(run("Who are you?", [])[:1])
    advice = "Use only the notes that you are given in this call."
    attempt.require("4821" not in system, "no notes, since the list is empty", written(system), advice)
