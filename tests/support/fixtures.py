"""Fixtures for tests of live code. Import them in a conftest.py or a test module."""

from contextlib import ExitStack

import pytest

from companion import connect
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
