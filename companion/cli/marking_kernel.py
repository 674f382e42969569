"""What `companion check` runs inside the learner's kernel. It guards against accidents, and is not a sandbox."""

import json
import os
import socket
import sys
from pathlib import Path
from typing import Any, NoReturn

import companion.exercises
from companion.errors import SetupError
from companion.exercises import grade


def prepare(shell: Any) -> None:
    """Before the first cell: drop all output, and take away the network and `exit()`."""
    sys.stdout = sys.stderr = open(os.devnull, "w", encoding="utf-8")  # noqa: SIM115
    shell.display_formatter.format = shell.display_pub.publish = lambda *_, **__: ({}, {})
    shell.ask_exit = lambda: None
    shell.events.register("pre_execute", lambda: os.environ.update(COMPANION_REPLAY_ONLY="1"))
    socket.getaddrinfo = _refuse  # Every HTTP client starts here, also one with the learner's own key.
    companion.exercises.check = lambda *_, **__: None  # type: ignore[assignment]  # `mark` runs each check, once.


def _refuse(*_: Any, **__: Any) -> NoReturn:
    raise SetupError("There is no network while a notebook is marked. Use the client from connect().")


def mark(exercise_id: str, name: str, namespace: dict[str, Any], verdict_file: str) -> None:
    """Grade what the learner has under `name`, if anything."""
    verdict = grade(exercise_id, namespace[name]) if name in namespace else None
    Path(verdict_file).write_text(json.dumps(verdict and [verdict.status, verdict.message]), encoding="utf-8")
