from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import openai
import pytest

from companion import FuseError, run_agent
from companion.models.providers import PROVIDERS
from companion.usage import Usage, published_price
from tests.support.clients import ask, streamed_text
from tests.support.server import fails, says


def abandon_a_stream(to):
    with ask(to, stream=True) as stream:
        next(stream)


WAYS = {
    "raw": ask,
    "stream": lambda to: streamed_text(ask(to, stream=True)),
    "abandoned stream": abandon_a_stream,
    "with_options": lambda to: ask(to | {"client": to["client"].with_options(timeout=60, max_retries=3)}),
    "agent": lambda to: run_agent("Go.", **to),
}


@pytest.mark.parametrize("way", WAYS.values(), ids=list(WAYS))
@pytest.mark.parametrize(
    ("limit", "advice"),
    [
        ({"max_calls": 3}, "max_calls=6"),
        ({"max_tokens": 150}, "max_tokens=300"),
        ({"provider": "openai", "model": "gpt-4o", "max_spend": 0.0005}, "max_spend=0.001"),
    ],
)
def test_a_loop_that_never_ends_is_stopped(live, way, limit, advice):
    server, to = live([says("FINAL_ANSWER: 1")], **limit)
    with pytest.raises(FuseError, match=advice):
        for _ in range(50):
            way(to)
    assert len(server.requests) >= 2


def test_the_fuse_is_on_by_default(live):
    server, to = live([says("Hi.")])
    with pytest.raises(FuseError, match="500 calls"):
        for _ in range(501):
            ask(to)
    assert len(server.requests) == 500


@pytest.mark.parametrize("provider", ["openai", "gemini"])
def test_the_default_fuse_counts_dollars_for_each_default_model(live, provider):
    _, to = live([says("Hi.", usage={"prompt_tokens": 1, "completion_tokens": 10**8})], provider=provider, model=None)
    ask(to)
    with pytest.raises(FuseError, match="max_spend=4"):
        ask(to)


def test_a_default_model_is_priced_at_its_own_provider():
    provider = PROVIDERS["openai"]
    assert 0 < published_price(provider.model, provider.url)(Usage(1000, 1000)) < 0.1


def test_threads_share_the_count_and_listing_models_is_free(live):
    server, to = live([says("Hi.")], max_calls=5, model=None)
    with ThreadPoolExecutor(8) as pool:
        errors = [future.exception() for future in [pool.submit(ask, to) for _ in range(20)]]
    assert (len(server.requests), sum(isinstance(error, FuseError) for error in errors)) == (5, 15)


def test_a_run_that_blows_the_fuse_keeps_its_steps(live):
    _, to = live([says("One."), says("Two.")], max_calls=2)
    run = run_agent("Go.", **to)
    assert (run.stop, len(run.steps), "max_calls=4" in run.reason) == ("budget", 2, True)


LARGE = "word " * 80_000  # About 100,000 tokens.


@pytest.mark.parametrize(
    "limit", [{"max_tokens": 250_000}, {"provider": "openai", "model": "gpt-4o", "max_spend": 0.6}]
)
@pytest.mark.parametrize("reply", [says("Late.", delay=60), {"hang_up": True}, fails(504)])
def test_a_request_with_no_reply_is_not_free(live, waits, limit, reply):
    server, to = live([reply], **limit)
    with pytest.raises(FuseError):
        for _ in range(10):
            with suppress(openai.APIError):
                ask(to, LARGE, timeout=0.3 if "delay" in reply else 60)
    assert len(server.requests) <= 3


def test_a_request_that_was_turned_away_counts_only_as_a_call(live, waits):
    server, to = live([fails(429)] * 3 + [says("Hi.")], max_tokens=1000, max_calls=5)
    for _ in range(2):
        ask(to, LARGE)
    with pytest.raises(FuseError, match="5 calls"):
        ask(to)
    assert len(server.requests) == 5


@pytest.mark.parametrize(
    ("arguments", "banner"),
    [
        ({"provider": "openai", "model": None}, "after 500 calls or $2.00.\n"),
        ({"provider": "openai", "model": "unheard-of"}, "or 1,000,000 tokens. This model's price is not known, so no"),
        ({}, "after 500 calls or 1,000,000 tokens.\n"),
    ],
)
def test_the_banner_names_the_limits_that_apply(live, capsys, arguments, banner):
    live([], **arguments)
    assert banner in capsys.readouterr().out
