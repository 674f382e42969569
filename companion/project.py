"""A project folder for lesson 19, which stands in for an editor and a terminal inside a notebook."""

import atexit
import inspect
import io
import os
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any
from unittest.mock import patch

import pytest
from openai import OpenAI

from companion import testing
from companion.errors import SetupError
from companion.files import write_whole
from companion.models.providers import COMPATIBLE
from companion.models.replay import Source
from companion.text import count, say

# Whatever else is installed or configured, and with no file written but the recordings.
_ALONE = ["--noconftest", "-o", "addopts=", "--capture=no", "--tb=line"]
_ALONE += ["-p", "no:cacheprovider", "-p", "no:logging", "-p", "no:faulthandler"]
_ALONE += ["-p", "no:unraisableexception"]  # It collects all of the kernel's garbage five times over.


class Project:
    """A scratch folder, which is removed when Python ends."""

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="project-")).resolve()
        atexit.register(shutil.rmtree, self.folder, ignore_errors=True)

    def save(self, name: str, *parts: str | Callable[..., Any]) -> None:
        """Write a Python file: a text as it stands, and a function as its source."""
        texts = [(part if isinstance(part, str) else inspect.getsource(part)).strip() for part in parts]
        write_whole(self.folder / name, text := "\n\n\n".join(texts) + "\n")
        say(f"Saved {name}: {count(len(text.splitlines()), 'line')}.")

    def test(self, only: str = "", record_from: tuple[OpenAI, str] | None = None) -> None:
        """Run pytest. `only` is its -k, and `record_from=(client, model)` is its --record-from."""
        run = _Run(Source(*record_from, COMPATIBLE, "the lesson's client") if record_from else None)
        with (
            _fresh_imports(self.folder),
            patch.dict(os.environ, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1"),
            redirect_stdout(io.StringIO()),
        ):
            ended = pytest.main([str(self.folder), "-k", only, *_ALONE], plugins=[testing, run])
        if ended == pytest.ExitCode.INTERRUPTED and not run.outcomes["error"]:
            raise KeyboardInterrupt
        totals = ", ".join(f"{number} {outcome}" for outcome, number in sorted(run.outcomes.items()))
        say("\n".join([*run.lines, totals or "No test was found."]))

    def keep(self, name: str | Path) -> None:
        """Copy the project to a new folder that lasts."""
        if Path(name).exists():
            raise SetupError(f"{name} is there already, and was left as it is. Choose another name.")
        shutil.copytree(self.folder, name)
        say(f"Copied the project to {name}.")

    def __repr__(self) -> str:
        files = sorted(path.name for path in self.folder.iterdir() if path.is_file())
        sets = sorted(self.folder.glob("recordings/*"))
        return "\n".join(
            files + [f"recordings/{one.name}/ ({count(len(list(one.iterdir())), 'file')})" for one in sets]
        )


class _Run:
    """Reports each test in a line or a few, with no path and no time in them."""

    def __init__(self, source: Source | None) -> None:
        self.source = source
        self.lines: list[str] = []
        self.outcomes: Counter[str] = Counter()

    def pytest_configure(self, config: pytest.Config) -> None:
        config.stash[testing.SESSION] = testing.Session(self.source)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._add("error", report.nodeid, report.longreprtext.splitlines()[-1].removeprefix("E").strip())

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call" or not report.passed:
            crash = getattr(report.longrepr, "reprcrash", None)
            why = crash.message.splitlines()[0] if crash else report.longreprtext if report.failed else ""
            self._add(report.outcome, report.nodeid.partition("::")[2], why)

    def _add(self, outcome: str, name: str, why: str) -> None:
        self.outcomes[outcome] += 1
        self.lines += [f"{outcome.upper()} {name}", *(f"    {line}" for line in why.splitlines())]


@contextmanager
def _fresh_imports(folder: Path) -> Iterator[None]:
    """pytest runs in this process, which would otherwise keep the files as it first read them."""
    path, wrote_bytecode = list(sys.path), sys.dont_write_bytecode
    sys.dont_write_bytecode = True
    try:
        yield
    finally:
        sys.path[:], sys.dont_write_bytecode = path, wrote_bytecode
        sys.path_importer_cache.pop(str(folder), None)
        for file in folder.glob("*.py"):
            if getattr(sys.modules.get(file.stem), "__file__", None) == str(file):
                del sys.modules[file.stem]
