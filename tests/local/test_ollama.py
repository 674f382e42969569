"""Against a stand-in that answers as Ollama 0.24 was seen to, with a token for each word."""

import json

import openai
import pytest

from companion.local.ollama import WholeHistory
from companion.models.transport import http, make_client


def ollama(context, loaded=True, is_ollama=True):
    seen = []

    def answer(request):
        body = json.loads(request.read() or "{}")
        seen.append((request.url.path, body))
        if request.url.path == "/v1/chat/completions":
            return http.Response(200, json={"choices": []})
        if not is_ollama:
            return http.Response(404, text="Not found")
        if request.url.path == "/api/ps":
            running = loaded or any(path == "/api/chat" for path, _ in seen)
            return http.Response(200, json={"models": [{"name": "m:latest", "context_length": context}] * running})
        tokens = sum(len(message["content"].split()) for message in body["messages"])
        if tokens > context and body["truncate"] is False:
            return http.Response(400, json={"error": "the input length exceeds the context length"})
        return http.Response(200, json={"prompt_eval_count": min(tokens, context)})

    client = make_client(WholeHistory(http.MockTransport(answer)))

    def ask(words, *earlier, model="m", **settings):
        messages = [*earlier, {"role": "user", "content": [{"type": "text", "text": "cat " * words}]}]
        client.chat.completions.create(model=model, messages=messages, **settings)

    return ask, seen


@pytest.mark.parametrize("loaded", [True, False])
def test_a_conversation_that_would_be_cut_is_refused_and_not_sent(loaded):
    ask, seen = ollama(4096, loaded)
    with pytest.raises(openai.BadRequestError, match="context of 4,096 tokens.*OLLAMA_CONTEXT_LENGTH=16384"):
        ask(4097)
    assert "/v1/chat/completions" not in dict(seen)


@pytest.mark.parametrize(("settings", "limit"), [({}, 96), ({"max_tokens": 500}, 96), ({"max_tokens": 50}, 50)])
def test_a_reply_may_not_push_the_start_out_either(settings, limit):
    ask, seen = ollama(4096)
    ask(4000, **settings)
    assert seen[-1][1]["max_tokens"] == limit


def test_the_trial_spells_tool_calls_as_ollamas_own_endpoint_needs():
    ask, seen = ollama(4096)
    call = {"id": "c1", "type": "function", "function": {"name": "f", "arguments": '{"x": 1}'}}
    ask(1000, {"role": "assistant", "content": None, "tool_calls": [call]})
    assert dict(seen)["/api/chat"]["messages"][0]["tool_calls"][0]["function"]["arguments"] == {"x": 1}
    assert seen[-1][1]["messages"][0]["tool_calls"] == [call]


@pytest.mark.parametrize(
    ("words", "model", "is_ollama"), [(300, "m", True), (9000, "m:cloud", True), (9000, "m", False)]
)
def test_nothing_is_tried_for_a_short_request_a_billed_model_or_another_server(words, model, is_ollama):
    ask, seen = ollama(4096, is_ollama=is_ollama)
    ask(words, model=model)
    assert "/api/chat" not in dict(seen) and "max_tokens" not in seen[-1][1]
