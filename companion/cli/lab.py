"""`companion lab`: keep a copy of the lessons in a folder of the learner's own, and open it in JupyterLab."""

import os
import sysconfig
from argparse import ArgumentParser, Namespace
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import quote

from companion.cli.folders import make_folder
from companion.cli.my_lessons import JUPYTER_SETTINGS
from companion.cli.my_lessons.home import HOME, write_home
from companion.cli.my_lessons.manual import copy_manual
from companion.cli.my_lessons.upgrade import bring_up_to_date
from companion.cli.notebooks import LESSONS, notebooks_in
from companion.errors import SetupError
from companion.models.recordings import recordings_for
from companion.text import say

OWN_FOLDER = "my-lessons"


def configure(parser: ArgumentParser) -> None:
    parser.epilog = (
        "When a lesson has changed, you get the new one with your answers in it, and your old file is kept. "
        "For a fresh lesson, rename or delete yours."
    )
    parser.add_argument("folder", nargs="?", type=Path, help=f"where your copy is kept (default: {OWN_FOLDER})")
    parser.add_argument("--copy-only", action="store_true", help="copy the lessons, and do not start JupyterLab")
    parser.add_argument("--no-browser", action="store_true", help="print the address, and do not open a browser")
    parser.add_argument("--port", type=int, help="the port to listen on (default: the first free one from 8888)")


def run(args: Namespace) -> int:
    here = Path.cwd()
    folder = (args.folder or (here if here.name == OWN_FOLDER else here / OWN_FOLDER)).resolve()
    if args.port is not None and not 0 < args.port < 65536:
        raise SetupError(f"There is no port {args.port}. Give a number from 1 to 65535, or leave --port out.")
    first_page = prepare(folder)
    say(f"Your lessons are in {folder}")
    if not args.copy_only:
        options = ["--no-browser"] * args.no_browser + [f"--port={args.port}"] * bool(args.port)
        start_jupyterlab(first_page, options)
    return 0


def prepare(folder: Path) -> Path:
    """Bring the folder up to date, and return what to open: the first lesson for a new learner, and else the home."""
    if folder.is_relative_to(LESSONS.resolve()):
        raise SetupError(f"{folder} is among the course's originals. Choose another folder for your own copy.")
    make_folder(folder)
    present = notebooks_in(folder)
    if present and recordings_for(folder).folder == (folder / "recordings").resolve():
        # Its lessons go with its own recordings, from which the course's could not replay.
        return folder / HOME if (folder / HOME).exists() else present[0]
    lessons = {folder / lesson.name: lesson for lesson in notebooks_in(LESSONS)}
    for copy, lesson in lessons.items():
        if news := bring_up_to_date(copy, lesson):
            say(news)
    copy_manual(folder)
    write_home(folder)
    return folder / HOME if lessons.keys() & present else next(iter(lessons))


def start_jupyterlab(page: Path, options: list[str]) -> None:
    if not find_spec("jupyterlab"):
        raise SetupError("JupyterLab is not installed in this Python. Run: python -m pip install jupyterlab")
    # The kernel and the `companion` command must be this install's, even if another Python has a Jupyter too.
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"
    os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)])
    settings = [str(JUPYTER_SETTINGS), os.environ.get("JUPYTER_CONFIG_PATH")]
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, settings))
    os.chdir(page.parent)
    say("Starting JupyterLab. Keep this window open while you work. To stop, press Ctrl+C twice.")
    from jupyterlab.labapp import LabApp

    place = [f"--ServerApp.root_dir={page.parent}", f"--LabApp.default_url=/lab/tree/{quote(page.name)}"]
    LabApp.launch_instance([*place, "--allow-root", *options])  # Root is the only user in many containers.
