"""Downloading a published file: its size first, then a bar, and never the same bytes twice."""

import hashlib
import shutil
from dataclasses import dataclass
from pathlib import Path

from companion.errors import CompanionError, SetupError
from companion.text import say

SPARE_DISK = 200_000_000


def downloads_folder() -> Path:
    """Below HF_HOME, which is the usual way to move models to another disk."""
    from huggingface_hub import constants

    return Path(constants.HF_ASSETS_CACHE, "first-agent")


def in_words(size: float) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{max(size / 1e6, 1):.0f} MB"


@dataclass(frozen=True)
class Published:
    repository: str
    filename: str
    revision: str

    @property
    def path(self) -> Path:
        return downloads_folder() / self.repository.partition("/")[2] / self.filename

    def fetch(self) -> Path:
        if self.path.exists():
            return self.path
        from filelock import FileLock, Timeout

        lock = FileLock(self.path.with_suffix(".lock"))
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire(timeout=0)
            except Timeout:
                say(f"Another notebook is downloading {self.filename}. Waiting for it.")
                lock.acquire()
            if not self.path.exists():
                self._download()
        except CompanionError:
            raise
        except Exception as error:  # Each version of huggingface_hub has errors of its own.
            raise self._explained(error) from None
        finally:
            lock.release()
        return self.path

    def _download(self) -> None:
        # Not hf_hub_download, which throws away what an interrupted download had fetched.
        from huggingface_hub import get_hf_file_metadata, hf_hub_url
        from huggingface_hub.file_download import http_get

        url = hf_hub_url(self.repository, self.filename, revision=self.revision)
        listed = get_hf_file_metadata(url, token=False)
        size, partial = listed.size or 0, self.path.with_suffix(".partial")
        if partial.exists() and partial.stat().st_size > size:
            partial.unlink()
        with partial.open("ab") as file:
            done, free = file.tell(), shutil.disk_usage(partial.parent).free
            if size - done + SPARE_DISK > free:
                raise SetupError(
                    f"The download needs {in_words(size - done + SPARE_DISK)} of disk, and {partial.parent} has "
                    f"{in_words(free)}. Free some, or set HF_HOME to a folder on another disk. Then run the cell again."
                )
            so_far = f" {in_words(done)} is here already." if done else ""
            say(f"Downloading {self.filename} ({in_words(size)}) from {self.repository}. This happens once.{so_far}")
            http_get(url, file, resume_size=done, expected_size=listed.size, displayed_filename=self.filename)
        with partial.open("rb") as file:  # The hub's tag for a large file is its SHA-256.
            is_whole = len(listed.etag or "") != 64 or hashlib.file_digest(file, "sha256").hexdigest() == listed.etag
        if not is_whole:
            partial.unlink()
            raise SetupError(f"{self.filename} arrived damaged, and was deleted. Run the cell again to download it.")
        partial.replace(self.path)

    def _explained(self, error: Exception) -> SetupError:
        from huggingface_hub import constants

        if isinstance(error, OSError) and error.errno and not isinstance(error, ConnectionError | TimeoutError):
            return SetupError(
                f"{self.path} cannot be saved ({error.strerror}). "
                "Free some disk, or set HF_HOME to another folder. Then run the cell again."
            )
        status = getattr(getattr(error, "response", None), "status_code", None)
        return SetupError(
            f"{self.filename} could not be downloaded from {constants.ENDPOINT} "
            f"({f'HTTP {status}' if status else type(error).__name__}). Check your connection and run the cell again: "
            "it goes on where it stopped. With no internet, use a copy of the file: see docs/local.md."
        )
