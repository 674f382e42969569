"""Each provider's profile, against a server on loopback that enforces that provider's documented rules."""

import json

import openai
import pytest

from companion import connect, run_agent, run_structured_agent, run_tool_agent, sample, tool_schema
from companion.models.connect import resolve
from companion.models.providers import PROVIDERS
from companion.models.recordings import SHIPPED, Recordings
from tests.support import rules
from tests.support.clients import ask, streamed_text
from tests.support.server import KEY, call, calls, says

WITH_RULES = [name for name in PROVIDERS if name != "local"]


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


@pytest.mark.parametrize("name", WITH_RULES)
def test_every_request_of_the_course_is_accepted(provider, name):
    server, to = provider(name, [says("Hi.")], max_spend=1000)
    recordings, refused = Recordings(SHIPPED), {}
    files = [file for file, _ in recordings.readable()]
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


@pytest.mark.parametrize(("name", "model"), [*((name, None) for name in WITH_RULES), ("openai", "gpt-4.1")])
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


@pytest.mark.parametrize(
    ("name", "model", "more", "note"),
    [
        ("openai", None, {}, None),
        ("openai", None, {"reasoning_effort": "low"}, "does not take temperature"),
        ("openai", "gpt-6.2-sol", {}, "does not take temperature"),
        ("openai", "gpt-7-sol", {}, "does not take temperature"),
        ("gemini", None, {}, "ignores temperature"),
        ("gemini", "gemini-2.5-flash", {}, None),
        ("ollama", None, {}, None),
    ],
)
def test_temperature_works_or_is_noted_once(provider, capsys, name, model, more, note):
    server, to = provider(name, [says("Hi.")], model=model)
    for _ in range(2):
        ask(to, temperature=0, **more)
    printed = capsys.readouterr().out
    if note:
        assert printed.count(note) == 1
    else:
        assert (server.requests[-1].body["temperature"], "Note" in printed) == (0, False)


@pytest.mark.parametrize(("rule", "refusals", "noted"), [(rules.lm_studio, 1, False), (rules.no_formats, 2, True)])
def test_a_server_with_no_json_mode_is_refused_only_at_first(serve, capsys, rule, refusals, noted):
    server = serve([says(step := '{"thought": "", "action": "finish", "answer": "42"}')], rules=rule)
    client, model = connect(base_url=server.url)
    to = {"client": client, "model": model}
    assert ask(to, "In JSON.", response_format={"type": "json_object"}).choices[0].message.content == step
    assert run_structured_agent("Go.", **to).answer == "42"
    assert (len(server.complaints), "no JSON mode" in capsys.readouterr().out) == (refusals, noted)


def test_a_server_that_refuses_stream_options_and_sends_parts(serve):
    parts = [{"type": "thinking", "thinking": []}, {"type": "text", "text": "FINAL_ANSWER: 42"}]
    server = serve([says(parts, chunks=[{"content": parts}])], rules=rules.mistral)
    client, model = connect(base_url=server.url)
    to = {"client": client, "model": model}
    assert run_agent("Go.", **to, stream=True).answer == "42"
    assert streamed_text(ask(to, stream=True, stream_options={"include_usage": True})) == "FINAL_ANSWER: 42"
    assert ask(to, max_completion_tokens=9).choices[0].message.content == "FINAL_ANSWER: 42"
    assert (len(server.complaints), server.requests[-1].body["max_tokens"]) == (2, 9)


@pytest.mark.parametrize(
    ("more", "said"),
    [
        ({"temperature": 1.5}, "temperature: range is 0 to 1"),
        ({"response_format": {"type": "json_object"}}, "messages must contain the word json to use response_format"),
        (RAW_CALLS[-1] | {"response_format": {"type": "json_schema", "json_schema": {}}}, "response_format is unknown"),
    ],
)
def test_what_the_caller_must_mend_is_not_mended_for_them(serve, more, said):
    server = serve([says("Hi.")], rules=lambda body: [said])
    with pytest.raises(openai.BadRequestError, match=said):
        ask({"client": connect(base_url=server.url)[0], "model": "test"}, **more)
    assert len(server.requests) == 1


def test_a_profile_is_kept_at_another_address(serve, monkeypatch):
    server = serve([says("Hi.")], rules=rules.ollama)
    monkeypatch.setenv("COMPANION_PROVIDER", "ollama")
    monkeypatch.setenv("COMPANION_BASE_URL", server.url)
    client, model = connect()
    ask({"client": client, "model": model}, max_completion_tokens=9)
    assert server.requests[0].body["max_tokens"] == 9
    assert resolve("http://classroom.invalid:11434/v1")[0].renames == PROVIDERS["ollama"].renames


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
@pytest.mark.parametrize("name", WITH_RULES)
def test_the_tool_agent_works_with_each_provider(provider, name, stream):
    _, to = provider(name, gemini_shaped())
    assert run_tool_agent("Add.", [add, now], **to, stream=stream).answer == "It is 5."


@pytest.mark.parametrize("message", [{}, {"message": None}, {"message": {"role": "assistant"}}])
def test_a_limit_spent_on_thinking_leaves_empty_text(provider, message):
    _, to = provider("gemini", [{"status": 200, "body": {"choices": [{"finish_reason": "length"} | message]}}])
    response = ask(to, max_completion_tokens=20)
    assert (response.choices[0].message.content, response.usage.total_tokens > 0) == ("", True)
