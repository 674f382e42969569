"""The real engine, on a small real model. Run with: pytest tests/engine -m engine"""

import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy
import openai
import psutil
import pytest

from companion import ProviderError, SetupError, connect, run_agent
from companion.cli import main
from companion.local import EMBEDDING_MODEL
from companion.local.server import cards_folder, running_servers
from companion.models.transport import http
from tests.local.mirror import Mirror

pytestmark = [
    pytest.mark.engine,
    pytest.mark.skipif(sys.platform != "linux", reason="Uses XDG_CACHE_HOME and signals."),
]
ROOT = Path(__file__).parents[2]
FRANCE = [{"role": "user", "content": "What is the capital of France?"}]
ENDLESS = {"max_tokens": 7000, "extra_body": {"ignore_eos": True}}
IN_A_KERNEL = f"""
import sys
from companion import connect
client, model = connect("local", model=sys.argv[1] or None, replay=False)
print(client.chat.completions.create(model=model, messages={FRANCE}, temperature=0, max_tokens=9).choices[0].message)
"""


@pytest.fixture
def ask(small_model):
    client, model = connect("local", model=str(small_model))

    def ask(messages=FRANCE, **settings):
        settings = {"temperature": 0, "max_tokens": 9} | settings
        return client.chat.completions.create(model=model, messages=messages, **settings)

    return ask


def kernel(model, **environment):
    command = [sys.executable, "-c", IN_A_KERNEL, model]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=ROOT, env=os.environ | environment)


def soon(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def get(server, path, key):
    return http.get(
        f"http://127.0.0.1:{server.port}{path}", headers={"authorization": f"Bearer {key}"}, trust_env=False
    )


def is_writing(server):
    return bool(re.search(r"requests_processing [1-9]", get(server, "/metrics", server.key).text))


def test_it_starts_on_the_first_request_and_answers_live(ask):
    assert not running_servers()
    reply = ask()
    assert "Paris" in reply.choices[0].message.content and (reply.origin, reply.model) == ("live", "small (llama)")
    assert "Paris" in "".join(chunk.choices[0].delta.content or "" for chunk in ask(stream=True) if chunk.choices)


def test_another_model_never_replays_the_courses_recordings(small_model):
    client, model = connect("local", model=small_model)
    assert run_agent("What is 15% of 87?", show=False).steps[0].origin == "recorded"
    assert (
        run_agent("What is 15% of 87?", client=client, model=model, max_turns=1, show=False).steps[0].origin == "live"
    )


def test_a_later_turn_reads_only_what_is_new(ask):
    history = [{"role": "system", "content": "Be brief. " * 100}, *FRANCE]
    history += [{"role": "assistant", "content": ask(history).choices[0].message.content}, *FRANCE]
    usage = ask(history).usage
    assert usage.prompt_tokens > 300 and usage.prompt_tokens - usage.prompt_tokens_details.cached_tokens < 30


def test_a_schema_is_obeyed_and_a_full_context_is_refused(ask):
    schema = {"type": "object", "properties": {"city": {"enum": ["Paris"]}}, "required": ["city"]}
    reply = ask(max_tokens=60, response_format={"type": "json_schema", "json_schema": {"name": "a", "schema": schema}})
    assert json.loads(reply.choices[0].message.content) == {"city": "Paris"}
    with pytest.raises(openai.BadRequestError, match="8192"):
        ask([{"role": "user", "content": "cat " * 9000}])


def test_kernels_that_ask_at_once_share_one_download_and_one_server_which_outlives_them(small_model, tmp_path):
    with Mirror(small_model) as mirror:
        kernels = [kernel("", HF_ENDPOINT=mirror.url, HF_HOME=str(tmp_path / "hub")) for _ in range(2)]
        assert all("Paris" in process.communicate()[0] for process in kernels)
    engines = [p for p in psutil.process_iter(["cmdline"]) if str(cards_folder()) in " ".join(p.info["cmdline"] or [])]
    assert len(mirror.gets) == len(engines) == len(running_servers()) == 1


def test_only_this_user_can_use_it(ask, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-not-for-the-engine")
    ask()
    [server] = running_servers()
    process = psutil.Process(server.pid)
    assert [get(server, "/props", key).status_code for key in ("wrong", server.key)] == [401, 200]
    assert {link.laddr.ip for link in process.net_connections()} == {"127.0.0.1"}
    assert (server.card.stat().st_mode & 0o777, server.card.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    assert server.key not in str([process.cmdline(), process.environ(), server.card.with_suffix(".log").read_bytes()])
    assert "OPENAI_API_KEY" not in process.environ()


@pytest.mark.parametrize("stream", [False, True])
def test_the_stop_button_ends_the_reply_and_not_the_server(ask, stream):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A job that a shell runs in the background ignores it.
    ask()
    [server] = running_servers()
    press = [threading.main_thread().ident, signal.SIGINT]
    threading.Thread(target=lambda: soon(lambda: is_writing(server)) or signal.pthread_kill(*press)).start()
    with pytest.raises(KeyboardInterrupt):
        list(ask(stream=stream, **ENDLESS))
    # Not by asking the server, which looks for a closed connection only after a second with no other request.
    soon(lambda: b"cancel task" in server.card.with_suffix(".log").read_bytes())
    assert ask().choices and running_servers() == [server]


@pytest.mark.parametrize("stream", [False, True])
def test_a_server_that_dies_is_explained_and_the_next_request_starts_another(ask, stream):
    ask()
    [server] = running_servers()
    threading.Thread(target=lambda: soon(lambda: is_writing(server)) or server.stop()).start()
    with pytest.raises(ProviderError, match="server stopped.*run the cell again"):
        list(ask(stream=stream, **ENDLESS))
    assert ask().choices and running_servers()[0].key != server.key


def test_it_ends_when_idle_but_not_during_a_reply(ask, monkeypatch):
    monkeypatch.setattr("companion.local.server.IDLE_SECONDS", 2)
    with ask(stream=True, **ENDLESS) as chunks:
        [server], until = running_servers(), time.monotonic() + 5
        assert any(time.monotonic() > until for _ in chunks)
    soon(lambda: not psutil.pid_exists(server.pid))
    assert not server.card.exists() and ask().choices


def test_a_file_that_was_cut_short_is_named(small_model, tmp_path, capsys):
    (half := tmp_path / "half.gguf").write_bytes(small_model.read_bytes()[:50_000_000])
    client, model = connect("local", model=half)
    with pytest.raises(ProviderError, match="half.gguf is damaged or cut short"):
        client.chat.completions.create(model=model, messages=FRANCE)
    assert main(["doctor", "local", "--model", str(half)]) == 1 and "cut short" in capsys.readouterr().out


def test_the_doctor_loads_it_leaves_nothing_running_and_can_stop_it(ask, small_model, capsys):
    main(["doctor", "local", "--model", str(small_model)])
    assert "ok   Local model: small (llama)" in capsys.readouterr().out and not running_servers()
    ask()
    assert main(["doctor", "local", "--stop"]) == 0 and not running_servers()


def test_embeddings_are_those_of_the_published_model(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_ASSETS_CACHE", tmp_path / "downloads")
    from_transformers = {  # The first numbers of each vector, from the transformers library.
        "Can I bring my puppy?": [-0.0251, 0.0118, 0.0542, 0.0191],
        "Café 東京 naïve — Привет 🙂 it's": [0.0863, 0.0320, 0.0428, 0.0012],
    }
    client, _ = connect("local", replay=False)
    reply = client.embeddings.create(model=EMBEDDING_MODEL, input=list(from_transformers))
    vectors = numpy.array([item.embedding for item in reply.data])
    assert vectors.shape == (2, 384) and numpy.allclose(vectors[:, :4], list(from_transformers.values()), atol=5e-4)
    with pytest.raises(SetupError, match="too long to embed"):
        client.embeddings.create(model=EMBEDDING_MODEL, input="cat " * 600)


def test_an_instructor_records_a_lesson_with_it(small_model, tmp_path):
    from nbformat.v4 import new_code_cell, new_notebook

    from companion.cli.notebooks import write_notebook

    source = IN_A_KERNEL.replace('"local", model=sys.argv[1] or None, replay=False', "")
    write_notebook(new_notebook(cells=[new_code_cell(source)]), lesson := tmp_path / "mine" / "lesson.ipynb")
    assert main(["record", str(lesson), "--provider", "local", "--model", str(small_model)]) == 0
    [recording] = [json.loads(path.read_bytes()) for path in lesson.parent.glob("recordings/*.json")]
    assert recording["model"] == "small (llama)" and b"Paris" in lesson.read_bytes()
