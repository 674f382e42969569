"""Finding, starting and stopping the one server that a user's notebooks share for each model."""

import hashlib
import json
import os
import platform
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil
from filelock import FileLock
from platformdirs import user_cache_path

from companion.errors import ProviderError, SetupError
from companion.local.models import LocalModel
from companion.local.weights import in_words

IDLE_SECONDS = 600
MEMORY_FOR_EACH_BYTE = 1.6
"""Of the file: the weights, and the context beside them."""
ENGINE = Path(__file__).with_name("engine.py")
OTHER_WAYS = "docs/going-live.md has other ways to go live."


@dataclass(frozen=True)
class Server:
    card: Path
    pid: int
    port: int
    key: str = field(repr=False)

    @classmethod
    def on(cls, card: Path) -> "Server | None":
        """The server that wrote this card, if it still runs. Its number may since have gone to another process."""
        with suppress(OSError, ValueError, TypeError, psutil.Error):
            server = cls(card, **json.loads(card.read_bytes()))
            if str(card) in psutil.Process(server.pid).cmdline():
                return server
        return None

    def stop(self) -> None:
        with suppress(psutil.NoSuchProcess):
            psutil.Process(self.pid).kill()
        while Server.on(self.card) == self:
            time.sleep(0.05)


def cards_folder() -> Path:
    """This user's own, and this computer's: a school's home folders are often shared between many."""
    return user_cache_path("first-agent", appauthor=False) / platform.node()


def running_servers() -> list[Server]:
    return [server for card in sorted(cards_folder().glob("*.json")) if (server := Server.on(card))]


def server_for(model: LocalModel) -> Server:
    """The model's server, started if need be, and with its idle time set back."""
    file = model.prepare()
    settings = model.settings() | {"model.path": str(file)}
    orders = {"alias": model.name, "idle_seconds": IDLE_SECONDS, "settings": settings | _threads()}
    try:
        identity = json.dumps([settings, file.stat().st_mtime_ns]).encode()
        card = cards_folder() / f"{hashlib.sha256(identity).hexdigest()[:16]}.json"
        card.parent.mkdir(0o700, parents=True, exist_ok=True)
        with FileLock(card.with_suffix(".lock")):
            server = Server.on(card) or _start(card, file, orders)
            os.utime(card)
    except OSError as error:
        raise SetupError(f"The local model cannot start: {error}. Mend that, and run the cell again.") from None
    return server


def require_memory(file_size: int) -> None:
    memory, needed = psutil.virtual_memory(), file_size * MEMORY_FOR_EACH_BYTE
    # macOS makes room when it is asked, so what it calls available says little.
    room = memory.total if sys.platform == "darwin" else memory.available + psutil.swap_memory().free
    if needed > room:
        raise SetupError(
            f"The local model needs about {in_words(needed)} of memory, and {in_words(room)} is free. "
            f"Close other programs and notebooks, and run the cell again. {OTHER_WAYS}"
        )


def _threads() -> dict[str, int]:
    """The engine takes every core that it sees, and crawls if it may not use them all, as on a shared server."""
    asked, cores = os.environ.get("OMP_NUM_THREADS", ""), psutil.cpu_count(logical=False) or 1
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else cores
    threads = min(int(asked), allowed) if asked.isdecimal() else allowed
    return {"cpuparams.n_threads": threads, "cpuparams_batch.n_threads": threads} if 0 < threads < cores else {}


def _environment() -> dict[str, str]:
    """By default a thread spins while it waits for another, so that one busy core slows the model thirtyfold."""
    without_keys = {name: value for name, value in os.environ.items() if not name.endswith(("_KEY", "_TOKEN"))}
    return {"GOMP_SPINCOUNT": "300"} | without_keys


def _start(card: Path, file: Path, orders: dict[str, object]) -> Server:
    require_memory(file.stat().st_size)
    log = card.with_suffix(".log")
    with log.open("wb") as output:
        # In a session of its own, so that one notebook's stop button or restart does not end it for the others.
        process = subprocess.Popen(
            [sys.executable, "-P", ENGINE, card],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            cwd=card.parent,
            env=_environment(),
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    try:
        threading.Thread(
            target=process.communicate,
            args=[json.dumps(orders).encode()],
            daemon=True,
        ).start()
        while not (server := Server.on(card)):
            if process.returncode is not None:
                raise _why_it_ended(process.returncode, file, log)
            time.sleep(0.05)
    except KeyboardInterrupt:
        process.kill()
        raise
    return server


def _why_it_ended(status: int, file: Path, log: Path) -> ProviderError:
    said = log.read_text(encoding="utf-8", errors="replace")
    if status in (-signal.SIGILL, 0xC000001D) or "ImportError" in said:
        cause = f"The local model's engine does not run on this computer. {OTHER_WAYS}"
    elif status == -9 or any(sign in said for sign in ("failed to allocate", "bad_alloc", "Cannot allocate memory")):
        cause = f"The local model ran out of memory. Close other programs, and run the cell again. {OTHER_WAYS}"
    elif "unknown model architecture" in said:
        cause = f"The engine does not know the kind of model in {file}. Choose another file, or leave model= out."
    elif "load model" in said:
        cause = f"{file} is damaged or cut short. Delete it, and download or copy it again."
    else:
        cause = "The local model did not start. Run the cell again."
    return ProviderError(f"{cause}\nThe engine's own words are in {log}")
