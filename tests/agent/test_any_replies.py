"""Whatever a model sends, a run ends within its limits, with a stop reason and a history that can be sent again."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from companion import Stop, run_agent, run_react_agent, run_structured_agent, run_tool_agent
from tests.support.rules import history
from tests.support.server import fails

junk = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["a", "text"]), inner, max_size=2),
    max_leaves=3,
)


def mostly(*usual):
    return st.sampled_from([*usual * 3, ...]).flatmap(lambda value: junk if value is ... else st.just(value))


TEXTS = [
    "",
    " ",
    "Hm.",
    "\ud800",
    "FINAL_ANSWER: 1",
    "Action: add(1, 2)",
    "Action: add(",
    "Observation: 1",
    "Answer: 1",
]
TEXTS += ["GIVE_UP:", '{"action": "continue"}', '{"action": "finish", "answer": 1}', '{"action": []}', "<think>"]
function = st.fixed_dictionaries(
    {"name": mostly("add", "add", "give_up", "a b"), "arguments": mostly('{"a": 1, "b": 0}', '{"a": 1, "b": 2}', "{")}
)
call = st.fixed_dictionaries({"id": mostly("c1", "call_1", ""), "function": function}) | junk
message = st.fixed_dictionaries({"content": mostly(*TEXTS)}, optional={"tool_calls": st.lists(call, max_size=3)})
completion = st.fixed_dictionaries(
    {"message": message, "finish_reason": mostly(*["stop"] * 6, "tool_calls", "length")}, optional={"usage": junk}
)
fault = st.sampled_from([fails(400), fails(500)]) | st.fixed_dictionaries({"status": st.just(200), "body": junk})


def add(a: int, b: int):
    return a / b


def streamable(reply):
    return reply | {"chunks": [reply["message"]]} if "message" in reply else reply


@pytest.mark.parametrize("agent", [run_agent, run_structured_agent, run_react_agent, run_tool_agent])
@settings(derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck))
@given(
    replies=st.lists(completion, min_size=1, max_size=5),
    ending=st.lists(fault, max_size=1),
    max_turns=st.sampled_from([6, 1, 3]),
    token_budget=st.sampled_from([None, 250]),
    stream=st.booleans(),
    can_give_up=st.booleans(),
)
def test_any_replies(agent, one_server, replies, ending, **options):
    server, to = one_server
    server.replies, server.requests = [streamable(reply) for reply in replies + ending], []
    tools = [[add]] if agent in (run_react_agent, run_tool_agent) else []

    run = agent("Go.", *tools, **to, **options, show=False)

    assert isinstance(run.stop, Stop) and run.stop != "interrupted" and run.reason
    assert isinstance(run.answer, str) and run.answer.strip() if run.stop == "answered" else run.answer is None
    assert len(run.steps) <= options["max_turns"]
    assert len(server.requests) <= len(run.steps) + (4 if run.stop == "error" else 0)
    assert sum(step.usage.total_tokens for step in run.steps[:-1]) < (options["token_budget"] or float("inf"))
    assert server.complaints == list(history(run.messages)) == []
    assert (repr(run) + json.dumps(run.messages, ensure_ascii=False)).encode()


@pytest.fixture
def one_server(live, waits):
    return live([], max_calls=10_000, max_tokens=10**9)
