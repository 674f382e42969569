"""Nothing that a learner wrote is replaced without being kept."""

import hashlib
import os
import re
import shutil
from itertools import count
from pathlib import Path

from companion.files import write_whole
from companion.models.missing import OLD_LESSONS

_SIGNATURE = re.compile(r"<!-- Written by `companion lab`, which keeps it up to date\. (\w+) -->\n?")


def keep(path: Path, folder: Path) -> Path:
    """Copy a file, byte for byte, into the learner's folder of old files, under a name that no other has."""
    (folder / OLD_LESSONS).mkdir(exist_ok=True)
    names = (folder / OLD_LESSONS / (path.name if n == 1 else f"{path.stem}-{n}{path.suffix}") for n in count(1))
    kept = next(name for name in names if not os.path.lexists(name))
    shutil.copy2(path, kept)
    return kept


def write_page(path: Path, text: str, folder: Path) -> None:
    """Write one of the course's Markdown pages. Anyone else's file of that name stays, and an edited one is kept."""
    if os.path.lexists(path):
        present = path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""
        signature = _SIGNATURE.search(present)
        if not signature or signature[1] == _digest(text):
            return
        if signature[1] != _digest(_SIGNATURE.sub("", present)):
            keep(path, folder)
    write_whole(path, f"{text}\n<!-- Written by `companion lab`, which keeps it up to date. {_digest(text)} -->\n")


def _digest(text: str) -> str:
    return hashlib.sha256(text.strip().encode()).hexdigest()[:10]
