"""Fixtures for tests of live code. Import them in a conftest.py or a test module."""

import time
from contextlib import ExitStack
from dataclasses import replace
from types import SimpleNamespace

import pytest

from companion import connect
from companion.models.providers import PROVIDERS
from tests.support.clients import recorded
from tests.support.server import KEY, Server


@pytest.fixture
def serve(monkeypatch, tmp_path):
    """Allow live calls from an empty folder. `serve(replies)` starts a server that lasts until the test ends."""
    monkeypatch.delenv("COMPANION_REPLAY_ONLY")
    monkeypatch.chdir(tmp_path)
    with ExitStack() as servers:
        yield lambda *replies, **more: servers.enter_context(Server(*replies, **more))


@pytest.fixture
def live(serve):
    """`server, to = live(replies)`, and then `run_agent(task, **to)`. The server must have nothing to refuse."""
    servers = []

    def start(replies, **more):
        servers.append(server := serve(replies))
        client, model = connect(**{"base_url": server.url, "model": "test", "api_key": KEY} | more)
        return server, {"client": client, "model": model}

    yield start
    assert [complaint for server in servers for complaint in server.complaints] == []


@pytest.fixture
def waits(monkeypatch):
    """The pauses between retries, noted and not taken."""
    taken = []
    monkeypatch.setattr("companion.models.live.time", SimpleNamespace(sleep=taken.append, monotonic=time.monotonic))
    return taken


@pytest.fixture
def moved(monkeypatch):
    """`moved("gemini", server)` gives a provider the server's address, so that its stored key is looked up."""
    return lambda name, server: monkeypatch.setitem(PROVIDERS, name, replace(PROVIDERS[name], url=server.url))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The set of recordings in use, which starts empty."""
    monkeypatch.setenv("COMPANION_RECORDINGS", str(tmp_path / "mes réponses"))
    return tmp_path / "mes réponses"


@pytest.fixture
def record(serve, folder, monkeypatch):
    """`record(replies, work)` does the work while recording from a scripted server, and then goes back to replay."""

    def run(replies, work, model="test"):
        server = serve(replies)
        with monkeypatch.context() as recording:
            for name, value in {"RECORD": "1", "PROVIDER": server.url, "MODEL": model, "API_KEY": KEY}.items():
                recording.setenv(f"COMPANION_{name}", value)
            return work(recorded()), server

    return run
