"""What `companion doctor local` checks. Each function returns what it found, or raises the next step."""

import time
from collections.abc import Callable
from importlib import metadata

from companion.local.models import COURSE_WEIGHTS, LocalModel, require_engine
from companion.local.server import IDLE_SECONDS, require_memory, running_servers, server_for
from companion.local.weights import downloads_folder, in_words
from companion.text import count

COURSE_BYTES = 1_915_305_312


def checks(model: str | None) -> dict[str, Callable[[], str]]:
    return {"Local model": lambda: _model(LocalModel.of(model)), "Local servers": _servers}


def stop_servers() -> str:
    servers = running_servers()
    for server in servers:
        server.stop()
    return f"Stopped {count(len(servers), 'local server')}. One starts again when a notebook needs it."


def _model(model: LocalModel) -> str:
    require_engine()
    engine = f"xllamacpp {metadata.version('xllamacpp')}"
    if model.file or COURSE_WEIGHTS.path.exists():
        already, started = running_servers(), time.monotonic()
        server = server_for(model)
        state = "is running" if server in already else f"loads in {time.monotonic() - started:.0f} s"
        if server not in already:
            server.stop()
    else:
        require_memory(COURSE_BYTES)
        state = f"is not downloaded yet: the first question with no recording fetches it ({in_words(COURSE_BYTES)})"
    size = sum(path.stat().st_size for path in downloads_folder().rglob("*") if path.is_file())
    removal = f" To remove the downloads ({in_words(size)}), stop the servers and delete {downloads_folder()}"
    return f"{model.name}, on {engine}, {state}.{removal if size else ''}"


def _servers() -> str:
    processes = ", ".join(f"process {server.pid}" for server in running_servers()) or "none"
    ending = f"Each ends after {IDLE_SECONDS // 60} idle minutes, or with `companion doctor local --stop`"
    return f"{processes} running. {ending}"
