from importlib import metadata

import pytest

from companion.cli import main
from companion.models.recordings import SHIPPED
from tests.support.fixtures import moved, serve
from tests.support.server import KEY, fails

__all__ = ["moved", "serve"]


@pytest.fixture
def doctor(serve, capsys, monkeypatch):
    """Run the command where one package is needed, and check that no part of the key is shown."""
    monkeypatch.setattr(metadata, "requires", lambda _: ["openai>=2", "absent; extra == 'dev'"])
    monkeypatch.setattr("getpass.getpass", pytest.fail)

    def run(*words):
        code = main(["doctor", *words])
        shown = "".join(capsys.readouterr())
        assert not any(KEY[at : at + 4] in shown for at in range(6, len(KEY) - 3))
        return code, shown

    return run


def test_a_sound_set_up(doctor):
    code, shown = doctor()
    assert code == 0
    assert f"openai {metadata.version('openai')}" in shown
    assert "connect(): replays the recordings" in shown
    assert "Key for gemini: none" in shown


def test_a_missing_or_old_package(doctor, monkeypatch):
    monkeypatch.setattr(metadata, "requires", lambda _: ["openai>=999", "absent>=1"])
    code, shown = doctor()
    assert code == 1
    assert 'absent is missing. Run: python -m pip install "openai>=999" "absent>=1"' in shown


def test_a_damaged_recording(doctor, tmp_path):
    name = next(SHIPPED.glob("*.json")).name
    (tmp_path / "recordings").mkdir()
    (tmp_path / "recordings" / name).write_bytes(b"{")
    code, shown = doctor()
    assert code == 1
    assert f"{name} is damaged" in shown


def test_it_says_where_each_key_is(doctor, monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    (tmp_path / ".env").write_text(f"GEMINI_API_KEY={KEY}", encoding="utf-8")
    _, shown = doctor()
    assert "OPENAI_API_KEY in the environment" in shown
    assert f"GEMINI_API_KEY in {tmp_path.resolve() / '.env'}" in shown


def test_one_fault_does_not_hide_the_other_checks(doctor, tmp_path):
    (tmp_path / ".env").write_text(f"GEMINI_API_KEY={KEY}", encoding="utf-16")
    code, shown = doctor()
    assert (code, "UTF-16" in shown, "ok   connect()" in shown) == (1, True, True)


def test_it_warns_of_a_live_default_and_contacts_nothing(doctor, serve, monkeypatch):
    server = serve()
    monkeypatch.setenv("COMPANION_PROVIDER", server.url)
    assert "goes LIVE" in doctor()[1]
    assert server.gets == server.requests == []


def test_it_tries_a_provider_and_spends_nothing(doctor, serve, moved, monkeypatch):
    moved("gemini", server := serve(models=["models/gemini-x"]))
    assert "No key was found" in doctor("gemini")[1]
    monkeypatch.setenv("GEMINI_API_KEY", KEY)
    assert doctor("gemini", "--model", "gemini-x")[0] == 0
    assert [get.headers["authorization"] for get in server.gets] == [f"Bearer {KEY}"]
    assert server.requests == []


def test_a_model_that_is_not_pulled(doctor, serve):
    code, shown = doctor("ollama", "--base-url", serve().url)
    assert (code, "Run `ollama pull qwen3" in shown) == (1, True)


def test_an_address_gets_a_key_only_by_name(doctor, serve, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    url = serve(models=fails(401, "Wrong key: {KEY}")).url
    assert "none was sent" in doctor("--base-url", url)[1]
    assert "was not accepted" in doctor("--base-url", url, "--key-name", "OPENAI_API_KEY")[1]
    assert "not the key" in doctor("--base-url", url, "--key-name", KEY)[1]


def test_replay_only_holds_here_too(doctor, serve, monkeypatch):
    server = serve()
    monkeypatch.setenv("COMPANION_REPLAY_ONLY", "1")
    assert (doctor("--base-url", server.url)[0], server.gets) == (1, [])
