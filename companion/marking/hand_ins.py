"""Finding every file that was handed in, in folders and in ZIPs. No name from a ZIP is ever used as a path."""

import itertools
import re
import shutil
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO
from zipfile import ZipFile, ZipInfo

from companion.cli import notebooks
from companion.errors import SetupError

DEEPEST_ZIP = 4
"""ZIPs within one another, the export included."""
_NOTEBOOK_START = re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*"(cells|nbformat)"')
_NOTEBOOK_NAME = re.compile(r"\.ipynb(\.txt|\.json)?( ?\(\d+\))?$", re.IGNORECASE)  # Not `a.ipynb - Colab.pdf`.
_CLUTTER = re.compile(r"\..*|__MACOSX|__pycache__|site-packages|Thumbs\.db|desktop\.ini", re.DOTALL)
_ZIP_NAME = re.compile(r"\.zip( ?\(\d+\))?$", re.IGNORECASE)


@dataclass
class Allowance:
    """What a ZIP may hold, with all the ZIPs inside it."""

    files: int
    megabytes: float
    whole_class: bool = False


FOR_A_CLASS = Allowance(files=500_000, megabytes=20_000, whole_class=True)
FOR_A_STUDENT = Allowance(files=50_000, megabytes=1_000)


@dataclass(frozen=True)
class HandIn:
    given: Path
    """The argument under which it was found."""
    parts: tuple[str, ...]
    """The folders and ZIPs from there on, then its own name."""
    notebook: Path | None = None
    """Where it can be read, if it is a notebook."""
    problem: str = ""
    """Why a ZIP or a link could not be opened."""
    is_folder: bool = False

    @property
    def path(self) -> Path:
        return self.given.joinpath(*self.parts)


def collect(paths: Iterable[Path], unpack_into: Path, ignoring: Iterable[Path] = ()) -> list[HandIn]:
    """Every file and folder under `paths`, once, without the hidden ones that systems and Jupyter add."""
    seen = {path.resolve() for path in ignoring}
    copies = (unpack_into / str(number) for number in itertools.count())
    found: list[HandIn] = []
    for given in paths:
        if not given.exists():
            raise SetupError(
                f"There is no file or folder at {given}. Check the spelling, and quote a path with spaces."
            )
        found += _Finder(given, copies, seen).on_disk(given, ())
    return found


def is_zip_name(name: str) -> bool:
    return bool(_ZIP_NAME.search(name))


def _is_notebook(name: str, file: IO[bytes]) -> bool:
    return bool(_NOTEBOOK_NAME.search(name) or _NOTEBOOK_START.match(file.read(200)))


class _OverLimit(Exception):
    pass


@dataclass
class _Finder:
    given: Path
    copies: Iterator[Path]
    seen: set[Path]

    def on_disk(self, path: Path, parts: tuple[str, ...]) -> list[HandIn]:
        if len(parts) > 1 and path.is_symlink():  # In a student's folder, it may lead to anyone's work.
            return [HandIn(self.given, parts, problem="It is a link, and links are not followed.")]
        if path.resolve() in self.seen:
            return []
        self.seen.add(path.resolve())
        try:
            if path.is_dir():
                entries = (entry for entry in sorted(path.iterdir()) if not _CLUTTER.fullmatch(entry.name))
                inside = [found for entry in entries for found in self.on_disk(entry, (*parts, entry.name))]
                return [HandIn(self.given, parts, is_folder=True), *inside]
            if not path.is_file():
                return [HandIn(self.given, parts, problem="It is not an ordinary file.")]
            with path.open("rb") as file:
                if is_zip_name(path.name):
                    return self._in_zip(file, parts, 1, None)
                return [HandIn(self.given, parts, path if _is_notebook(path.name, file) or not parts else None)]
        except OSError as error:
            return [HandIn(self.given, parts, problem=f"It cannot be read ({error.strerror}).")]

    def _in_zip(self, file: IO[bytes], parts: tuple[str, ...], depth: int, left: Allowance | None) -> list[HandIn]:
        """A student's bad ZIP is that student's problem. A bad export stops the command."""
        outermost = not left or left.whole_class
        limit = FOR_A_STUDENT if parts else FOR_A_CLASS
        own = replace(limit) if outermost or not left else left
        try:
            if depth > DEEPEST_ZIP:
                return [HandIn(self.given, parts, problem=f"ZIPs are opened only {DEEPEST_ZIP} deep. Unpack it.")]
            with _open_zip(file) as archive:
                members = sorted(archive.infolist(), key=lambda member: member.filename)
                own.files -= len(members)
                if own.files < 0:
                    raise _OverLimit
                inside = [found for member in members for found in self._member(archive, member, parts, depth, own)]
            return [HandIn(self.given, parts, is_folder=True), *inside]
        except _OverLimit:
            if not outermost:
                raise
            problem = f"It holds over {limit.files:,} files, or {limit.megabytes:,} MB of notebooks and ZIPs. Split it."
        except Exception:  # zipfile raises many kinds for a damaged file.
            problem = "It is not a readable ZIP. Download it again."
        finally:
            if left and own is not left:
                left.megabytes -= limit.megabytes - own.megabytes
                left.files -= limit.files - max(own.files, 0)
        if not parts:
            raise SetupError(f"{self.given} cannot be marked. {problem}")
        return [HandIn(self.given, parts, problem=problem)]

    def _member(
        self, archive: ZipFile, member: ZipInfo, outer: tuple[str, ...], depth: int, left: Allowance
    ) -> list[HandIn]:
        names = [name for name in re.split(r"[/\\]", member.filename) if name not in ("", ".", "..")]
        kept = list(itertools.takewhile(lambda name: not _CLUTTER.fullmatch(name), names))
        parts = (*outer, *(unicodedata.normalize("NFC", name) for name in kept))
        if kept != names or not names or member.filename.endswith(("/", "\\")):
            return [HandIn(self.given, parts, is_folder=True)]
        is_zip, megabytes = is_zip_name(parts[-1]), member.file_size / 1e6  # zipfile reads no more than it states.
        try:
            with archive.open(member) as file:
                if not (is_zip or _is_notebook(parts[-1], file)):
                    return [HandIn(self.given, parts)]
                if megabytes > (most := FOR_A_STUDENT.megabytes if is_zip else notebooks.LARGEST_MB):
                    return [HandIn(self.given, parts, problem=f"It is over the limit of {most:,} MB.")]
                if megabytes > left.megabytes or left.files < 0:
                    raise _OverLimit
                left.megabytes -= megabytes
                file.seek(0)
                with (copy := next(self.copies)).open("wb") as out:
                    shutil.copyfileobj(file, out)
        except _OverLimit:
            raise
        except Exception as error:
            cause = error.strerror if isinstance(error, OSError) else "it is damaged, or has a password"
            return [HandIn(self.given, parts, problem=f"It cannot be unpacked: {cause}.")]
        if not is_zip:
            return [HandIn(self.given, parts, copy)]
        with copy.open("rb") as inner:
            found = self._in_zip(inner, parts, depth + 1, left)
        copy.unlink()
        return found


def _open_zip(file: IO[bytes]) -> ZipFile:
    try:
        return ZipFile(file, metadata_encoding="utf-8")  # A Mac writes UTF-8 names, and does not say so.
    except UnicodeDecodeError:
        return ZipFile(file)
