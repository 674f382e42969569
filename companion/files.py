"""Writing a file so that a failure never leaves half of it."""

import os
import shutil
import uuid
from pathlib import Path


def write_whole(path: Path, content: str | bytes) -> None:
    """Write a draft beside `path`, and rename it when it is whole. Text is saved as UTF-8."""
    path = Path(os.path.realpath(path))  # A link must go on pointing at the file.
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        draft.write_bytes(content.encode("utf-8", "replace") if isinstance(content, str) else content)
        if path.is_file():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
