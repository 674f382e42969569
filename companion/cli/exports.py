"""What `companion colab` and `companion slides` share: each writes one file a lesson into a folder."""

import re
from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path

from nbformat import NotebookNode

from companion.cli.notebooks import choose_lessons
from companion.errors import SetupError

CODE_OR_LINK = re.compile(r"(?s:(`+).*?\1)|(?<!!)\[(?P<text>[^\[\]]+)\]\((?!\w+:|#)(?P<target>[^()\s]+)\)")
"""A Markdown link to a file. Code is matched too, so that `tools[name](city)` is passed over."""


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("out", type=Path, metavar="OUT", help="the folder to write to")
    parser.add_argument("lessons", nargs="*", metavar="LESSON", help="a lesson's number, name or path (default: all)")


def plan(words: list[str], out: Path, suffix: str, mark: str) -> dict[Path, Path]:
    """Each file to write, with its lesson. A file is replaced only if it holds `mark`, as an earlier export does."""
    if re.fullmatch(r"\d\d?(_\w+)?|.*\.ipynb", str(out)):
        raise SetupError(f"{out} looks like a lesson, but the folder to write to comes first, as in: my-folder {out}")
    targets: dict[Path, Path] = {}
    for lesson in choose_lessons(words):
        target = out / f"{lesson.stem}{suffix}"
        if target in targets:
            raise SetupError(f"{targets[target]} and {lesson} would both become {target}. Rename one of them.")
        if target.exists() and mark.encode() not in target.read_bytes():
            raise SetupError(f"{target} was not made by this command, so it is left alone. Choose another folder.")
        targets[target] = lesson
    return targets


def is_setup(cell: NotebookNode) -> bool:
    return "setup" in cell.metadata.get("tags", [])


def relink(notebook: NotebookNode, address_of: Callable[[str], str | None]) -> None:
    """An export has no course beside it. A link to a file gets a new address, or becomes the file's name."""

    def replace(match: re.Match[str]) -> str:
        if not match["target"]:
            return match[0]
        if address := address_of(match["target"]):
            return f"[{match['text']}]({address})"
        name = match["target"].partition("#")[0].removeprefix("../")
        return match["text"] if name in match["text"] else f"{match['text']} (`{name}`)"

    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = CODE_OR_LINK.sub(replace, cell.source)
