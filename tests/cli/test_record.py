"""`companion record`, against a loopback server whose replies are scripted."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from companion.cli import main, notebooks, record
from companion.cli.changes import changed_outputs
from companion.cli.notebooks import choose_lessons, read_notebook, write_notebook
from companion.cli.recording_sets import unused_recordings
from companion.errors import SetupError
from companion.models import keys
from companion.models.recordings import SHIPPED, Recordings
from companion.models.request_key import ChatRequest
from tests.support.fixtures import serve  # noqa: F401
from tests.support.server import KEY, fails, says

CONNECT = "from companion import connect, run_agent\nclient, model = connect()"
pytestmark = pytest.mark.usefixtures("serve")


def ask(task):
    return f"run_agent({task!r}, client=client, model=model).answer"


def lesson(path, *sources):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    title = new_markdown_cell("# Leçon", metadata={"teacher_notes": "Ask first."})
    cells = [title, *(new_code_cell(source, metadata={"tags": ["mine"]}) for source in (CONNECT, *sources))]
    write_notebook(new_notebook(cells=cells, metadata={"companion": {"lesson": 3}}), path)
    return path


def echo(body):
    return says(f"FINAL_ANSWER: heard {body['messages'][-1]['content']}")


def save(folder, *texts, model="test"):
    """A scripted recording of a conversation with these messages. Returns its name."""
    request = ChatRequest([{"role": "user", "content": text} for text in texts], {})
    reply = {"message": {"role": "assistant", "content": "Hi"}, "finish_reason": "stop", "usage": {}}
    Recordings(Path(folder)).save(request, reply, model=model, server="scripted", sent={})
    return request.names[-1]


def files(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.fixture
def server(request):
    return request.getfixturevalue("serve")(echo)


@pytest.fixture
def course(tmp_path, monkeypatch):
    """An installed package with two small lessons."""
    package = tmp_path / "site-packages" / "companion"
    for name in ["01_prompt", "03_loop"]:
        lesson(package / "lessons" / f"{name}.ipynb", ask(name))
    for module in (notebooks, record):
        monkeypatch.setattr(module, "PACKAGE", package)
        monkeypatch.setattr(module, "LESSONS", package / "lessons")
    return package


def test_an_instructor_records_edits_and_replays_a_folder_of_their_own(course, server, capsys, monkeypatch):
    installed, folder = files(course), Path("cours d'été")
    Path(".env").write_text(f"COMPANION_API_KEY={KEY}\n", encoding="utf-8")
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-somewhere-else")
    command = ["record", "03", "--out", str(folder), "--base-url", server.url, "--server-name", "room 4"]
    server.replies = [fails(503, headers={"retry-after": "0"}), says("FINAL_ANSWER: first {KEY}")]

    assert main(command) == 0
    printed = capsys.readouterr()
    copy, original = read_notebook(folder / "03_loop.ipynb"), read_notebook(course / "lessons" / "03_loop.ipynb")
    assert "1 new, 0 reused; 2 outputs changed" in printed.out
    assert "then trying again" in printed.out and "trying again" not in json.dumps(copy)
    assert "Recording 03_loop: cell" not in printed.err  # A log is no place for a progress line.
    assert copy.cells[1].outputs[0].text.startswith("Replies are recorded from test.")
    assert copy.cells[2].outputs[-1].data["text/plain"] == "'first [key hidden]'"
    assert [cell.get("execution_count") for cell in copy.cells] == [None, 1, 2]
    assert [(cell.id, cell.metadata) for cell in copy.cells] == [(cell.id, cell.metadata) for cell in original.cells]
    assert copy.metadata.companion == {"lesson": 3}
    assert {request.headers["authorization"] for request in server.requests} == {f"Bearer {KEY}"}
    [(_, recording)] = Recordings(folder / "recordings").readable()
    assert (recording["model"], recording["server"]) == ("test", "room 4")

    copy.cells.append(new_code_cell(ask("my own question")))
    write_notebook(copy, folder / "03_loop.ipynb")
    server.replies, server.requests = echo, []
    assert main(command) == 0
    assert [request.body["messages"][-1]["content"] for request in server.requests] == ["my own question"]
    assert "1 new, 1 reused; 1 output changed\n  cell 4: run_agent('my own question'" in capsys.readouterr().out
    assert files(course) == installed
    assert not any(KEY.encode() in content for content in files(folder).values())

    shutil.copy(Path(__file__).parents[2] / "conftest.py", ".")
    nbval = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "-q", str(folder)]
    replayed = subprocess.run(nbval, capture_output=True, encoding="utf-8", errors="replace", timeout=600)
    assert "3 passed" in replayed.stdout
    assert len(server.requests) == 1


def test_a_refused_key_stops_at_once_though_the_agent_survives_it(server, capsys):
    server.replies = [says("FINAL_ANSWER: one"), fails(401)]
    lesson("own/a.ipynb", ask("one"), ask("two"), ask("three"))
    lesson("own/b.ipynb", ask("four"))
    before = files("own")
    assert main(["record", "own", "--base-url", server.url]) == 2
    assert "store the key as COMPANION_API_KEY" in capsys.readouterr().err
    assert len(server.requests) == 2
    assert len(list(Recordings(Path("own/recordings")).names())) == 1
    assert {path: path.read_bytes() for path in before} == before


@pytest.mark.skipif(os.name == "nt", reason="Ctrl-C cannot be sent to one process on Windows")
def test_ctrl_c_keeps_the_replies_so_far_and_the_notebook(server):
    waiting = threading.Event()

    def hold_the_second(body):
        if len(server.requests) == 1:
            return echo(body)
        waiting.set()
        return echo(body) | {"delay": 600}

    server.replies = hold_the_second
    path = lesson("own/a.ipynb", ask("one"), ask("two"))
    before = path.read_bytes()
    # A job that a shell starts in the background ignores Ctrl-C, and so would its children.
    start = "import signal, companion.cli as cli; signal.signal(2, signal.default_int_handler); exit(cli.main())"
    command = [sys.executable, "-c", start, "record", "own", "--base-url", server.url]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8") as process:
        assert waiting.wait(300)
        process.send_signal(signal.SIGINT)
        printed = process.communicate(timeout=120)[0]
    assert process.returncode == 130
    assert "Run the same command to go on" in printed and "Traceback" not in printed
    assert path.read_bytes() == before
    assert len(list(Recordings(Path("own/recordings")).names())) == 1


def test_with_no_model_it_only_replays_and_prunes_after_a_whole_run(server, capsys, monkeypatch):
    monkeypatch.setenv("COMPANION_PROVIDER", server.url)
    monkeypatch.setenv("COMPANION_RECORD", "1")
    hello = "client.chat.completions.create(model=model, messages=[{'role': 'user', 'content': 'hello'}]).model"
    used, stale = save("own/recordings", "hello"), save("own/recordings", "stale")
    path = lesson("own/a.ipynb", ask("never recorded"), hello)
    before = files("own")
    assert main(["record", "own", "--prune"]) == 1
    assert "a.ipynb was left as it was. Cell 3 failed. RecordingError" in capsys.readouterr().out
    assert files("own") == before

    lesson(path, hello, "import ipywidgets\nipywidgets.Label('x')")
    assert main(["record", "own", "--prune"]) == 0
    assert stale in capsys.readouterr().out
    assert list(Recordings(Path("own/recordings")).names()) == [used]
    assert [list(cell.outputs[0].data) for cell in read_notebook(path).cells[2:]] == [["text/plain"]] * 2
    assert server.requests == server.gets == []


def test_an_edit_that_is_saved_during_the_run_is_kept(capsys):
    save("own/recordings", "hello")
    edit = (
        "from pathlib import Path\nme = Path('a.ipynb')\nme.write_bytes(me.read_bytes().replace(b'# Le', b'# New le'))"
    )
    path = lesson("own/a.ipynb", edit)
    assert main(["record", "own"]) == 1
    assert "edited while it ran" in capsys.readouterr().out
    assert read_notebook(path).cells[0].source == "# New leçon"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("03 --base-url URL", "installed course"),
        ("03", "installed course"),
        ("03 --out site-packages/companion/mine", "installed course"),
        ("own --base-url URL --recordings site-packages/companion/recordings", "installed course"),
        ("own/a.ipynb --base-url URL", "would break b.ipynb"),
        ("03 --out own --base-url URL", "would break a.ipynb, b.ipynb"),
        ("other --base-url URL", "from another, and a set is one model's"),
        ("other/a.ipynb --prune", "to include b.ipynb"),
        ("own --prune", "Notebooks outside"),
        ("own --prune --recordings other/recordings", "Notebooks outside"),
        ("own other", "several folders"),
        ("own other --out new", "same name"),
        ("own --model test", "--provider or --base-url"),
        ("own --recordings nowhere", "not a folder of recordings"),
        ("own --out own/a.ipynb", "is a file"),
        ("own --base-url localhost", "whole address"),
        ("99 --out new", "The lessons are: 01_prompt, 03_loop"),
    ],
)
def test_what_would_do_harm_is_refused_before_any_call_or_write(words, message, course, server, capsys):
    for name in ["own/a", "own/b", "other/a", "other/b"]:
        lesson(f"{name}.ipynb")
    save("other/recordings", "hello", model="another")
    before = files(".")
    assert main(["record", *words.replace("URL", server.url).split()]) == 2
    assert message in capsys.readouterr().err
    assert (files("."), server.requests) == (before, [])


def test_the_lessons_of_a_checkout_are_recorded_only_into_a_named_set(server, capsys, monkeypatch):
    monkeypatch.setattr(record, "LESSONS", lesson("notebooks/a.ipynb").parent.resolve())
    assert main(["record", "notebooks", "--base-url", server.url]) == 2
    assert f"--recordings {SHIPPED}" in capsys.readouterr().err


def test_replay_only_forbids_recording(server, capsys, monkeypatch):
    monkeypatch.setenv("COMPANION_REPLAY_ONLY", "1")
    assert main(["record", str(lesson("own/a.ipynb")), "--base-url", server.url]) == 2
    assert "COMPANION_REPLAY_ONLY" in capsys.readouterr().err
    assert server.gets == []


def test_a_key_stored_for_another_address_is_not_sent(server, monkeypatch):
    monkeypatch.setenv("COMPANION_PROVIDER", server.url.replace("/v1", "/other"))
    monkeypatch.setenv("COMPANION_API_KEY", KEY)
    server.replies = [fails(401)]
    main(["record", str(lesson("own/a.ipynb", ask("one"))), "--base-url", server.url])
    assert len(server.requests) == 1
    assert KEY not in str([request.headers for request in server.gets + server.requests])


def test_a_key_is_asked_for_once_and_handed_to_each_kernel(course, monkeypatch):
    prompts, handed = [], []

    async def note_the_key(path, recordings, live):
        handed.append(live["GEMINI_API_KEY"])
        return set()

    monkeypatch.setattr(record, "_refresh", note_the_key)  # So that no call is made.
    monkeypatch.setattr(keys, "_ask", lambda name: prompts.append(name) or f" {KEY}\n")
    assert main(["record", "--out", "own", "--provider", "gemini"]) == 0
    assert (prompts, handed) == (["GEMINI_API_KEY"], [KEY, KEY])


def test_a_recording_that_a_used_one_continues_is_needed():
    _, _, third = save("set", "a"), save("set", "a", "b"), save("set", "a", "b", "c")
    spare = [save("set", "a", "b", "c", "d"), save("set", "z")]
    assert unused_recordings(Recordings(Path("set")), [third]) == sorted(spare)


@pytest.mark.parametrize("word", ["03", "3", "loop", "03_loop", "03_Loop.ipynb"])
def test_a_lesson_is_chosen_by_number_or_name(word, course):
    assert choose_lessons([word, "03"]) == [course / "lessons" / "03_loop.ipynb"]


def test_no_words_choose_every_lesson_and_a_file_wins_over_a_name(course):
    assert [path.stem for path in choose_lessons([])] == ["01_prompt", "03_loop"]
    assert choose_lessons([str(lesson("03_loop.ipynb"))]) == [Path("03_loop.ipynb")]
    with pytest.raises(SetupError, match="no lesson, file or folder"):
        choose_lessons([""])


def test_a_change_is_shown_where_it_is():
    def showing(text, html=""):
        output = new_output("display_data", {"text/plain": text, "text/html": html})
        return new_notebook(cells=[new_code_cell("run", outputs=[output])])

    long = "same\n" + "word " * 60
    [change] = changed_outputs(showing(long + "four"), showing(long + "five"))
    assert [line.split()[-1] for line in change.splitlines()] == ["run", "four", "five"]
    assert "not its look" in changed_outputs(showing("a", "<b>"), showing("a", "<i>"))[0]
    assert changed_outputs(showing("a"), showing("a")) == []
