"""Lesson 17: long tasks, and helpers."""

from typing import Any

from openai import OpenAI

from companion import Run, run_tool_agent
from companion.exercises.attempt import Attempt
from companion.exercises.exercise import exercise
from companion.exercises.history import all_text
from companion.exercises.stage import Stage, costing
from companion.exercises.values import written
from companion.models.scripted import Line, tool_call
from companion.wire import Json, objects_in

_CUT_OFF = {"content": "I was about to", "finish_reason": "length"}


def count_bells() -> str:
    """Count the bells in stock."""
    return "Bells: 4417."


def _offered(request: Json) -> list[str]:
    return [tool["function"]["name"] for tool in objects_in(request.get("tools"))]


def revise(plan: dict[str, bool], old: str, new: str) -> dict[str, bool]:
    revised = {}
    for job, done in plan.items():
        if job == old and not done:
            revised[new] = False
        else:
            revised[job] = done
    return revised


@exercise(
    "17.1",
    "Revise a plan",
    revise,
    "A dict keeps the order in which you fill it. Go through the old plan, and fill a new one.",
    "For each job and done in plan.items(): if it is the old job and is not done, add the new job in its place.",
)
def _revise(attempt: Attempt) -> None:
    plan = {"refund 1001": True, "order halogen lights": False, "tell Chloe": False}
    wanted = {"refund 1001": True, "order LED lights": False, "tell Chloe": False}
    arguments = (plan, "order halogen lights", "order LED lights")
    attempt.expect(
        arguments, wanted, "Put the new job, not done, in place of the old one. Keep the others as they are."
    )
    order = list(attempt.call(dict(plan), *arguments[1:]))
    attempt.require(
        order == list(wanted), written(list(wanted)), written(order), "The new job takes the old one's place."
    )
    attempt.expect((plan, "refund 1001", "refund 1002"), plan, "A job that is done has happened, so it stays.")
    attempt.expect((plan, "sweep", "mop"), plan, "The old job is not in this plan, so nothing changes.")


def report_on(client: OpenAI, model: str, jobs: list[str], tools: list[Any]) -> list[str]:
    reports = []
    for job in jobs:
        run = run_tool_agent(job, tools, client=client, model=model)
        reports.append(run.answer or f"Not done: {run.stop}")
    return reports


@exercise(
    "17.2",
    "One job at a time",
    report_on,
    "Move the call into a loop over the jobs, and give it one job as its task.",
    'run.answer is None when a run fails. Then the report is f"Not done: {run.stop}".',
    starter="""\
run = run_tool_agent(" ".join(jobs), tools, client=client, model=model)
return [run.answer]""",
)
def _report_on(attempt: Attempt) -> None:
    jobs = ["Count the bells.", "Write to Chloe.", "Sweep the floor."]
    stage = Stage(attempt, [tool_call("count_bells"), "Plenty.", "Sent.", "Swept."], conversation=False)
    stage.expect((jobs, [count_bells]), ["Plenty.", "Sent.", "Swept."], 4, "Return each job's answer, in order.")
    attempt.require("4417" in stage.last_said(2), "the tool runs", stage.last_said(2), "Give each agent the tools.")
    for call, job in [(1, jobs[0]), (3, jobs[1]), (4, jobs[2])]:
        seen = [one for one in jobs if one in all_text(stage.messages(call))]
        attempt.require(seen == [job], f"call {call} sees only {job!r}", written(seen), "Start each job afresh, alone.")
    stage = Stage(attempt, [_CUT_OFF, "Sent."], conversation=False)
    advice = "A run that fails has no answer. Report its stop reason, run.stop, and go on to the next job."
    stage.expect((jobs[:2], []), ["Not done: cut_off", "Sent."], 2, advice)


def lead_a_team(client: OpenAI, model: str, task: str, tools: list[Any], token_budget: int) -> Run:
    def ask_helper(job: str) -> str:
        """Have a helper do one job."""
        run = run_tool_agent(job, tools, client=client, model=model)
        return run.answer or f"Not done: {run.reason}"

    return run_tool_agent(task, [ask_helper], client=client, model=model, token_budget=token_budget)


@exercise(
    "17.3",
    "Hire a helper",
    lead_a_team,
    "Define ask_helper inside lead_a_team, so that it can see client, model and tools. It runs an agent of its own.",
    "The lead's only tool is ask_helper. The budget goes on the lead, and the helpers spend from it.",
    'ask_helper ends with: return run.answer or f"Not done: {run.reason}"',
    starter="return run_tool_agent(task, tools, client=client, model=model)",
)
def _lead_a_team(attempt: Attempt) -> None:
    task, delegate = "Get ready to open.", tool_call("ask_helper", job="Count the bells.")

    def run(script: list[Line], budget: int) -> tuple[Run, Stage]:
        stage = Stage(attempt, script, conversation=False)
        got = stage.call(task, [count_bells], budget)
        attempt.require_result(got, "a Run")
        attempt.require(isinstance(got, Run), "a Run", written(got), "Return the lead's whole run.")
        attempt.require(task in all_text(stage.messages(1)), "the lead gets the task", "it did not", "Pass task on.")
        offered = _offered(stage.requests[0])
        attempt.require(offered == ["ask_helper"], "['ask_helper']", written(offered), "Give the lead only ask_helper.")
        for call in got.calls[:1]:
            advice = "ask_helper takes one argument, called job, and runs an agent on it."
            attempt.require(call.runs and not call.failed, "ask_helper runs an agent", call.result, advice)
        return got, stage

    got, stage = run([delegate, tool_call("count_bells"), "Plenty.", "Ready."], 100_000)
    seen = all_text(stage.messages(2))
    fresh = "Count the bells." in seen and task not in seen
    attempt.require(fresh, "the helper sees only its job", written(seen), "Give the helper the job, and nothing else.")
    attempt.require("4417" in stage.last_said(3), "the tool runs", stage.last_said(3), "Give the helper the tools.")
    report = stage.last_said(4)
    attempt.require(report == "Plenty.", "'Plenty.'", written(report), "Return only the helper's answer to the lead.")

    got, stage = run([delegate, _CUT_OFF, "Not ready."], 100_000)
    reason, report = got.calls[0].runs[0].reason, stage.last_said(3)
    attempt.require(
        reason in report, f"a report with {reason!r}", written(report), "Tell the lead why its helper failed."
    )

    got, stage = run([costing(100, tool_calls=[delegate]), costing(300, tool_calls=[tool_call("count_bells")])], 350)
    advice = "Pass token_budget to the lead. Its helpers then spend from it."
    attempt.require(got.stop == "budget", "the stop reason 'budget'", repr(got.stop), advice)
    stage.require_calls(2, advice)
