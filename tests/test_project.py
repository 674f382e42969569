"""Lesson 19's project folder, and the program that the lesson leaves in it."""

import json
import os
import subprocess
import sys

import pytest
from nbformat.v4 import new_code_cell

from companion import SetupError, scripted
from companion.cli.notebooks import choose_lessons, notebook_client, read_notebook
from companion.project import Project
from tests.support.server import KEY, Server, call, calls, fails, says

ASKS = """
from words import WORD

def test_it(recorded):
    client, model = recorded
    reply = client.chat.completions.create(model=model, messages=[{"role": "user", "content": WORD}])
    assert reply.choices[0].message.content == "Hi."
"""


def test_each_run_reads_the_files_afresh(capsys):
    project = Project()
    project.save("test_words.py", ASKS)
    for word, source, outcome in [
        ("a", scripted(["Hi."]), "1 passed"),
        ("a", None, "1 passed"),
        ("b", None, "1 failed"),
    ]:
        project.save("words.py", f"WORD = {word!r}")
        project.test(record_from=source)
        assert capsys.readouterr().out.endswith(f"{outcome}\n")
    assert repr(project) == "test_words.py\nwords.py\nrecordings/test_words/ (1 file)"


@pytest.mark.parametrize(
    ("text", "said"), [("import nowhere", "No module named 'nowhere'"), ("def (", "SyntaxError"), ("", "No test")]
)
def test_a_file_with_no_working_test_is_explained(capsys, text, said):
    project = Project()
    project.save("test_broken.py", text)
    project.test()
    assert said in capsys.readouterr().out


def test_keeping_a_project_overwrites_nothing(tmp_path):
    with pytest.raises(SetupError, match="there already"):
        Project().keep(tmp_path)


def test_the_lessons_program_runs_without_the_course(tmp_path):
    notebook, folder = read_notebook(*choose_lessons(["19"])), tmp_path / "juniper"
    notebook.cells.append(new_code_cell('project.keep("juniper")'))
    notebook_client(notebook, tmp_path).execute()
    (folder / "companion.py").write_text("raise SystemExit('The program imported the course.')", encoding="utf-8")
    replies = [
        calls(call("refund", {"order_id": 1001})),
        says("Done."),
        calls(call("refund", {"order_id": 1001})),
        fails(400),
    ]
    with Server(replies) as server:
        environment = os.environ | {"OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": KEY}
        command = [sys.executable, "assistant.py", "Refund 1001.", "test"]
        printed = [subprocess.check_output(command, cwd=folder, env=environment, text=True) for _ in range(2)]
    assert (printed, server.complaints) == (["Done.\n", "No answer: BadRequestError\n"], [])
    runs = map(json.loads, (folder / "runs.jsonl").read_text(encoding="utf-8").splitlines())
    assert [run["messages"][3]["content"][:12] for run in runs] == ["Refunded $52", "Error: only "]
