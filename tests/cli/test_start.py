"""start.py and the command's frame, as far as they go with no package index. tests/install does the rest."""

import ast
import runpy
import shutil
import sqlite3
import subprocess
import sys
import tomllib
from contextlib import closing
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from companion.cli import COMMANDS, main

ROOT = Path(__file__).parents[2]
START = ROOT / "start.py"


def start_in(folder):
    return runpy.run_path(str(shutil.copy(START, folder)))


def test_an_old_python_can_read_it_and_is_told_why_it_stops(monkeypatch):
    ast.parse(START.read_bytes(), feature_version=(3, 4))
    monkeypatch.setattr(sys, "version_info", (3, 9, 1))
    with pytest.raises(SystemExit, match=r"needs Python 3\.11 or newer, and this is Python 3\.9\."):
        exec(START.read_bytes(), {})


def test_run_from_inside_a_zip_it_says_to_extract_the_rest(tmp_path):
    assert "Extract the whole ZIP" in start_in(tmp_path)["main"]([])


def test_help_installs_nothing(tmp_path, capsys):
    assert start_in(tmp_path)["main"](["--help"]) == 0
    assert "python start.py test" in capsys.readouterr().out
    assert [path.name for path in tmp_path.iterdir()] == ["start.py"]


def test_an_install_counts_only_if_it_finished_in_this_place_with_these_versions(tmp_path):
    first, moved = tmp_path / "first", tmp_path / "moved"
    first.mkdir()
    start = start_in(first)
    start["PYTHON"].parent.mkdir(parents=True)
    for path in [start["PYTHON"], *start["SETTINGS"]]:
        path.touch()
    assert not start["is_installed"]()
    start["FINISHED"].write_text(start["fingerprint"](), encoding="utf-8")
    assert start["is_installed"]()
    assert not start_in(shutil.copytree(first, moved))["is_installed"]()
    (first / "constraints.txt").write_text("openai==9", encoding="utf-8")
    assert not start["is_installed"]()


def test_a_second_window_leaves_a_running_install_alone(tmp_path):
    start = start_in(tmp_path)
    for path in start["SETTINGS"]:
        path.touch()
    with closing(sqlite3.connect(start["LOCK"])) as first_window:
        first_window.execute("BEGIN EXCLUSIVE")
        assert "Another window is installing" in start["main"]([])
    assert not start["ENV"].exists()


def test_each_dependency_has_a_tested_version_and_nothing_else_is_in_the_constraints():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    lines = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    assert all(str(pin.specifier).startswith("==") and not pin.url for pin in pins)
    for need in map(Requirement, project["dependencies"] + project["optional-dependencies"]["test"]):
        versions = [str(pin.specifier).removeprefix("==") for pin in pins if pin.name == need.name]
        assert versions and all(version in need.specifier for version in versions), need


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(command, capsys):
    with pytest.raises(SystemExit) as stopped:
        main([command, "--help"])
    assert stopped.value.code == 0 and f"usage: companion {command}" in capsys.readouterr().out


def test_a_path_that_the_console_cannot_spell_is_still_printed(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")  # As on Windows, when the output goes to a file.
    command = [sys.executable, "-m", "companion", "lab", "--copy-only", tmp_path / "東京"]
    assert b"Your lessons are in" in subprocess.check_output(command, cwd=ROOT)
