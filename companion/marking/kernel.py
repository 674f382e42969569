"""A student's Python process, from outside: start it in a sandbox, talk to it, watch its memory, and end it.

It is plain IPython on two pipes. A Jupyter kernel would need sockets, which a sandbox takes away.
"""

import asyncio
import json
import os
import re
import shutil
import signal
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from subprocess import DEVNULL, PIPE
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import psutil
from pydantic import TypeAdapter

from companion.errors import SetupError
from companion.exercises import Verdict
from companion.marking.cases import Case, Outcome
from companion.marking.sandbox import Sandbox

T = TypeVar("T")
START_SECONDS = 120
LONGEST_REPLY = 2_000_000
MOST_PROCESSES = 32
SCRATCH_MB = 1_000
WATCH_SECONDS = 0.2
# What Python needs in order to start. Any other variable may hold a secret.
_PASSED_ON = re.compile(r"PATH(EXT)?|SYSTEMROOT|WINDIR|LANG|LC_\w+|PYTHON(HOME|UTF8)|(DY)?LD_LIBRARY_PATH")
_TEXT, _VERDICT = TypeAdapter(str), TypeAdapter[Verdict | None](Verdict | None)


@dataclass(frozen=True)
class Rules:
    sandbox: Sandbox
    cell_seconds: float
    memory_mb: int


class Lost(Exception):
    """The process hung, ended or went over a limit, and cannot be used again."""


class Kernel:
    """Whatever comes back from the process is the student's, and is checked as any other input would be."""

    def __init__(self, process: asyncio.subprocess.Process, rules: Rules, scratch: Path) -> None:
        self.process, self.rules, self.scratch = process, rules, scratch

    async def run(self, code: str) -> str:
        """Run a cell. Returns the error that it raised, or "" if there was none."""
        return await self._ask(_TEXT, "run", code)

    async def grade(self, key: str, answer: str) -> Verdict | None:
        """The course's own check of the expression `answer`, or None if that is not defined."""
        return await self._ask(_VERDICT, "grade", key, answer)

    async def call(self, key: str, answers: list[str], case: Case) -> Outcome:
        """Call the first of `answers` that is defined, or what was checked as `key`. Only the inputs are sent."""
        return Outcome.read(await self._ask(_TEXT, "call", key, answers, case.helpers, case.arguments))

    async def _ask(self, kind: TypeAdapter[T], *request: Any) -> T:
        assert self.process.stdin
        self.process.stdin.write(json.dumps(request).encode() + b"\n")
        return await self.reply(kind, self.rules.cell_seconds)

    async def reply(self, kind: TypeAdapter[T], seconds: float) -> T:
        assert self.process.stdout
        line = asyncio.ensure_future(self.process.stdout.readline())
        try:
            async with asyncio.timeout(seconds):
                while not (await asyncio.wait([line], timeout=WATCH_SECONDS))[0]:
                    self._check_size()
            return kind.validate_json(line.result())
        except TimeoutError:
            raise Lost(f"It was still running after {seconds:g} s. Look for a loop that never ends.") from None
        except ValueError:
            raise Lost("It ended Python. Look for code that exits, or that uses up the memory.") from None
        finally:
            line.cancel()
            await asyncio.wait([line])

    def _family(self) -> list[psutil.Process]:
        parent = psutil.Process(self.process.pid)
        return [parent, *parent.children(recursive=True)]

    def _check_size(self) -> None:
        with suppress(psutil.Error):
            family = self._family()
            if len(family) > MOST_PROCESSES:
                raise Lost(f"It started more than {MOST_PROCESSES} processes.")
            if sum(process.memory_info().rss for process in family) > self.rules.memory_mb * 2**20:
                raise Lost(f"It used more than {self.rules.memory_mb:,} MB of memory.")
        with suppress(OSError):
            files = (os.lstat(Path(folder, name)) for folder, _, names in os.walk(self.scratch) for name in names)
            if sum(max(file.st_size, 100_000) for file in files) > SCRATCH_MB * 2**20:  # This limits their number too.
                raise Lost("It wrote too many files, or too much in them.")

    async def end(self) -> None:
        with suppress(psutil.Error):
            for process in self._family() if self.process.returncode is None else []:
                with suppress(psutil.Error):
                    process.kill()
        if sys.platform != "win32":
            with suppress(ProcessLookupError, PermissionError):  # Those whose parent has already gone.
                os.killpg(self.process.pid, signal.SIGKILL)
        with suppress(TimeoutError):
            await asyncio.wait_for(self.process.communicate(), 10)  # `wait` alone waits for the pipe to be read.


@asynccontextmanager
async def started(rules: Rules) -> AsyncIterator[Kernel]:
    with TemporaryDirectory(prefix="companion-check-", ignore_cleanup_errors=True) as folder:
        scratch = Path(folder).resolve()
        work = _furnish(scratch)
        command = [sys.executable, "-P", "-m", "companion.marking.inside", str(scratch), str(rules.memory_mb)]
        process = await asyncio.create_subprocess_exec(
            *rules.sandbox.around(command, scratch),
            cwd=work,
            env=_environment(scratch) | rules.sandbox.import_path(scratch),
            stdin=PIPE,
            stdout=PIPE,
            stderr=DEVNULL,
            start_new_session=True,
            limit=LONGEST_REPLY,
        )
        kernel = Kernel(process, rules, scratch)
        try:
            try:
                await kernel.reply(_TEXT, START_SECONDS)
            except Lost:
                advice = "Run `companion doctor`, or give it more with --memory."
                raise SetupError(f"Python does not start for marking ({rules.sandbox.name}). {advice}") from None
            yield kernel
        finally:
            await kernel.end()


def _furnish(scratch: Path) -> Path:
    """An empty folder to work in, and a copy of matplotlib's list of fonts, which takes seconds to make."""
    import matplotlib.font_manager

    for name in ("work", "temp", "matplotlib"):
        (scratch / name).mkdir()
    for fonts in Path(matplotlib.get_cachedir()).glob("fontlist-*.json"):
        shutil.copy(fonts, scratch / "matplotlib")
    (scratch / ".env").touch()  # python-dotenv stops at the first .env on its way up to the home folder.
    return scratch / "work"


def _environment(scratch: Path) -> dict[str, str]:
    return {
        **{name: value for name, value in os.environ.items() if _PASSED_ON.fullmatch(name)},
        **dict.fromkeys(["HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"], str(scratch)),
        **dict.fromkeys(["TMPDIR", "TEMP", "TMP"], str(scratch / "temp")),
        "COMPANION_REPLAY_ONLY": "1",
        "MPLBACKEND": "agg",
        "MPLCONFIGDIR": str(scratch / "matplotlib"),
        "OPENBLAS_NUM_THREADS": "1",  # Each thread reserves memory, which would count against the limit.
        "PYTHONDONTWRITEBYTECODE": "1",
    }
