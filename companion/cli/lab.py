"""`companion lab`: copy the lessons to a folder of the learner's own, and open the first in JupyterLab."""

import os
import sysconfig
from argparse import ArgumentParser, Namespace
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import quote

from companion.cli.folders import make_folder
from companion.cli.notebooks import LESSONS, find_notebooks, notebooks_in, read_notebook, write_notebook
from companion.cli.recording_sets import recordings_for
from companion.errors import SetupError
from companion.text import say

OWN_FOLDER = "my-lessons"


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "A lesson that is already in the folder is never replaced. For a fresh one, rename or delete yours."
    parser.add_argument("folder", nargs="?", type=Path, help=f"where your copy is kept (default: {OWN_FOLDER})")
    parser.add_argument("--copy-only", action="store_true", help="copy the lessons, and do not start JupyterLab")
    parser.add_argument("--no-browser", action="store_true", help="print the address, and do not open a browser")
    parser.add_argument("--port", type=int, help="the port to listen on (default: the first free one from 8888)")


def run(args: Namespace) -> int:
    here = Path.cwd()
    folder = (args.folder or (here if here.name == OWN_FOLDER else here / OWN_FOLDER)).resolve()
    if args.port is not None and not 0 < args.port < 65536:
        raise SetupError(f"There is no port {args.port}. Give a number from 1 to 65535, or leave --port out.")
    first, *_ = copy_lessons(folder)
    say(f"Your lessons are in {folder}")
    if not args.copy_only:
        options = ["--no-browser"] * args.no_browser + [f"--port={args.port}"] * bool(args.port)
        start_jupyterlab(first, options)
    return 0


def copy_lessons(folder: Path) -> list[Path]:
    """Add the lessons that the folder lacks, and return the paths of all."""
    if folder.is_relative_to(LESSONS.resolve()):
        raise SetupError(f"{folder} is among the course's originals. Choose another folder for your own copy.")
    make_folder(folder)
    if recordings_for(folder).folder.is_relative_to(folder / "recordings") and notebooks_in(folder):
        return notebooks_in(folder)  # An instructor's own set. The course's lessons could not replay from it.
    lessons = {folder / lesson.name: lesson for lesson in find_notebooks([LESSONS])}
    for copy, lesson in lessons.items():
        if not os.path.lexists(copy):
            write_notebook(read_notebook(lesson), copy)
    return list(lessons)


def start_jupyterlab(lesson: Path, options: list[str]) -> None:
    if not find_spec("jupyterlab"):
        raise SetupError("JupyterLab is not installed in this Python. Run: python -m pip install jupyterlab")
    # The kernel and the `companion` command must be this install's, even if another Python has a Jupyter too.
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)])
    os.chdir(lesson.parent)
    say("Starting JupyterLab. Keep this window open while you work. To stop, press Ctrl+C twice.")
    from jupyterlab.labapp import LabApp

    place = [f"--ServerApp.root_dir={lesson.parent}", f"--LabApp.default_url=/lab/tree/{quote(lesson.name)}"]
    LabApp.launch_instance([*place, "--allow-root", *options])  # Root is the only user in many containers.
