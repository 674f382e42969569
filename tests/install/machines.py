"""What a new user starts from: a download of the course, and a Python that has never seen it."""

import os
import shutil
import subprocess
import venv
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

ROOT = Path(__file__).parents[2]
FIRST_RUN = "import companion; print(companion.__file__, companion.run_agent('What is 15% of 87?', show=False).answer)"


def run(*command, cwd, **settings):
    """The output of a command that must succeed."""
    env = os.environ | {"PYTHONIOENCODING": "utf-8"} | settings
    done = subprocess.run(
        command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", timeout=3000
    )
    assert done.returncode == 0, f"{command}\n{done.stdout[-20_000:]}\n{done.stderr[-5_000:]}"
    return done.stdout


def course_files():
    """Every file that a commit of this folder would hold."""
    names = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split("\0")
    return [name for name in names if (ROOT / name).is_file()]


def download(path, top="", crlf=False):
    """The course as a ZIP. GitHub puts it in a top folder; a clone made on Windows may have CRLF line ends."""
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for name in course_files():
            content = (ROOT / name).read_bytes()
            archive.writestr(top + name, content.replace(b"\n", b"\r\n") if crlf and b"\0" not in content else content)
    return path


def python_in(folder):
    return folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def new_python(folder):
    venv.create(folder, with_pip=True)
    return python_in(folder)


def micromamba(*words, cwd):
    assert shutil.which("micromamba"), "This test needs micromamba on PATH."
    return run("micromamba", *words, cwd=cwd)


def snapshot(folder):
    """Each file's size and time of last change, without Python's own cache."""
    files = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path: (path.stat().st_size, path.stat().st_mtime_ns) for path in files}
