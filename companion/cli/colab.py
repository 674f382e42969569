"""`companion colab`: editions of the lessons that need nothing beside them."""

import base64
import hashlib
import io
import json
import lzma
import posixpath
import re
from argparse import ArgumentParser, Namespace
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote
from zipfile import ZipFile, ZipInfo

from nbformat import NotebookNode, reads, writes
from nbformat.v4 import new_code_cell, new_markdown_cell, upgrade

from companion.cli import exports
from companion.cli.folders import make_folder
from companion.cli.notebooks import LESSONS, PACKAGE, for_reading, read_notebook, write_notebook
from companion.errors import SetupError
from companion.models.recordings import SHIPPED, Recordings, recordings_for
from companion.text import count, say

MARK = "companion_colab_edition"
COLAB = "https://colab.research.google.com"
NOT_PACKED = {"__pycache__", "deck", "lessons", "manual", "pyproject.toml", "recordings"}

PACKED_SETUP = """\
# @title Set-up: run it and move on. It installs the course, which is packed inside this cell.
from importlib.util import find_spec

if not find_spec("companion"):
    import base64
    import io
    import lzma
    import zipfile

    packed = "{packed}"
    course = zipfile.ZipFile(io.BytesIO(lzma.decompress(base64.b64decode(packed))))
    exec(course.read("companion/colab_setup.py"), {{"course": course}})"""

GIT_SETUP = """\
# @title Set-up: run it and move on. It installs the course from its repository.
from importlib.util import find_spec

if not find_spec("companion"):
    import io
    import os
    import subprocess
    import tempfile
    import zipfile

    with tempfile.TemporaryDirectory() as clone:
        command = {clone!r}
        git = subprocess.run([*command, clone], capture_output=True, env=os.environ | {{"GIT_TERMINAL_PROMPT": "0"}})
        if git.returncode:
            raise SystemExit(f"The course could not be fetched. Is its repository public?\\n{{git.stderr.decode()}}")
        archive = subprocess.check_output(["git", "archive", "--format=zip", "HEAD"], cwd=clone)
    course = zipfile.ZipFile(io.BytesIO(archive))
    if "companion/colab_setup.py" not in course.namelist():
        raise SystemExit("The course is not at the top of that repository. Ask for a new copy of this lesson.")
    exec(course.read("companion/colab_setup.py"), {{"course": course}})"""


@dataclass(frozen=True)
class Repository:
    url: str
    branch: str | None

    @classmethod
    def parse(cls, address: str) -> "Repository":
        if re.match(r"[\w+]+://[^/]*@", address):  # Not quoted back, since it may hold a token.
            raise SetupError("--repo holds a user name or token, which every learner would see. Give a public address.")
        match = re.fullmatch(
            r"(?:git\+)?((?:https?://[^/\s]+|file://)/[^@?#\s]+?)/*(?:@(\w[\w./-]*))?", address.strip()
        )
        if not match:
            raise SetupError("--repo must be an address that Colab can clone: https://HOST/OWNER/NAME[@BRANCH].")
        repository = cls(*match.groups())
        if repository.on_github and repository.on_github.count("/") != 1:
            raise SetupError("--repo is not a repository's own address. Give https://github.com/OWNER/NAME[@BRANCH].")
        return repository

    @property
    def on_github(self) -> str | None:
        """OWNER/NAME. Colab opens notebooks from no other git host."""
        match = re.fullmatch(r"https?://(?:www\.)?github\.com/(.+?)(?:\.git)?", self.url, re.IGNORECASE)
        return match[1] if match else None

    def page(self, site: str, path: str) -> str:
        return f"{site}/{self.on_github}/blob/{self.branch or 'main'}/{quote(path, safe='/#%')}"


def configure(parser: ArgumentParser) -> None:
    exports.add_arguments(parser)
    parser.add_argument(
        "--repo",
        metavar="URL",
        help="install from this public git address (URL or URL@BRANCH), and not from a copy packed in each edition; "
        "on GitHub, also add Open in Colab badges",
    )


def run(args: Namespace) -> int:
    repository = None if args.repo is None else Repository.parse(args.repo)
    targets = exports.plan(args.lessons, args.out, ".ipynb", MARK)
    recordings = {lesson: recordings_for(lesson.parent).folder for lesson in targets.values()}
    setups = {folder: setup_source(repository, folder) for folder in set(recordings.values())}
    make_folder(args.out)
    place = place_in_repository(args.out)
    editions = {target.name for target in targets}

    def address_of(link: str) -> str | None:
        if not (repository and repository.on_github):
            return None
        if link.partition("#")[0] in editions:
            return repository.page(f"{COLAB}/github", posixpath.normpath(f"{place}/{link}"))
        return repository.page("https://github.com", posixpath.normpath(f"notebooks/{link}"))

    edited = [target for target in targets if target.exists() and not is_as_written(read_notebook(target))]
    for number, (target, lesson) in enumerate(targets.items(), 1):
        if target in edited:
            say(f"[{number}/{len(targets)}] {target} may hold your own changes, so it is left alone.")
            continue
        notebook = read_notebook(lesson)
        exports.relink(notebook, address_of)
        write_notebook(edition(notebook, setups[recordings[lesson]], badge=address_of(target.name)), target)
        say(f"[{number}/{len(targets)}] {target}")
    if repository and repository.on_github:
        say(f"The badges work once these files are in {place}/ on the branch {repository.branch or 'main'}.")
    else:
        say("In Colab, choose File > Upload notebook, then Runtime > Run all.")
    if edited:
        say(
            f"{count(len(edited), 'edition')} not written. To get a new one, rename or delete yours and run this again."
        )
    return 1 if edited else 0


def fingerprint(notebook: NotebookNode) -> str:
    metadata = {name: value for name, value in notebook.metadata.items() if name != MARK}
    return hashlib.sha256(json.dumps([notebook.cells, metadata], sort_keys=True).encode()).hexdigest()


def is_as_written(notebook: NotebookNode) -> bool:
    return bool(notebook.metadata.get(MARK) == fingerprint(notebook))


def edition(notebook: NotebookNode, setup: str, badge: str | None) -> NotebookNode:
    """The lesson with `setup` as its first code cell."""
    notebook = for_reading(upgrade(notebook))
    cells = [cell for cell in notebook.cells if not exports.is_setup(cell) and cell.get("id") != "colab-badge"]
    folded = {"tags": ["setup"], "cellView": "form", "jupyter": {"source_hidden": True}}
    first_code = next((index for index, cell in enumerate(cells) if cell.cell_type == "code"), len(cells))
    cells.insert(first_code, new_code_cell(setup, id="colab-setup", metadata=folded))
    if badge:
        image = f"![Open in Colab]({COLAB}/assets/colab-badge.svg)"
        cells.insert(0, new_markdown_cell(f"[{image}]({badge})", id="colab-badge"))
    notebook.cells = cells
    notebook.metadata[MARK] = fingerprint(reads(writes(notebook), 4))  # As it will be read: saving drops some fields.
    return notebook


def setup_source(repository: Repository | None, recordings: Path) -> str:
    if not repository:
        return PACKED_SETUP.format(packed=packed_course(recordings))
    if recordings != SHIPPED.resolve():
        raise SetupError(f"These lessons replay from {recordings}, which --repo would leave behind. Leave --repo out.")
    branch = [f"--branch={repository.branch}"] if repository.branch else []
    return GIT_SETUP.format(clone=["git", "clone", "--quiet", "--depth=1", *branch, repository.url])


def packed_course(recordings: Path) -> str:
    """The smallest project that pip can install, as text. Compressed as a whole, since recordings are much alike."""
    files = {
        "pyproject.toml": (LESSONS.parent / "pyproject.toml").read_bytes(),
        "README.md": b"",
        "docs/.keep": b"",
        "notebooks/.keep": b"",
    }
    for path in sorted(PACKAGE.rglob("*")):
        inside = path.relative_to(PACKAGE.parent)
        # No hidden file is packed: one may be a .env with a key in it.
        if path.is_file() and not any(part in NOT_PACKED or part.startswith(".") for part in inside.parts):
            files[inside.as_posix()] = path.read_bytes()
    for name in sorted(Recordings(recordings).names()):
        files[f"companion/recordings/{name}"] = (recordings / name).read_bytes()
    archive = io.BytesIO()
    with ZipFile(archive, "w") as course:
        for name, content in files.items():
            course.writestr(ZipInfo(name), content)  # ZipInfo has a fixed date, so an edition is the same each time.
    return base64.b64encode(lzma.compress(archive.getvalue())).decode("ascii")


def place_in_repository(out: Path) -> str:
    """Where the editions will be once they are committed: their path in this clone, or else the folder's name."""
    out = out.resolve()
    top = next((folder for folder in (out, *out.parents) if (folder / ".git").exists()), out.parent)
    return out.relative_to(top).as_posix()
