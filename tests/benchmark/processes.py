"""Starting the processes that are measured."""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

from tests.benchmark.contenders import MODULES

ROOT = Path(__file__).parents[2]
NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_OFFLINE": "1",
    "LANGSMITH_TRACING": "false",
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "OTEL_SDK_DISABLED": "true",
    "PYDANTIC_AI_NO_BANNER": "1",
    "PYDANTIC_AI_NO_VERSION_CHECK": "1",
}


class Broken(Exception):
    """Something did not do the work that was to be timed, so its time would mean nothing."""


def require(is_right, problem: str) -> None:
    if not is_right:
        raise Broken(problem)


def isolate() -> None:
    """Keep this process and its children to two cores, with no key, proxy, tracing or setting of the user's."""
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    wanted = ("PATH", "HOME", "LANG", "TMPDIR", "HF_HOME", "BENCHMARK_GGUF")
    kept = {name: os.environ[name] for name in wanted if name in os.environ}
    os.environ.clear()
    os.environ.update(kept | NO_TELEMETRY | {"PYTHONPATH": str(ROOT)})


def python(*arguments, exit_code: int = 0, **settings: str) -> str:
    """Run Python to its end, and return what it printed."""
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, cwd=ROOT, env=os.environ | settings, capture_output=True, encoding="utf-8")
    output = (done.stdout + done.stderr)[-2000:]
    require(done.returncode == exit_code, f"{' '.join(command[1:])[:200]} ended with {done.returncode}:\n{output}")
    return done.stdout


def seconds_of(work) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


class Worker:
    """A contender's process. It is started by the first job, and again after a job that had to be cut short."""

    def __init__(self, name: str, module: str = "") -> None:
        self.name, self.module, self.process = name, module or MODULES[name], None

    def __enter__(self):
        self.log = tempfile.TemporaryFile()
        return self

    def __exit__(self, *_) -> None:
        self._end()
        self.log.close()

    def _start(self) -> None:
        self.started_at = time.perf_counter()
        self.process = subprocess.Popen(
            [sys.executable, "-m", "tests.benchmark.worker", self.module],
            cwd=ROOT,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.log,
            encoding="utf-8",
        )

    def _end(self) -> None:
        if self.process:
            self.process.kill()  # A hung tool's thread may be holding it.
            self.process.communicate()
        self.process = None

    def do(self, url: str, tools: list[str], settings: dict, patience: float = 120) -> dict | None:
        """How the run went, or None if it had not ended after `patience` seconds."""
        if self.process is None:
            self._start()
        watchdog = threading.Timer(patience, self.process.kill)
        watchdog.daemon = True
        watchdog.start()
        started = time.monotonic()
        print(json.dumps({"url": url, "tools": tools, "settings": settings}), file=self.process.stdin, flush=True)
        line = self.process.stdout.readline()
        watchdog.cancel()
        if line:
            return json.loads(line)
        self._end()
        self.log.seek(0)
        log = self.log.read().decode("utf-8", "replace")[-2000:]
        require(time.monotonic() - started >= patience, f"{self.name} crashed:\n{log}")
        return None
