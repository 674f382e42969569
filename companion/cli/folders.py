"""The folder that a command writes to."""

import tempfile
from pathlib import Path

from companion.errors import SetupError


def make_folder(folder: Path) -> None:
    """Create it if need be, and find out now, not after the work, whether it can be written to."""
    if folder.exists() and not folder.is_dir():
        raise SetupError(f"{folder} is a file. Give the name of a folder, which need not exist yet.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise SetupError(f"Cannot write to {folder} ({error.strerror}). Choose a folder of your own.") from error
