import os
import subprocess
import sys

import pytest

from companion.cli import lab, main
from companion.cli.notebooks import LESSONS, notebooks_in, read_notebook, write_notebook


@pytest.fixture
def opened(monkeypatch, tmp_path):
    """What JupyterLab is asked to open. tests/install starts the real one."""
    calls = []
    monkeypatch.setattr(lab, "start_jupyterlab", lambda *call: calls.append(call))
    monkeypatch.chdir(tmp_path)
    return calls


def test_it_opens_lesson_00_in_a_copy_of_every_lesson(opened, tmp_path):
    assert main(["lab", "--no-browser", "--port", "9000"]) == 0
    mine = tmp_path.resolve() / "my-lessons"
    assert opened == [(mine / "00_start_here.ipynb", ["--no-browser", "--port=9000"])]
    assert [path.name for path in notebooks_in(mine)] == [path.name for path in notebooks_in(LESSONS)]
    assert main(["lab"]) == 0
    assert opened[1] == (mine / "Home.md", [])


def test_the_copy_has_each_diagram_and_no_result(opened, tmp_path):
    main(["lab"])
    for lesson in notebooks_in(LESSONS):
        copy = read_notebook(tmp_path / "my-lessons" / lesson.name)
        for cell, original in zip(copy.cells, read_notebook(lesson).cells, strict=True):
            if cell.cell_type == "code":
                assert cell.source == original.source and cell.execution_count is None
                assert cell.outputs == (original.outputs[-2:] if "diagram(" in cell.source else [])


def test_work_is_kept_and_a_deleted_lesson_comes_back(opened, tmp_path):
    mine = tmp_path / "mes leçons"
    assert main(["lab", str(mine), "--copy-only"]) == 0
    changed, deleted, *_ = notebooks_in(mine)
    changed.write_bytes(b"my work, even if it is damaged")
    deleted.unlink()
    assert main(["lab", str(mine), "--copy-only"]) == 0
    assert changed.read_bytes() == b"my work, even if it is damaged"
    assert deleted.exists() and not opened


def test_from_inside_the_copy_it_makes_no_second_one(opened, tmp_path, monkeypatch):
    main(["lab"])
    monkeypatch.chdir(tmp_path / "my-lessons")
    main(["lab"])
    assert opened[0][0].parent == opened[1][0].parent


def test_a_folder_with_its_own_recordings_gets_no_new_lesson_and_no_upgrade(opened, tmp_path):
    (tmp_path / "recordings").mkdir()
    (tmp_path / "recordings" / "hello-0123456789abcdef.json").touch()
    old = read_notebook(LESSONS / "03_loop.ipynb")
    old.metadata.companion.copied = [["an-earlier-edition", "0123456789"]]
    write_notebook(old, tmp_path / "03_loop.ipynb")
    assert main(["lab", "."]) == 0
    assert sorted(os.listdir(tmp_path)) == [opened[0][0].name, "recordings"] and read_notebook(opened[0][0]) == old


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["a file"], "is a file"),
        (["a file/below"], "Cannot write to"),
        ([str(LESSONS)], "among the course's originals"),
        (["--port", "70000"], "no port 70000"),
    ],
)
def test_bad_input_is_named(opened, tmp_path, capsys, words, cause):
    (tmp_path / "a file").touch()
    assert main(["lab", *words]) == 2
    assert cause in capsys.readouterr().err and not opened


def test_a_folders_name_is_printed_whole_whatever_the_systems_encoding(tmp_path):
    command = [sys.executable, "-m", "companion", "lab", str(tmp_path / "課程"), "--copy-only"]
    done = subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True, check=True)
    assert "課程" in done.stdout.decode("utf-8")
