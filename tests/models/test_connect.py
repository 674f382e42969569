import os

import openai
import pytest

from companion import SetupError, connect, find_key, run_agent
from companion.models.live import _proxy_for
from companion.models.transport import http
from tests.support.clients import ask
from tests.support.server import KEY, says

TASK = "What is 15% of 87?"


def test_recorded_is_the_default_even_with_a_key(serve, monkeypatch, capsys):
    server = serve([says("Hi.")])
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    for name in ("OPENAI_BASE_URL", "HTTP_PROXY", "ALL_PROXY"):
        monkeypatch.setenv(name, server.url)
    client, model = connect()
    assert type(client) is openai.OpenAI
    assert f"recorded from {model}" in capsys.readouterr().out
    assert {step.origin for step in run_agent(TASK, client=client, model=model).steps} == {"recorded"}
    assert server.requests == []


def test_replay_only_overrules_everything(serve, monkeypatch):
    server = serve([says("Hi.")])
    for name, value in {"REPLAY_ONLY": "1", "PROVIDER": server.url, "RECORD": "1", "API_KEY": KEY}.items():
        monkeypatch.setenv(f"COMPANION_{name}", value)
    for client, model in (connect(), connect(base_url=server.url, api_key=KEY)):
        assert run_agent(TASK, client=client, model=model).steps[0].origin == "recorded"
    assert (server.requests, server.gets, find_key("COMPANION_API_KEY")) == ([], [], "")


def test_going_live_sets_no_global_state(live):
    before = dict(os.environ)
    _, to = live([says("FINAL_ANSWER: 1")])
    assert run_agent(TASK, **to).steps[0].source == "live from test"
    assert run_agent(TASK).steps[0].origin == "recorded"
    assert dict(os.environ) == before


def test_a_setting_moves_connect_but_not_a_run_with_no_client(serve, monkeypatch):
    monkeypatch.setenv("COMPANION_PROVIDER", f'"{serve([says("Hi.")]).url}"')
    monkeypatch.setenv("COMPANION_MODEL", "mine")
    client, model = connect()
    assert ask({"client": client, "model": model}).model == "mine"
    assert run_agent(TASK).steps[0].origin == "recorded"
    assert connect("recorded")[0].base_url != client.base_url


@pytest.mark.parametrize("typed", ["{}/", " {}\n", "{}/chat/completions"])
def test_an_address_as_people_paste_it(live, serve, typed):
    server = serve([says("Hi.")])
    client, model = connect(base_url=typed.format(server.url))
    ask({"client": client, "model": model})
    assert (model, server.requests[0].path) == ("test", "/v1/chat/completions")


def test_a_proxy_is_chosen_for_other_hosts_and_never_for_this_computer(monkeypatch):
    monkeypatch.setenv("https_proxy", "proxy.invalid:3128")
    monkeypatch.setenv("no_proxy", "school.invalid")
    chosen = [_proxy_for(http.URL(f"https://{host}/v1")) for host in ("model.invalid", "school.invalid", "localhost")]
    assert chosen == ["http://proxy.invalid:3128", None, None]


def test_a_server_with_several_models_needs_a_choice(serve):
    with pytest.raises(SetupError, match="model=. This server lists: a, b"):
        connect(base_url=serve(models=["a", "b"]).url)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"provider": "gemeni"}, "Choose local, openai, gemini, ollama"),
        ({"provider": KEY}, "no provider called that"),
        ({"provider": 3}, "provider must be text"),
        ({"api_key": KEY.encode()}, "api_key must be text"),
        *[
            ({"base_url": url}, "whole address")
            for url in ("", "{host}/v1", "ftp://{host}", "http://{host}x", "http://")
        ],
        ({"base_url": "http://{host}/v\n1"}, "whole address"),
        ({"base_url": f"http://me:{KEY}@{{host}}"}, "api_key="),
        ({"base_url": f"http://{{host}}/v1?key={KEY}"}, "api_key="),
        ({"base_url": "http://{host}", "max_calls": 0}, "max_calls must be"),
        ({"base_url": "http://{host}", "max_spend": None}, "max_spend must be"),
    ],
)
def test_a_wrong_argument_is_explained(serve, arguments, message):
    if "base_url" in arguments:
        arguments = arguments | {"base_url": arguments["base_url"].format(host=f"127.0.0.1:{serve().server_port}")}
    with pytest.raises(SetupError, match=message) as caught:
        connect(**arguments, model="test")
    assert KEY not in str(caught.value)
