import socket

import openai
import pytest

from companion import ProviderError, connect, run_agent
from tests.support.clients import ask
from tests.support.server import KEY, fails, says


def gemini_fails(status, message, *details):
    return {"status": status, "body": [{"error": {"code": status, "message": message, "details": list(details)}}]}


@pytest.mark.parametrize(
    ("provider", "reply", "kind", "message"),
    [
        ("openai", fails(401), openai.AuthenticationError, "not accepted by openai.*OPENAI_API_KEY"),
        ("gemini", gemini_fails(400, "API key not valid."), openai.BadRequestError, "not accepted.*GEMINI_API_KEY"),
        (None, fails(401), openai.AuthenticationError, "not accepted.*api_key="),
        ("openai", fails(429, code="insufficient_quota"), openai.RateLimitError, "no credit. Add some"),
        ("openai", fails(429, type="insufficient_quota"), openai.RateLimitError, "no credit"),
        (None, fails(402), openai.APIStatusError, "no credit"),
        ("gemini", gemini_fails(429, "Quota.", {"quotaId": "RequestsPerDay"}), openai.RateLimitError, "tomorrow"),
        ("openai", fails(404, code="model_not_found"), openai.NotFoundError, "called test.*retired.*model="),
        ("gemini", gemini_fails(404, "models/test is not found"), openai.NotFoundError, "retired"),
        ("ollama", {"status": 404, "body": {"error": "model not found"}}, openai.NotFoundError, "ollama pull test"),
        (None, {"status": 404, "body": b"404 page not found"}, openai.NotFoundError, "ends in /v1"),
        (None, {"status": 200, "body": b"<html>Sign in</html>"}, ProviderError, "ends in /v1"),
        (None, {"status": 200, "body": {"choices": []}}, ProviderError, "sent no reply"),
        (None, fails(400, "Too long. " * 500), openai.BadRequestError, "It said: Too long"),
        ("gemini", gemini_fails(429, "Quota, limit: 0, x", {"id": "PerDay"}), openai.RateLimitError, "will not help"),
        (None, fails(429, "Rate limit exceeded: free-models-per-day"), openai.RateLimitError, "tomorrow"),
        (None, fails(500, type="exceed_context_size_error"), openai.InternalServerError, "fit in the context"),
        (None, fails(503, "The maximum context length is 9."), openai.InternalServerError, "fit in the context"),
        (None, fails(404, "No endpoints support tool use for this model."), openai.NotFoundError, "refused.*tool use"),
        (None, {"status": 400, "body": {"reason": "Own words."}}, openai.BadRequestError, "It said: .*Own words"),
        (None, fails(400, metadata={"raw": "No system role."}), openai.BadRequestError, "No system role"),
        (None, fails(429, headers={"retry-after": "3600"}), openai.RateLimitError, "rate limit"),
    ],
)
def test_what_cannot_pass_gets_one_short_message_and_no_retry(live, waits, provider, reply, kind, message):
    server, to = live([reply], provider=provider)
    with pytest.raises(kind, match=message) as caught:
        ask(to | {"client": to["client"].with_options(max_retries=5)})
    assert (len(server.requests), waits) == (1, [])
    (line,) = caught.value._render_traceback_()
    assert len(line) < 450


@pytest.mark.parametrize("status", [200, 307, 400, 401, 402, 403, 404, 410, 429, 500, 501])
@pytest.mark.parametrize("body", [{"error": {"message": "Own words."}}, b"<html><h1>Own words.</h1></html>"])
def test_every_error_keeps_the_servers_own_words(live, waits, status, body):
    _, to = live([{"status": status, "body": body}])
    with pytest.raises(ProviderError, match="It said: Own words.$"):
        ask(to)


def test_an_error_inside_a_stream_is_worded_like_any_other(live):
    events = b'data: {"error": {"code": 402, "message": "Own words."}}\n\n'
    _, to = live([{"status": 200, "body": events, "headers": {"content-type": "text/event-stream"}}])
    with pytest.raises(ProviderError, match="no credit.*Own words"):
        list(ask(to, stream=True))


@pytest.mark.parametrize("part", [f"{KEY[:8]}*****{KEY[-4:]}", f"{KEY[:16]}", f"...{KEY[-4:]}"])
def test_a_key_that_is_quoted_in_part_is_hidden(live, part):
    _, to = live([fails(401, f"Wrong key:\n{part} (sorry)")])
    with pytest.raises(ProviderError, match=r"Wrong key: \[key hidden\] \(sorry\)"):
        ask(to)


def test_a_key_that_was_never_sent_is_not_called_wrong(live):
    _, to = live([fails(401)], provider="openai", api_key=None)
    with pytest.raises(openai.AuthenticationError, match="none was sent"):
        ask(to)


@pytest.mark.parametrize(
    ("reply", "wait"),
    [
        (fails(429, "You exceeded your quota."), 5),
        (fails(429, headers={"retry-after": "7"}), 7),
        (fails(429, headers={"retry-after-ms": "50"}), 0.05),
        (fails(429, headers={"retry-after": "Wed, 21 Oct 2026 07:28:00 GMT"}), 5),
        (gemini_fails(429, "Quota.", {"retryDelay": "34s"}), 34),
        (fails(503), 1),
        (fails(500, "context deadline exceeded"), 1),
        (fails(200, code=502), 1),
        ({"hang_up": True}, 1),
    ],
)
def test_what_can_pass_is_retried_and_the_wait_is_shown(live, waits, capsys, reply, wait):
    _, to = live([reply, says("Hi.")])
    assert ask(to).choices[0].message.content == "Hi."
    assert waits == [wait]
    assert f"Waiting {wait} s, then trying again (1 of 3)." in capsys.readouterr().out


def test_retries_end_but_outlast_a_limit_by_the_minute(live, waits):
    server, to = live([fails(429)])
    with pytest.raises(openai.RateLimitError, match="Wait a while"):
        ask(to)
    assert len(server.requests) == 4
    assert sum(waits) > 60


def test_no_wait_goes_past_the_runs_timeout(live, waits):
    _, to = live([fails(429, headers={"retry-after": "80"})])
    assert "rate limit" in run_agent("Go.", **to, timeout=60).reason
    assert waits == []


def test_a_slow_reply_is_not_paid_for_twice(live, waits):
    _, to = live([says("Hi.", delay=60)])
    with pytest.raises(openai.APITimeoutError, match="took too long"):
        ask(to, timeout=0.2)
    assert waits == []


@pytest.mark.parametrize(("provider", "step"), [(None, "that the server is running"), ("ollama", "ollama serve")])
def test_a_server_that_is_not_running(serve, waits, provider, step):
    with socket.socket() as ours:  # Bound but not listening, so nobody else can have the port.
        ours.bind(("127.0.0.1", 0))
        client, model = connect(provider, base_url=f"http://127.0.0.1:{ours.getsockname()[1]}/v1", model="test")
        with pytest.raises(openai.APIConnectionError, match=f"Nothing answers at 127.0.0.1.*{step}"):
            ask({"client": client, "model": model})
    assert waits == []
