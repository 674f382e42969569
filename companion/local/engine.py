"""The server's own process: `python engine.py CARD`, with its settings as JSON on standard input.

When it is ready it writes CARD, which tells the notebooks its port and key. It ends when CARD is gone or has not been
touched for a while. It imports nothing from `companion`, which would take longer than loading a small model.
"""

import json
import os
import re
import secrets
import sys
import time
from contextlib import suppress
from functools import reduce
from pathlib import Path
from typing import Any

import xllamacpp
from filelock import FileLock


def serve(card: Path, alias: str, idle_seconds: float, settings: dict[str, Any]) -> None:
    key = secrets.token_urlsafe(32)
    private = {"hostnames": ["127.0.0.1"], "port": 0, "api_keys": [key], "ui": False, "endpoint_metrics": True}
    parameters = xllamacpp.CommonParams()
    parameters.model_alias = {alias}
    for dotted, value in (settings | private).items():
        *parents, name = dotted.split(".")
        setattr(reduce(getattr, parents, parameters), name, value)
    server = xllamacpp.Server(parameters)

    details = json.dumps({"pid": os.getpid(), "port": int(server.listening_address.rpartition(":")[2]), "key": key})
    draft = card.with_suffix(f".{os.getpid()}")
    draft.touch(0o600)
    draft.write_text(details, encoding="utf-8")
    draft.replace(card)
    with suppress(FileNotFoundError):
        while card.read_text(encoding="utf-8") == details:
            time.sleep(min(idle_seconds / 4, 2))
            if re.search(r"requests_processing [1-9]", server.handle_metrics()):
                os.utime(card)
            with FileLock(card.with_suffix(".lock")):  # A notebook holds this while it finds the server and touches it.
                if time.time() - card.stat().st_mtime > idle_seconds:
                    card.unlink()
    os._exit(0)  # The engine's own way out waits for any reply that is still being written.


if __name__ == "__main__":
    serve(Path(sys.argv[1]), **json.load(sys.stdin))
