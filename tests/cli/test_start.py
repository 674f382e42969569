"""start.py and the command's frame, as far as they go with no package index. tests/install does the rest."""

import ast
import runpy
import shutil
import sqlite3
import subprocess
import sys
import tomllib
from contextlib import closing
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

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
    extras = project["optional-dependencies"]
    for need in map(Requirement, project["dependencies"] + extras["local"] + extras["test"]):
        versions = [str(pin.specifier).removeprefix("==") for pin in pins if pin.name == need.name]
        assert versions and (any if need.marker else all)(version in need.specifier for version in versions), need


def test_every_package_that_the_source_imports_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]
    declared = {Requirement(need).name for need in project["dependencies"] + extras["local"] + extras["test"]}
    nodes = [node for path in (ROOT / "companion").rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes()))]
    modules = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    modules += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
    not_ours_to_install = {"companion", "google", "httpx2", *sys.stdlib_module_names}  # httpx2 is for mypy alone.
    sources = packages_distributions()
    for module in {name.partition(".")[0] for name in modules} - not_ours_to_install:
        assert declared & set(map(canonicalize_name, [module, *sources.get(module, [])])), module


@pytest.mark.parametrize(
    ("system", "machine", "version", "has_wheel"),
    [
        ("linux", "x86_64", "#1 SMP", True),
        ("linux", "armv7l", "#1 SMP", False),
        ("win32", "AMD64", "10.0.26100", True),
        ("win32", "ARM64", "10.0.26100", False),
        ("darwin", "arm64", "Darwin Kernel Version 24.1.0", True),
        ("darwin", "x86_64", "Darwin Kernel Version 21.6.0", False),
    ],
)
def test_the_engine_is_asked_for_only_where_it_has_a_wheel(system, machine, version, has_wheel):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    engines = [need for need in map(Requirement, project["optional-dependencies"]["local"]) if need.name == "xllamacpp"]
    computer = {"sys_platform": system, "platform_machine": machine, "platform_version": version}
    assert any(need.marker.evaluate(computer) for need in engines) == has_wheel


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """start.py's `main` for a course that is installed in this Python, called from another folder."""
    for folder in ("course", "elsewhere"):
        (tmp_path / folder).mkdir()
    main = start_in(tmp_path / "course")["main"]
    main.__globals__.update(PYTHON=sys.executable, SETTINGS=[], is_installed=lambda: True)
    monkeypatch.chdir(tmp_path / "elsewhere")
    return main


@pytest.mark.parametrize(
    ("words", "folder"),
    [
        (["--copy-only"], "course/my-lessons"),
        (["lab", "--port", "8899", "--copy-only"], "course/my-lessons"),
        (["lab", "--copy-only", "mine"], "elsewhere/mine"),
    ],
)
def test_the_lessons_are_beside_start_py_unless_a_folder_is_named(tmp_path, installed, words, folder):
    assert installed(words) == 0
    assert [path.parent for path in tmp_path.glob("*/*/00_*.ipynb")] == [tmp_path / folder]


@pytest.mark.parametrize("way", ["start.py", "python -m"])
def test_a_command_imports_nothing_from_the_current_folder(installed, way):
    for module in ("openai", "json", "nbformat", *["companion"] * (way == "start.py")):
        Path(f"{module}.py").write_text("raise SystemExit(99)", encoding="utf-8")
    words = ["check", "--help"]
    assert (
        installed(words) if way == "start.py" else subprocess.call([sys.executable, "-m", "companion", *words])
    ) == 0


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(command, capsys):
    with pytest.raises(SystemExit) as stopped:
        main([command, "--help"])
    assert stopped.value.code == 0 and f"usage: companion {command}" in capsys.readouterr().out


def test_a_path_that_the_console_cannot_spell_is_still_printed(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")  # As on Windows, when the output goes to a file.
    command = [sys.executable, "-m", "companion", "lab", "--copy-only", tmp_path / "東京"]
    assert b"Your lessons are in" in subprocess.check_output(command, cwd=ROOT)
