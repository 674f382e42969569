"""The system's own sandbox. In it a process can read Python and the course, write in one folder, and do no more."""

import os
import shutil
import site
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from companion.cli.notebooks import PACKAGE

_SYSTEM = [
    *(f"{root}/{name}" for root in ("", "/usr", "/usr/local") for name in ("bin", "lib", "lib64")),
    *(f"/usr/share/{name}" for name in ("fonts", "zoneinfo", "locale", "ca-certificates")),
    *(f"/etc/{name}" for name in ("ld.so.cache", "localtime", "mime.types", "ssl/certs", "ssl/openssl.cnf")),
    "/nix/store",
]


class Sandbox:
    """No sandbox at all: the command runs as it is."""

    name = "no sandbox"

    def around(self, command: list[str], scratch: Path) -> list[str]:
        return command

    def import_path(self, scratch: Path) -> dict[str, str]:
        return {"PYTHONPATH": os.pathsep.join([str(PACKAGE.resolve().parent), *site_folders()])}

    def shows(self, path: Path) -> bool:
        """Would a student's code be able to read this, although there is a sandbox?"""
        return type(self) is not Sandbox and any(path.resolve().is_relative_to(shown.resolve()) for shown in readable())

    def works(self) -> bool:
        with TemporaryDirectory(prefix="companion-check-") as folder:
            command = self.around([sys.executable, "-I", "-S", "-c", "import ssl"], Path(folder).resolve())
            return subprocess.run(command, cwd=folder, capture_output=True).returncode == 0


class Bubblewrap(Sandbox):
    """New namespaces, in which the rest of the computer does not exist."""

    name = "bubblewrap"

    def around(self, command: list[str], scratch: Path) -> list[str]:
        shown = [word for path in map(str, readable()) for word in ("--ro-bind", path, path)]
        return [
            *[shutil.which("bwrap") or "bwrap", "--unshare-all", "--die-with-parent", "--cap-drop", "ALL", *shown],
            *["--dev", "/dev", "--proc", "/proc", "--bind", str(scratch), str(scratch)],
            *["--remount-ro", "/proc", "--remount-ro", "/dev", "--remount-ro", "/", "--", *command],
        ]

    def works(self) -> bool:
        return bool(shutil.which("bwrap")) and super().works()


class Landlock(Sandbox):
    """Part of Linux itself, so it needs no install, and it works inside most containers."""

    name = "Landlock"

    def around(self, command: list[str], scratch: Path) -> list[str]:
        launcher = Path(__file__).with_name("landlock.py")
        return [sys.executable, "-I", "-S", str(launcher), str(scratch), *map(str, readable()), "--", *command]

    def import_path(self, scratch: Path) -> dict[str, str]:
        """Python has to list the folder that holds a package, and a checkout's may hold the class's work too."""
        (scratch / "course").mkdir()
        (scratch / "course" / PACKAGE.name).symlink_to(PACKAGE.resolve())
        return {"PYTHONPATH": os.pathsep.join([str(scratch / "course"), *site_folders()])}


def best_sandbox() -> Sandbox:
    kinds = [Bubblewrap(), Landlock()] if sys.platform == "linux" else []
    return next((sandbox for sandbox in kinds if sandbox.works()), Sandbox())


def site_folders() -> list[str]:
    """Installed packages that a process with another home folder would not find by itself."""
    return [site.getusersitepackages()] if site.ENABLE_USER_SITE else []


@cache
def readable() -> list[Path]:
    """Never a whole prefix or import folder: it may also be where the instructor keeps their work."""
    prefixes = {sys.prefix, sys.base_prefix, sys.base_exec_prefix}
    python = [Path(prefix, name) for prefix in prefixes for name in ("bin", "lib", "lib64", "pyvenv.cfg")]
    packages = [Path(folder) for folder in [*sys.path, *site_folders()] if folder.endswith("-packages")]
    paths = {*map(Path, _SYSTEM), *python, *packages, *_folders_of(Path(sys.executable)), PACKAGE.resolve()}
    return sorted(path for path in paths if path.exists() and not any(parent in paths for parent in path.parents))


def _folders_of(program: Path) -> Iterator[Path]:
    """A virtual environment's Python is a link, perhaps to another link."""
    yield program.parent
    if program.is_symlink():
        yield from _folders_of(Path(os.path.normpath(program.parent / program.readlink())))
