import openai
import pytest

from companion import ProviderError, RecordingError, SetupError, connect
from companion.models.embeddings import embedding_model
from companion.models.providers import PROVIDERS
from companion.models.recordings import Recordings
from tests.support.clients import ask, recorded
from tests.support.server import KEY, says, vectors

TENTH = pytest.approx(0.1, rel=1e-3)


def embed(to, texts, model="mini", **more):
    return [item.embedding for item in to["client"].embeddings.create(model=model, input=texts, **more).data]


def test_texts_replay_in_any_batch_and_each_is_asked_for_once(record):
    made, _ = record(vectors, lambda to: embed(to, ["a b", "cd", "a b"]))
    _, server = record(vectors, lambda to: embed(to, ["cd", "e"]))
    assert [request.body["input"] for request in server.requests] == [["e"]]
    assert made == [[3, 1, TENTH], [2, 0, TENTH], [3, 1, TENTH]]
    to = recorded()
    assert embed(to, ["cd", "a b \r\n"]) == embed(to, ["cd", "a b"], encoding_format="float") == made[1:]
    assert embed(to, "e") == [[1, 0, TENTH]]
    assert to["client"].embeddings.create(model="mini", input="e").origin == "recorded"


@pytest.mark.parametrize(
    ("change", "difference"),
    [
        ({"model": "other"}, "model:\n  yours:    other\n  recorded: mini"),
        ({"dimensions": 2}, "settings"),
        ({"texts": ["a b", "the red bike"]}, "text:\n  yours:    the red bike\n  recorded: a red bike"),
    ],
)
def test_no_vector_is_borrowed(record, change, difference):
    record(vectors, lambda to: embed(to, ["a b", "a red bike"]))
    with pytest.raises(RecordingError, match=difference):
        embed(recorded(), **{"texts": "a b"} | change)


def test_vectors_and_replies_share_a_set(record):
    record(vectors, lambda to: embed(to, "zebra"))
    record([says("Hi.")], lambda to: ask(to, "zebra"))
    to = recorded()
    assert (to["model"], embedding_model(to["client"].with_options(timeout=5))) == ("test", "mini")
    with pytest.raises(RecordingError, match="recorded: zebra"):
        ask(to, "zebras")


def test_a_vector_takes_under_three_bytes_a_number(record, folder):
    record([{"status": 200, "body": {"data": [{"embedding": [0.0123456789] * 1536}]}}], lambda to: embed(to, "a"))
    assert sum(path.stat().st_size for path in folder.iterdir()) < 3 * 1536


@pytest.mark.parametrize("data", [[], [{"embedding": "text"}], [{"embedding": ["a"]}], [{"embedding": [1e9]}]])
def test_a_bad_vector_is_not_recorded(record, folder, data):
    with pytest.raises(ProviderError, match="vector"):
        record([{"status": 200, "body": {"data": data}}], lambda to: embed(to, "a"))
    assert not folder.exists()


def test_another_model_under_the_same_name_is_not_recorded(record, folder):
    record(vectors, lambda to: embed(to, "a"))
    with pytest.raises(RecordingError, match="two models"):
        record([{"status": 200, "body": {"data": [{"embedding": [1, 2]}]}}], lambda to: embed(to, "b"))
    assert len(list(folder.iterdir())) == 1


def test_a_text_that_holds_the_key_is_not_recorded(record):
    with pytest.raises(RecordingError, match="holds your API key"):
        record(vectors, lambda to: embed(to, KEY))


@pytest.mark.parametrize("texts", [[], "", ["a", ""], [None]])
def test_empty_input_is_explained(texts):
    with pytest.raises(SetupError, match="list of texts"):
        embed(recorded(), texts)


def test_a_damaged_vector_is_named(record, folder):
    record(vectors, lambda to: embed(to, "a"))
    ((name, recording),) = Recordings(folder).readable(vectors=True)
    Recordings(folder).write(name, **recording | {"reply": {"float16": "AA=="}})
    with pytest.raises(RecordingError, match=f"{name} is damaged"):
        embed(recorded(), "a")


@pytest.mark.parametrize("name", ["openai", "gemini", "ollama"])
def test_each_provider_has_an_embedding_model(live, name):
    server, to = live(vectors, provider=name)
    usual = embedding_model(to["client"])
    assert usual == embedding_model(openai.OpenAI(base_url=PROVIDERS[name].url, api_key=KEY)) != ""
    assert embed(to, ["a"], model=usual) == [[1, 0, 0.1]]
    assert not any(header.startswith("x-companion") for header in server.requests[0].headers)


def test_another_server_needs_its_embedding_model_named(live, monkeypatch):
    server, to = live(vectors)
    with pytest.raises(SetupError, match="COMPANION_EMBEDDING_MODEL"):
        embedding_model(to["client"])
    monkeypatch.setenv("COMPANION_EMBEDDING_MODEL", "mine")
    assert embedding_model(connect(base_url=server.url)[0]) == "mine"
