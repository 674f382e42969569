"""`connect("local")`, with a scripted server in the engine's place. tests/local runs the real one."""

from types import SimpleNamespace

import pytest

from companion import SetupError, connect
from companion.local import EMBEDDING_MODEL
from tests.support.clients import ask, recorded, streamed_text
from tests.support.server import says, vectors


@pytest.fixture
def engine(serve, monkeypatch):
    server = serve(lambda body: vectors(body) if "input" in body else says("Live."))
    found = SimpleNamespace(port=server.server_port, key="key")
    monkeypatch.setattr("companion.local.server.server_for", lambda model: found)
    return server


def test_what_is_recorded_replays_and_the_rest_is_live_and_not_saved(record, folder, engine):
    record([says("Recorded.")], ask, model="SmolLM3-3B")
    to = recorded("local")
    assert (ask(to).origin, engine.requests) == ("recorded", [])
    assert (ask(to, "New.").origin, streamed_text(ask(to, "New.", stream=True))) == ("live", "Live.")
    assert len(list(folder.iterdir())) == 1


def test_replay_can_be_switched_off(record, engine, monkeypatch):
    record([says("Recorded.")], ask, model="SmolLM3-3B")
    assert ask(recorded("local", replay=False)).origin == "live"
    monkeypatch.setenv("COMPANION_PROVIDER", "local")
    assert ask(recorded()).origin == "recorded"
    monkeypatch.setenv("COMPANION_REPLAY", "0")
    assert ask(recorded()).origin == "live"


def test_another_models_recordings_are_not_replayed(record, engine):
    record([says("Recorded.")], ask, model="another")
    assert ask(recorded("local")).origin == "live"


def test_a_batch_mixes_recorded_and_live_vectors(record, engine):
    record(vectors, lambda to: to["client"].embeddings.create(model=EMBEDDING_MODEL, input=["old"]))
    reply = connect("local")[0].embeddings.create(model=EMBEDDING_MODEL, input=["a new one", "old"])
    assert ([item.embedding[0] for item in reply.data], reply.origin) == ([9, 3], "live")
    assert [request.body["input"] for request in engine.requests] == [["a new one"]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"provider": "local", "base_url": "http://localhost/v1"}, "its own server"),
        ({"provider": "local", "api_key": "key"}, "needs no key"),
        ({"provider": "local", "replay": "False"}, "True or False"),
        ({"replay": False}, "needs a model"),
    ],
)
def test_arguments_that_do_not_go_together(serve, arguments, message):
    with pytest.raises(SetupError, match=message):
        connect(**arguments)
