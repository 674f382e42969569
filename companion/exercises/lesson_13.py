"""Lesson 13: measure, read, fix, and measure again."""

from collections import Counter

from openai import OpenAI

from companion import Run, run_tool_agent, scripted, tool_call
from companion.evaluation import Task, evaluate
from companion.exercises.attempt import Attempt
from companion.exercises.exercise import exercise
from companion.exercises.history import all_text
from companion.exercises.stage import Stage
from companion.exercises.values import written
from companion.models.scripted import Line
from companion.wire import Json
from companion.world import get_weather


def what_changed(before: dict[str, bool], after: dict[str, bool]) -> tuple[list[str], list[str]]:
    fixed = [question for question in before if after[question] and not before[question]]
    broken = [question for question in before if before[question] and not after[question]]
    return fixed, broken


@exercise(
    "13.1",
    "See what a change broke",
    what_changed,
    "Loop over `before`, and look each question up in `after`. A question that did the same twice goes in no list.",
    "It was fixed if `after[question] and not before[question]`. It was broken if it is the other way round.",
)
def _what_changed(attempt: Attempt) -> None:
    for before, after, advice in [
        ({"sum": False, "city": True}, {"sum": True, "city": True}, "A task is fixed if it failed, and now passes."),
        ({"sum": True, "city": False}, {"sum": False, "city": False}, "A task is broken if it passed, and now fails."),
        ({"sum": True, "city": False}, {"city": True, "sum": False}, "Match the tasks by question, not by position."),
        (
            {"year": False, "sum": True, "city": False, "day": True},
            {"day": False, "city": True, "sum": False, "year": True},
            "List every task that changed, in the order of `before`.",
        ),
        ({}, {}, "With no tasks, both lists are empty."),
    ]:
        fixed, broken = what_changed(before, after)
        swapped = (broken, fixed), "The lists are swapped. The fixed tasks come first."
        attempt.expect((before, after), (fixed, broken), advice, swapped)


def first_suspect(run: Run) -> str:
    if any(call.failed for call in run.calls):
        return "a call failed"
    if run.stop != "answered":
        return "never finished"
    if not run.calls:
        return "used no tool"
    return "read the trace"


@exercise(
    "13.2",
    "Sort failures by their symptom",
    first_suspect,
    "Write one `if` for each row of the table, in its order, and return as soon as one fits.",
    'any(call.failed for call in run.calls) looks at every call. A run finished if run.stop == "answered".',
)
def _first_suspect(attempt: Attempt) -> None:
    good, bad = tool_call("get_weather", city="Oslo"), tool_call("get_weather", city="Atlantis")
    other, cut = tool_call("get_weather", city="Lima"), {"content": "It is", "finish_reason": "length"}
    cases: list[tuple[list[Line], str, str]] = [
        (["Hot."], "used no tool", "This run answered, and run.calls is empty."),
        ([good, "Hot."], "read the trace", "Its call worked and it answered, so none of the first three rows fits."),
        ([bad, "Hot."], "a call failed", "One of run.calls has .failed set."),
        ([[good, bad, other], "Hot."], "a call failed", "Look at every call, and not only the first or the last."),
        ([good, other], "never finished", "This run stopped with max_turns."),
        ([good, cut], "never finished", 'Every stop but "answered" counts. This one is cut_off.'),
        ([cut], "never finished", "Two rows fit this run. Return the one that comes first in the table."),
        ([bad, cut], "a call failed", "Two rows fit this run. Return the one that comes first in the table."),
    ]
    for script, suspect, advice in cases:
        client, model = scripted(script)
        run = run_tool_agent("Is Oslo hot?", [get_weather], client=client, model=model, max_turns=2, show=False)
        calls = ", ".join(f"{call} {'failed' if call.failed else 'worked'}" for call in run.calls)
        scene = {"Input": "first_suspect(run)", "Run": f"stop: {run.stop}; calls: {calls or 'none'}"}
        attempt.compare(attempt.call(run, scene=scene), suspect, advice)


def tune_then_test(
    client: OpenAI, model: str, prompts: list[str], tuning: list[Task], test: list[Task]
) -> tuple[str, int]:
    def passed(prompt: str, tasks: list[Task]) -> int:
        def agent(question: str) -> Run:
            return run_tool_agent(question, [get_weather], client=client, model=model, system_prompt=prompt, show=False)

        return evaluate(agent, tasks).passed

    best = max(prompts, key=lambda prompt: passed(prompt, tuning))
    return best, passed(best, test)


@exercise(
    "13.3",
    "Tune, and then test",
    tune_then_test,
    "The starter chooses its prompt on the test. Choose on `tuning`, and only then touch `test`.",
    "Call passed(prompt, tuning) once for each prompt, and remember the best. Use > so that a tie keeps the earlier.",
    "After that loop, return best, passed(best, test).",
    starter="""\
def passed(prompt, tasks):
    def agent(question):
        return run_tool_agent(
            question, [get_weather], client=client, model=model, system_prompt=prompt, show=False
        )

    return evaluate(agent, tasks).passed

scores = [passed(prompt, test) for prompt in prompts]
return prompts[scores.index(max(scores))], max(scores)""",
)
def _tune_then_test(attempt: Attempt) -> None:
    tuning = [Task("What is 6 x 7?", 42), Task("What is 5 x 9?", 45)]
    test = [Task("What is 8 x 8?", 64), Task("What is 9 x 9?", 81), Task("What is 7 x 7?", 49)]
    tie = "Two prompts tie on the tuning tasks. Keep the earlier one."
    for skills, best, advice in [
        ({"Be brief.": (1, 3), "Be exact.": (2, 1), "Be kind.": (0, 2)}, "Be exact.", "Choose by the tuning tasks."),
        ({"Be calm.": (0, 0), "Be bold.": (1, 2), "Be wise.": (1, 3)}, "Be bold.", tie),
        ({"Be quick.": (0, 1), "Be slow.": (0, 0)}, "Be quick.", tie),
        ({"Be firm.": (1, 1), "Be fair.": (2, 3)}, "Be fair.", "Try every prompt, and choose by the tuning tasks."),
    ]:
        known = {prompt: tuning[:tuned] + test[:tested] for prompt, (tuned, tested) in skills.items()}

        def reply(messages: list[Json], known: dict[str, list[Task]] = known) -> str:
            """It gets more sums right with some prompts than with others."""
            prompt, task = _asked(messages, list(known), tuning + test)
            return str(task.expected) if task and task in known.get(prompt, []) else "No idea."

        stage = Stage(attempt, reply, conversation=False)
        got = stage.call(list(skills), list(tuning), list(test))
        sent = [_asked(stage.messages(call + 1), list(skills), tuning + test) for call in range(len(stage.requests))]
        for tasks, name, prompts, rule in [
            (tuning, "tuning", list(skills), "Give each prompt, as system_prompt, one run at each tuning task."),
            (test, "test", [best], f"Only the winner may see the test, and only once. {advice}"),
        ]:
            runs = Counter(prompt for prompt, task in sent if task in tasks)
            wanted = dict.fromkeys(prompts, len(tasks))
            attempt.require(runs == wanted, f"runs on {name} tasks: {written(wanted)}", written(dict(runs)), rule)
        flattering = (best, skills[best][0]), "That is its tuning score. Report how many test tasks it passed."
        attempt.compare(got, (best, skills[best][1]), "Return the prompt, and the test tasks it passed.", flattering)


def _asked(messages: list[Json], prompts: list[str], tasks: list[Task]) -> tuple[str, Task | None]:
    text = all_text(messages)
    prompt = next((prompt for prompt in prompts if prompt in text), "another prompt")
    return prompt, next((task for task in tasks if task.question in text), None)
