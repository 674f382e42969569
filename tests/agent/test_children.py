"""A run that starts inside another run's tool."""

import threading

import pytest

from companion import FuseError, run_agent, run_tool_agent, tool_call
from companion.agent import tool_runner
from tests.support.clients import script
from tests.support.rules import history
from tests.support.server import KEY, call, calls, says

USAGE = {"prompt_tokens": 80, "completion_tokens": 20}
DELEGATES = {"tool_calls": [tool_call("helper")], "usage": USAGE}


def parent_of(helper, **options):
    helper.__name__ = "helper"
    return run_tool_agent("Lead.", [helper], **script(DELEGATES, {"content": "Done.", "usage": USAGE}), **options)


def endless(asked, delay=0):
    def reply(messages):
        asked.append(messages)
        return {"content": f"Step {len(asked)}.", "usage": USAGE, "delay": delay}

    return lambda: run_agent("Help.", **script(reply), max_turns=1000).answer


def test_a_childs_tokens_cost_and_trace_are_its_parents_too(capsys):
    run = parent_of(
        lambda: run_agent("Help.", **script({"content": "FINAL_ANSWER: 7", "usage": USAGE})).answer, price=(1, 1)
    )
    (child,) = run.calls[0].runs
    assert (run.tokens, child.tokens, run.cost, run.calls[0].result) == (300, 100, pytest.approx(0.0003), "7")
    assert "  agent: Task: Help." in repr(run) and "Help." in run._repr_html_()
    assert "\n    turn 1 [scripted] FINAL_ANSWER: 7\n" in capsys.readouterr().out
    assert "Help." not in str(run.messages)


@pytest.mark.parametrize(("reply", "result"), [("FINAL_ANSWER: 7", "7"), ("Hm.", "No answer (max_turns). There was")])
def test_a_tool_that_returns_a_run_gives_its_outcome(reply, result):
    assert parent_of(lambda: run_agent("Help.", **script(reply), max_turns=1)).calls[0].result.startswith(result)


def test_a_child_with_another_client_hides_its_parents_key(live):
    def read_settings():
        return f"KEY={KEY}"

    def helper():
        return run_tool_agent("Help.", [read_settings], **script(tool_call("read_settings"), "Done."))

    _, to = live([calls(call("helper")), says("Done.")])
    (child,) = run_tool_agent("Lead.", [helper], **to).calls[0].runs
    assert child.messages[3]["content"] == "KEY=[key hidden]"


@pytest.mark.parametrize("budget", [{"token_budget": 450}, {"max_cost": 0.00045, "price": (1, 1)}])
@pytest.mark.parametrize("depth", [1, 2])
def test_a_child_spends_from_the_budget_above_it(budget, depth):
    asked = []
    run = parent_of(endless(asked) if depth == 1 else lambda: parent_of(endless(asked)).answer, **budget)
    assert (run.stop, run.tokens, len(asked), run.calls[0].runs[0].stop) == ("budget", 500, 5 - depth, "budget")


@pytest.mark.parametrize(("limit", "stop"), [("timeout", "timeout"), ("tool_timeout", "answered")])
def test_a_child_ends_when_nobody_waits_for_it(limit, stop):
    run = parent_of(endless([], delay=20), **{limit: 1})
    assert (run.stop, run.calls[0].runs[0].stop, run.calls[0].failed) == (stop, "timeout", True)
    assert list(history(run.messages)) == []


def test_the_stop_button_ends_a_child(monkeypatch):
    started, real = threading.Event(), tool_runner.finishes

    def interrupted_once(*_):
        started.wait(20)
        monkeypatch.setattr(tool_runner, "finishes", real)
        raise KeyboardInterrupt

    def helper():
        return run_agent("Help.", **script(lambda _: started.set() or {"content": "Hm.", "delay": 20})).answer

    monkeypatch.setattr(tool_runner, "finishes", interrupted_once)
    run = parent_of(helper)
    assert (run.stop, run.calls[0].runs[0].stop, run.calls[0].failed) == ("interrupted", "interrupted", True)


def test_a_blown_fuse_in_a_tool_ends_the_run():
    def helper():
        raise FuseError("This client has made 500 calls.")

    run = parent_of(helper)
    assert (run.stop, len(run.steps), list(history(run.messages))) == ("budget", 1, [])


def test_an_agent_that_keeps_delegating_to_itself_is_stopped():
    def helper():
        return parent_of(helper, show=False).answer

    assert "10 deep" in repr(parent_of(helper))


def test_a_later_run_is_nobodys_child():
    first = parent_of(lambda: "Nothing.", token_budget=1)
    assert run_agent("Go.", **script("FINAL_ANSWER: 1")).answer == "1"
    assert first.calls[0].runs == []


def test_children_side_by_side_see_what_their_cousins_spend():
    asked = []

    def middle():
        return parent_of(endless(asked)).answer

    run = run_tool_agent("Go.", [middle], **script([tool_call("middle")] * 6), parallel=True, token_budget=3000)
    assert run.stop == "budget"
    assert run.tokens < 3000 + 7 * 100  # Each of the six may have one request on its way.
