"""Each provider's profile, against a server on loopback that enforces that provider's documented rules."""

import json

import openai
import pytest

from companion import connect, run_tool_agent, sample, tool_schema
from companion.models.providers import PROVIDERS
from companion.models.recordings import SHIPPED, Recordings
from tests.support import rules
from tests.support.clients import ask, streamed_text
from tests.support.server import KEY, call, calls, says


@pytest.fixture
def provider(serve):
    def start(name, replies, **more):
        server = serve(replies, rules=getattr(rules, name))
        client, model = connect(name, base_url=server.url, api_key=KEY, max_calls=10**6, **more)
        return server, {"client": client, "model": model}

    return start


def as_sent(message, name):
    """A recording keeps a call in short. This is the call as a lesson would send it back to that provider."""
    signed = {"extra_content": rules.SIGNATURE} if name == "gemini" else {}
    whole = [call(short["name"], short["arguments"], short["id"], **signed) for short in message.get("tool_calls", [])]
    return {"content": None} | message | {"tool_calls": whole} if whole else {"content": ""} | message


@pytest.mark.parametrize("name", PROVIDERS)
def test_every_request_of_the_course_is_accepted(provider, name):
    server, to = provider(name, [says("Hi.")], max_spend=1000)
    recordings, refused = Recordings(SHIPPED), {}
    files = sorted(recordings.names())
    for file in files:
        request = recordings.request(file)
        body = request.settings | {"model": to["model"], "messages": [as_sent(m, name) for m in request.messages]}
        headers = sample(body.pop("sample", 0))
        try:
            to["client"].post("/chat/completions", body=body, cast_to=object, options={"headers": headers})
        except openai.BadRequestError as error:
            refused[file] = str(error)
    assert refused == {}
    assert len(server.requests) == len(files) > 0
    assert all("x-companion-sample" not in request.headers for request in server.requests)


def add(a: int, b: int):
    return a + b


def now():
    return "noon"


TOOLS = [tool_schema(add), tool_schema(now)]
RAW_CALLS = [
    {"temperature": 0, "top_p": 0.5},
    {"stop": ["Observation:"]},
    {"max_tokens": 20},
    {"max_completion_tokens": 20},
    {"tools": TOOLS},
    {"response_format": {"type": "json_object"}},
    {"response_format": {"type": "json_schema", "json_schema": {"name": "step", "schema": {"type": "object"}}}},
]


@pytest.mark.parametrize(("name", "model"), [*((name, None) for name in PROVIDERS), ("openai", "gpt-4.1")])
def test_raw_calls_work_whole_and_streamed(provider, name, model):
    _, to = provider(name, [says("Hi.")], model=model)
    for more in RAW_CALLS:
        assert ask(to, "In JSON.", **more).choices[0].message.content == "Hi."
        assert streamed_text(ask(to, "In JSON.", **more, stream=True)) == "Hi."


@pytest.mark.parametrize(
    ("name", "more"),
    [("openai", {"temperature": 0}), ("openai", {"tools": TOOLS}), ("gemini", {"stop": None}), ("ollama", {"n": 2})],
)
def test_the_servers_do_refuse_a_client_with_no_profile(provider, name, more):
    server, to = provider(name, [says("Hi.")])
    with pytest.raises(openai.BadRequestError):
        ask(to | {"client": openai.OpenAI(base_url=server.url, api_key=KEY)}, **more)


def test_a_dropped_parameter_is_noted_once(provider, capsys):
    _, to = provider("openai", [says("Hi.")])
    for _ in range(2):
        ask(to, temperature=0)
    assert capsys.readouterr().out.count("does not take temperature") == 1


@pytest.mark.parametrize(
    ("model", "given", "sent"),
    [
        (None, {"max_tokens": 20}, {"max_completion_tokens": 20, "reasoning_effort": "none"}),
        (None, {"max_tokens": 20, "reasoning_effort": "low"}, {"max_completion_tokens": 20, "reasoning_effort": "low"}),
        (None, {}, {}),
        ("gpt-4.1", {"temperature": 0, "tools": TOOLS}, {"temperature": 0, "tools": TOOLS}),
        *[(model, {"tools": TOOLS}, {"tools": TOOLS}) for model in ("o3", "gpt-5", "gpt-5-mini", "gpt-6-astra")],
    ],
)
def test_reasoning_is_switched_off_only_where_that_is_needed_and_allowed(live, model, given, sent):
    server, to = live([says("Hi.")], provider="openai", model=model)
    ask(to, **given)
    assert {name: value for name, value in server.requests[0].body.items() if name not in ("model", "messages")} == sent


def gemini_shaped():
    first = call("add", {"a": 2, "b": 3}, "", extra_content=rules.SIGNATURE)
    asked = calls(first, call("now", "", ""), finish_reason="stop")
    asked["message"]["refusal"] = None
    return [asked, asked, says("It is 5.")]


def test_the_lessons_own_tool_loop_survives_gemini(provider):
    _, to = provider("gemini", gemini_shaped())
    messages = [{"role": "user", "content": "Add."}]
    while (message := ask(to, messages, tools=TOOLS).choices[0].message).tool_calls:
        messages.append(message)
        for asked in message.tool_calls:
            result = {"add": add, "now": now}[asked.function.name](**json.loads(asked.function.arguments))
            messages.append({"role": "tool", "tool_call_id": asked.id, "content": str(result)})
    assert (message.content, len(messages)) == ("It is 5.", 7)


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("name", PROVIDERS)
def test_the_tool_agent_works_with_each_provider(provider, name, stream):
    _, to = provider(name, gemini_shaped())
    assert run_tool_agent("Add.", [add, now], **to, stream=stream).answer == "It is 5."


@pytest.mark.parametrize("message", [{}, {"message": None}, {"message": {"role": "assistant"}}])
def test_a_limit_spent_on_thinking_leaves_empty_text(provider, message):
    _, to = provider("gemini", [{"status": 200, "body": {"choices": [{"finish_reason": "length"} | message]}}])
    response = ask(to, max_completion_tokens=20)
    assert (response.choices[0].message.content, response.usage.total_tokens > 0) == ("", True)
