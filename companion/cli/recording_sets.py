"""Which recordings a folder of lessons uses, and what may safely be done to them."""

from collections.abc import Iterable
from pathlib import Path

from companion.cli.notebooks import notebooks_in
from companion.models.recordings import Recordings


def unused_recordings(recordings: Recordings, used: Iterable[str]) -> list[str]:
    """The recordings that are not in `used`, and that none of those continues."""
    needed: set[str] = set()
    for name in used:
        while name and name not in needed and recordings.has(name):
            needed.add(name)
            name = recordings.read(name)["request"].get("continues", "")
    return sorted(set(recordings.names()) - needed)


def lessons_left_out(folder: Path, chosen: Iterable[Path]) -> list[str]:
    """The notebooks in `folder` that use the course, and so its recordings, but were not chosen."""
    names = {path.name for path in chosen}
    return [path.name for path in notebooks_in(folder) if path.name not in names and b"companion" in path.read_bytes()]
