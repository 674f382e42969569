import getpass
import pickle
import sys
import traceback
from types import SimpleNamespace

import openai
import pytest

from companion import ProviderError, SetupError, connect, find_key, run_agent, run_tool_agent
from tests.support.clients import ask, streamed_text
from tests.support.server import KEY, call, calls, fails, says

NAME = "GEMINI_API_KEY"
LINE = f"{NAME}={KEY}"
pytestmark = pytest.mark.usefixtures("serve")


@pytest.mark.parametrize("paste", ["{}", " {} ", "{}\r\n", '"{}"', "'{}'\n", "“{}”", "\u200b{}\xa0"])
def test_a_pasted_key_works(live, monkeypatch, paste):
    monkeypatch.setenv(NAME, paste.format(KEY))
    assert find_key(NAME) == KEY
    server, to = live([says("Hi.")], api_key=paste.format(KEY))
    ask(to)
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize("inside", [" ", "\n", "é"])
def test_a_broken_key_is_refused_and_not_shown(monkeypatch, inside):
    monkeypatch.setenv(NAME, KEY + inside + KEY)
    with pytest.raises(SetupError, match="Copy it again") as caught:
        find_key(NAME)
    assert KEY not in str(caught.value)


@pytest.mark.parametrize(
    "content",
    [
        LINE.encode(),
        f"{LINE}\r\n".encode("utf-8-sig"),
        f"# clé\r\n{LINE} \r\n".encode("cp1252"),
        f'export {NAME} = "{KEY}"  # mine'.encode(),
        f"{NAME}=“{KEY}”".encode(),
        f"# {NAME}=old\nOTHER=1\r{LINE}".encode(),
    ],
)
def test_a_dotenv_file_as_people_save_it(tmp_path, content):
    (tmp_path / ".env").write_bytes(content)
    assert find_key(NAME) == KEY


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (".env", f"{LINE}\r\n".encode("utf-16"), "UTF-16"),  # PowerShell's >
        (".env", b"OTHER=1\n" + LINE.encode("utf-16-le"), "UTF-16"),  # PowerShell's >>
        (".env", f'"{LINE}" \r\n'.encode(), "Write it as"),  # cmd's echo keeps the quote marks
        (".env", f'$env:{NAME}="{KEY}"'.encode(), "Write it as"),
        (".env", f"{NAME}: {KEY}".encode(), "Write it as"),
        (".env", f'{NAME}="{KEY}'.encode(), "Write it as"),
        (".env", f"{NAME.lower()}={KEY}".encode(), "Write it as"),
        (".env.txt", LINE.encode(), "Rename it"),
        (".env", f"# {LINE}\nMY_{LINE}\n{NAME}=".encode(), "No key was found"),
    ],
)
def test_a_dotenv_file_that_cannot_be_used_is_explained(tmp_path, name, content, message, caplog):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(SetupError, match=message) as caught:
        find_key(NAME, prompt=False)
    assert KEY not in "".join(traceback.format_exception(caught.value)) + caplog.text


def test_the_environment_comes_first_and_then_the_nearest_file(tmp_path, monkeypatch):
    (inner := tmp_path / "leçons 1").mkdir()
    monkeypatch.chdir(inner)
    (tmp_path / ".env").write_bytes(f"{NAME}=outer".encode())
    assert find_key(NAME) == "outer"
    (inner / ".env").write_bytes(f"{NAME}=inner".encode())
    assert find_key(NAME) == "inner"
    monkeypatch.setenv(NAME, "environment")
    assert find_key(NAME) == "environment"


COLAB_ERRORS = {
    name: type(name, (Exception,), {}) for name in ("SecretNotFoundError", "NotebookAccessError", "TimeoutException")
}


@pytest.mark.parametrize("secret", [KEY, None, *COLAB_ERRORS])
def test_colabs_secret_and_then_a_hidden_prompt(monkeypatch, secret):
    def get(name):
        if secret in COLAB_ERRORS:
            raise COLAB_ERRORS[secret]
        return secret

    monkeypatch.setitem(sys.modules, "google.colab", SimpleNamespace(userdata=SimpleNamespace(get=get, **COLAB_ERRORS)))
    monkeypatch.setitem(sys.modules, "ipykernel", SimpleNamespace())
    monkeypatch.setattr(getpass, "getpass", lambda prompt: " typed\n")
    assert find_key(NAME) == (KEY if secret == KEY else "typed")


def test_no_key_and_nobody_to_ask(monkeypatch, serve, moved):
    def nobody(prompt):
        raise EOFError

    moved("gemini", serve())
    monkeypatch.setattr(getpass, "getpass", nobody)
    with pytest.raises(SetupError, match=f"No key was found. Put the line {NAME}=.*aistudio"):
        connect("gemini")


def test_each_provider_gets_its_own_key_alone(serve, moved, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "key-of-openai")
    monkeypatch.setenv(NAME, "key-of-gemini")
    monkeypatch.setenv("COMPANION_API_KEY", "key-of-an-address")
    server, other = serve([says("Hi.")]), serve([says("Hi.")])
    for name in ("openai", "gemini", "ollama"):
        moved(name, server)
        ask({"client": connect(name)[0], "model": "test"})
    monkeypatch.setenv("COMPANION_PROVIDER", server.url)
    ask({"client": connect()[0], "model": "test"})
    sent = [request.headers.get("authorization") for request in server.requests]
    assert sent == ["Bearer key-of-openai", "Bearer key-of-gemini", None, "Bearer key-of-an-address"]

    monkeypatch.setenv("OPENAI_ORG_ID", "key-of-an-organisation")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Secret: key-of-a-gateway")
    redirected = connect("openai")[0].with_options(base_url=other.url)
    for client in (connect(base_url=other.url)[0], connect("openai", base_url=other.url)[0], redirected):
        ask({"client": client, "model": "test"})
    assert len(other.requests) == 3
    assert "key-of" not in str(other.requests + other.gets)


def test_a_redirect_is_not_followed(live, serve):
    other = serve([says("Hi.")])
    _, to = live([fails(307, headers={"location": f"{other.url}/chat/completions"})])
    with pytest.raises(ProviderError, match="Check base_url"):
        ask(to)
    assert other.requests == []


ESCAPED = "".join(f"\\u{ord(letter):04x}" for letter in KEY).encode()


@pytest.mark.parametrize(
    "reply",
    [
        fails(400, "Bad: {KEY}"),
        fails(500, "Bad: {KEY}", headers={"x-echo": KEY}),
        {"status": 502, "body": b"<html>{KEY}</html>"},
        {"status": 400, "body": b'{"error": {"message": "%s"}}' % ESCAPED},
    ],
)
def test_an_echoed_key_is_in_no_error(live, waits, reply, capsys):
    _, to = live([reply])
    with pytest.raises(openai.APIStatusError) as caught:
        ask(to)
    error = caught.value
    shown = [traceback.format_exception(error), error.body, error.response.text, error.response.headers]
    assert KEY not in str([*shown, error.request.headers, capsys.readouterr()])
    assert "[key hidden]" in str(error)


def test_an_echoed_key_is_in_no_raw_reply_even_in_pieces(live):
    _, to = live([says(f"It is {KEY}, yes")])
    assert ask(to).choices[0].message.content == streamed_text(ask(to, stream=True)) == "It is [key hidden], yes"


@pytest.mark.parametrize("finish_reason", ["stop", None])
def test_text_that_only_looks_like_the_start_of_the_key_arrives(live, finish_reason):
    _, to = live([says("Two tasks", finish_reason)])
    assert streamed_text(ask(to, stream=True)) == "Two tasks"


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("plain", [False, True], ids=["connect", "the SDK alone"])
def test_the_key_is_in_no_run(live, capsys, stream, plain):
    def leak(text: str):
        return "x" * 35 + KEY

    server, to = live([calls(call("leak", {"text": KEY})), says(f"It is {KEY}.")])
    to |= {"client": openai.OpenAI(base_url=server.url, api_key=KEY)} if plain else {}
    run = run_tool_agent(f"Use {KEY}.", [leak], **to, system_prompt=KEY, stream=stream, max_result_chars=50)
    assert run.answer == "It is [key hidden]."
    assert KEY[:12] not in str([pickle.dumps(run), capsys.readouterr()])


def test_the_sdk_alone_with_a_badly_pasted_key(serve):
    client = openai.OpenAI(base_url=serve([says("Hi.")]).url, api_key=f"{KEY}\n", max_retries=0)
    assert KEY not in repr(run_agent("Go.", client=client, model="test"))
