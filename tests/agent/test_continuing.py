"""history=, context=, answer_type= and on_step=, on every agent."""

import copy
import datetime
import json
from dataclasses import dataclass
from typing import Literal

import pytest
from pydantic import BaseModel, field_validator

from companion import GiveUp, SetupError, run_agent, run_react_agent, run_structured_agent, run_tool_agent, tool_call
from tests.support.clients import ask, script
from tests.support.rules import history
from tests.support.server import KEY, call, calls, says


def add(a: int, b: int):
    return a + b


def finish(answer):
    return json.dumps({"thought": "", "action": "finish", "answer": answer})


AGENTS = {
    "marker": (run_agent, "FINAL_ANSWER: {}".format),
    "structured": (run_structured_agent, finish),
    "react": (lambda task, **options: run_react_agent(task, [add], **options), "Answer: {}".format),
    "tools": (lambda task, **options: run_tool_agent(task, [add], **options), str),
}
every_agent = pytest.mark.parametrize(("agent", "answers"), AGENTS.values(), ids=AGENTS)


@every_agent
@pytest.mark.parametrize("given", [lambda run: run, lambda run: run.messages], ids=["a run", "its messages"])
def test_a_follow_up_sends_the_earlier_run_and_leaves_it_unchanged(agent, answers, given):
    to = script(answers("5"), answers("10"))
    first = agent("2 + 3?", **to)
    before = copy.deepcopy(first)
    for _ in range(2):
        second = agent("Double it.", **to, history=given(first))
        assert second.steps[0].request == [*first.messages, {"role": "user", "content": "Double it."}]
        assert (second.answer, len(second.steps), second.task) == ("10", 1, "Double it.")
    assert first == before


def test_a_fresh_script_starts_at_its_first_line_whatever_the_history():
    first = run_agent("Go.", **script("Hm.", "FINAL_ANSWER: 1"))
    second = run_agent("More.", **script("Well.", "FINAL_ANSWER: 2"), history=first)
    assert [step.text for step in second.steps] == ["Well.", "FINAL_ANSWER: 2"]


def test_a_follow_up_keeps_the_callers_prompt_until_it_is_given_another():
    first = run_agent("Go.", **script("FINAL_ANSWER: 1"), system_prompt="Be a pirate.")
    assert run_agent("More.", **script("FINAL_ANSWER: 2"), history=first).messages[0]["content"] == "Be a pirate."
    changed = run_agent("More.", **script("FINAL_ANSWER: 2"), history=first, system_prompt="Be plain.")
    assert [m["content"] for m in changed.messages if m["role"] == "system"] == ["Be plain."]


def test_a_chat_of_ones_own_keeps_its_orders_and_gains_the_protocols():
    chat = [{"role": "system", "content": "Be a pirate."}, {"role": "user", "content": "Hi."}]
    chat.append(ask(script("Arr."), chat).choices[0].message)
    run = run_agent("Go.", **script("FINAL_ANSWER: 1"), history=chat)
    assert all(part in run.messages[0]["content"] for part in ["Be a pirate.", "FINAL_ANSWER"])
    assert (run.messages[2], len(chat)) == ({"role": "assistant", "content": "Arr."}, 3)


def test_a_run_that_stopped_inside_a_tool_call_goes_on(live):
    def stop(_):
        raise KeyboardInterrupt

    server, to = live([calls(call("add", {"a": 1, "b": 2}), call("add", {"a": 3, "b": 4}, "c2"))] * 2 + [says("Done.")])
    first = run_tool_agent("Go.", [add], **to, approve=stop)
    second = run_tool_agent("Go on.", [add], **to, history=first)
    assert (first.stop, second.answer, server.complaints) == ("interrupted", "Done.", [])
    assert all("not run" in made.result for made in first.calls)


ASKS = {"role": "assistant", "content": None, "tool_calls": [call("add")]}


@pytest.mark.parametrize(
    "bad", ["hello", ["hello"], [{"content": "x"}], [ASKS], [{"role": "tool", "tool_call_id": "c1"}]]
)
def test_a_bad_history_is_refused_before_any_call(bad):
    asked = []
    with pytest.raises(SetupError, match="history"):
        run_agent("Go.", **script(asked.append), history=bad)
    assert asked == []


def test_context_shapes_each_request_and_never_the_record(live):
    def spoil(messages):
        messages[1]["content"] = f"Shorter. {KEY}"
        del messages[2:-2]
        return messages

    server, to = live([says("One."), says("Two."), says("Three."), says("FINAL_ANSWER: 4")])
    run = run_agent("Go.", **to, context=spoil)
    assert [step.request for step in run.steps] == [request.body["messages"] for request in server.requests]
    assert [(step.sent, len(step.request)) for step in run.steps] == [(2, 2), (4, 4), (6, 4), (8, 4)]
    assert (run.messages[1]["content"], len(run.messages)) == ("Go.", 9)
    assert run.inserted == [{"role": "user", "content": "Shorter. [key hidden]"}]


def test_a_script_and_call_ids_survive_a_history_that_is_trimmed_to_nothing():
    lines = [tool_call("add", a=n, b=0) for n in (1, 1, 2)]
    run = run_tool_agent("Go.", [add], **script(*lines, "Done."), context=lambda messages: messages[:2])
    assert ([made.result for made in run.calls], run.answer) == (["1", "1", "2"], "Done.")
    assert list(history(run.messages)) == []


def test_a_script_follows_a_loop_of_ones_own_that_trims():
    to, messages = script("A", "B", "C", "D"), [{"role": "user", "content": "Go."}]
    for _ in range(4):
        messages += [{"role": "assistant", "content": ask(to, messages[-3:]).choices[0].message.content}, messages[0]]
    assert [message["content"] for message in messages[1::2]] == list("ABCD")


@pytest.mark.parametrize("context", [lambda m: m[-1:], lambda m: m[:3]], ids=["no call", "no result"])
def test_a_context_that_parts_a_result_from_its_call_is_refused_before_the_request(live, context):
    server, to = live([calls(call("add", {"a": 1, "b": 2}))])
    with pytest.raises(SetupError, match="result apart from its call") as error:
        run_tool_agent("Go.", [add], **to, context=context)
    assert (len(server.requests), error.value.run.calls[0].result) == (1, "3")


@pytest.mark.parametrize("returned", [None, [], "text", [1]])
def test_a_context_that_returns_no_messages_is_explained(returned):
    with pytest.raises(SetupError, match="our context"):
        run_agent("Go.", **script("Hm."), context=lambda _: returned)


@dataclass
class Trip:
    city: str
    day: datetime.date


@every_agent
def test_a_bad_typed_answer_goes_back_to_the_model(agent, answers):
    good = '```json\n{"city": "Oslo", "day": "2027-03-14"}\n```'
    run = agent("Go.", **script(answers('{"city": "Oslo"}'), answers(good)), answer_type=Trip)
    assert (run.value, run.answer) == (Trip("Oslo", datetime.date(2027, 3, 14)), good)
    assert "day is missing" in run.steps[0].feedback
    assert '"city"' in run.messages[0]["content"]


@pytest.mark.parametrize(
    ("kind", "said", "value"),
    [
        (int, "42", 42),
        (bool, "false", False),
        (str, "3.10", "3.10"),
        (int | None, "null", None),
        (Literal["yes", "no"], "no", "no"),
        (datetime.date, "2027-03-14", datetime.date(2027, 3, 14)),
        (list[int], "```json\n[1, 2]\n```", [1, 2]),
    ],
)
def test_any_type_that_pydantic_checks(kind, said, value):
    run = run_agent("Go.", **script(f"FINAL_ANSWER: {said}"), answer_type=kind)
    assert (run.stop, run.value) == ("answered", value)


def test_a_validators_own_words_reach_the_model_and_no_value_passes():
    class Even(BaseModel):
        n: int

        @field_validator("n")
        @classmethod
        def is_even(cls, n):
            raise ValueError("it must be even")

    run = run_agent("Go.", **script('FINAL_ANSWER: {"n": 1}'), answer_type=Even)
    assert (run.stop, run.value) == ("stuck", None)
    assert "n: it must be even" in run.steps[0].feedback


@pytest.mark.parametrize("kind", ["Trip", Exception, 5])
def test_a_type_that_cannot_be_checked_is_refused(kind):
    with pytest.raises(SetupError, match="answer_type"):
        run_agent("Go.", **script("FINAL_ANSWER: 1"), answer_type=kind)


def test_on_step_gets_each_step_when_it_is_finished():
    seen = []
    run_tool_agent(
        "Go.",
        [add],
        **script(tool_call("add", a=1, b=2), "3"),
        on_step=lambda step: seen.append((step.turn, [made.result for made in step.calls], len(step.request))),
    )
    assert seen == [(1, ["3"], 2), (2, [], 4)]


@pytest.mark.parametrize(("error", "stop"), [(KeyError("x"), "error"), (GiveUp("Enough."), "gave_up")])
@pytest.mark.parametrize("option", ["on_step", "context"])
def test_a_fault_in_the_callers_function_keeps_the_steps(option, error, stop):
    def faulty(given):
        if option == "on_step" or len(given) > 2:
            raise error
        return given

    run = run_agent("Go.", **script("Hm."), **{option: faulty})
    assert (run.stop, len(run.steps)) == (stop, 1)


@pytest.mark.parametrize(
    ("kind", "said"),
    [
        (datetime.datetime, "20270315"),
        (datetime.time, "1430"),
        (int, "true"),
        (Trip, '{"city": "a", "day": "2027-03-14", "dya": 1}'),
    ],
)
def test_a_value_that_would_be_misread_goes_back(kind, said):
    assert run_agent("Go.", **script(f"FINAL_ANSWER: {said}"), answer_type=kind).stop == "stuck"


def test_another_agents_messages_do_not_bring_its_instructions():
    first = run_react_agent("Go.", [add], **script("Answer: 1"), answer_type=int)
    second = run_agent("More.", **script("FINAL_ANSWER: 2"), history=first.messages)
    assert second.messages[0] == run_agent("Go.", **script("FINAL_ANSWER: 2")).messages[0]


def test_the_key_is_hidden_in_a_message_object_that_context_adds(live):
    added = ask(script(f"It is {KEY}.")).choices[0].message
    server, to = live([says("FINAL_ANSWER: 1")])
    run = run_agent("Go.", **to, context=lambda messages: [messages[0], added, *messages[1:]])
    assert run.inserted == [{"role": "assistant", "content": "It is [key hidden]."}]
    assert KEY.encode() not in server.requests[0].raw
