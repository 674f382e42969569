"""Open the course. The first run installs what it needs into .venv-course, beside this file.

python start.py           open your own copy of the lessons in JupyterLab
python start.py test      run the tests; further words go to pytest
python start.py doctor    or any other `companion` command: lab, check, record, colab, slides
"""

# Any Python must be able to read this file and say that it is too old: so no f-strings, and this check comes first.
import sys

if sys.version_info < (3, 11):
    sys.exit(
        "This course needs Python 3.11 or newer, and this is Python %d.%d. "
        "Install a newer one from https://www.python.org/downloads/ and run this again." % sys.version_info[:2]
    )

import argparse
import hashlib
import os
import sqlite3
import subprocess
import sysconfig
import venv
from contextlib import closing, suppress
from importlib.util import find_spec
from pathlib import Path

COURSE = Path(__file__).resolve().parent
ENV = COURSE / ".venv-course"
PYTHON = ENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
FINISHED = ENV / "finished.txt"
LOCK = COURSE / ".venv-course.lock"
SETTINGS = [COURSE / "pyproject.toml", COURSE / "constraints.txt"]


def fingerprint():
    """Changes when the install has to be made again: new versions, or a folder that has moved."""
    return hashlib.sha256(b"".join([os.fsencode(ENV)] + [path.read_bytes() for path in SETTINGS])).hexdigest()


def is_installed():
    return PYTHON.exists() and FINISHED.exists() and FINISHED.read_text(encoding="utf-8") == fingerprint()


def install():
    """Start from nothing and mark the end last, so that an interrupted install is simply made again."""
    print("Installing the course into " + ENV.name + ". This happens once, and takes a few minutes.")
    sys.stdout.flush()
    own_pip = find_spec("ensurepip") is not None  # Debian and Ubuntu leave it out.
    FINISHED.unlink(missing_ok=True)
    venv.create(ENV, clear=True, symlinks=os.name != "nt", with_pip=own_pip)
    pip = [PYTHON, "-m", "pip"] if own_pip else [sys.executable, "-m", "pip", "--python", PYTHON]
    options = ["--disable-pip-version-check", "--no-compile", "--constraint", "constraints.txt"]
    subprocess.run(pip + ["install"] + options + ["--editable", ".[local,test]"], cwd=COURSE, check=True)
    # Python 3.11 on Windows misreads accents in a .pth file. A relative path has none.
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(ENV)}))
    for link in packages.glob("*first_agent_companion.pth"):
        link.write_text(os.path.relpath(COURSE, packages) + "\n", encoding="utf-8")
    FINISHED.write_text(fingerprint(), encoding="utf-8")


def install_alone():
    """Two windows must not install at once. SQLite's lock works on every system, and ends with its process."""
    LOCK.touch()
    with closing(sqlite3.connect(LOCK, timeout=0)) as lock:
        lock.execute("BEGIN EXCLUSIVE")
        install()


def run(words, folder=None):
    # With -P, nothing is imported from the current folder, which may hold a student's openai.py.
    child = subprocess.Popen([PYTHON, "-P", "-m"] + words, cwd=folder)
    while True:
        with suppress(KeyboardInterrupt):  # Ctrl+C reaches the child too, which may want to ask or to save.
            return child.wait()


def names_a_folder(lab_words):
    parser = argparse.ArgumentParser(add_help=False)
    parser.add_argument("--port", nargs="?")
    parser.add_argument("folder", nargs="?")
    return parser.parse_known_args(lab_words)[0].folder is not None


def main(words):
    if words[:1] in (["-h"], ["--help"]):
        print(__doc__)
        return 0
    if not all(path.exists() for path in SETTINGS):
        return "The rest of the course is not beside start.py. Extract the whole ZIP, and run it from that folder."
    try:
        if not is_installed():
            install_alone()
    except sqlite3.OperationalError:
        return "Another window is installing the course. When it has finished, run this again."
    except KeyboardInterrupt:
        return "Stopped. Run the same command again to finish installing."
    except subprocess.CalledProcessError:
        return (
            "The install failed; the cause is above. Check your connection, and run the same command again.\n"
            "If it mentions long paths, first move this folder to a short one, such as C:\\course."
        )
    except OSError as error:
        return "Cannot install here (%s). Close JupyterLab, or move the course to a folder of your own." % error
    if words[:1] == ["test"]:
        return run(["pytest", "--numprocesses=auto", "--maxprocesses=4"] + words[1:], COURSE)
    if not words or words[0].startswith("-"):
        words = ["lab"] + words
    if words[0] == "lab" and not names_a_folder(words[1:]):  # The one my-lessons, wherever this is run from.
        return run(["companion"] + words, COURSE)
    return run(["companion"] + words)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
