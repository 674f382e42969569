"""Which recordings a folder of lessons uses, and what may safely be done to them."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from companion.cli.notebooks import notebooks_in
from companion.errors import SetupError
from companion.models.recordings import SHIPPED, Recordings


@dataclass
class ReplayLog:
    """What a kernel has written to the file that COMPANION_REPLAY_LOG names."""

    new: set[str] = field(default_factory=set)
    used: set[str] = field(default_factory=set)
    failure: str = ""

    @classmethod
    def read(cls, path: Path) -> "ReplayLog":
        log = cls()
        for line in path.read_bytes().split(b"\n")[:-1]:  # The last piece may be half written.
            kind, _, rest = line.decode("utf-8").strip().partition(" ")
            if kind == "failed":
                log.failure = log.failure or rest
            else:
                log.used.add(rest)
            if kind == "new":
                log.new.add(rest)
        return log

    def __str__(self) -> str:
        return f"{len(self.new)} new, {len(self.used - self.new)} reused"


def unused_recordings(recordings: Recordings, used: Iterable[str]) -> list[str]:
    """The recordings that are not in `used`, and that none of those continues."""
    needed: set[str] = set()
    for name in used:
        while name and name not in needed and recordings.has(name):
            needed.add(name)
            name = recordings.read(name)["request"].get("continues", "")
    return sorted(set(recordings.names()) - needed)


def recordings_for(folder: Path) -> Recordings:
    """The set that a notebook in `folder` replays when COMPANION_RECORDINGS is not set."""
    own = Recordings((folder / "recordings").resolve())
    return own if any(own.names()) else Recordings(SHIPPED.resolve())


def lessons_left_out(folder: Path, chosen: Iterable[Path]) -> list[str]:
    """The notebooks in `folder` that use the course, and so its recordings, but were not chosen."""
    names = {path.name for path in chosen}
    return [path.name for path in notebooks_in(folder) if path.name not in names and b"companion" in path.read_bytes()]


def refuse_to_mix(recordings: Recordings, model: str) -> None:
    if others := {recording["model"] for _, recording in recordings.readable()} - {model}:
        raise SetupError(
            f"The recordings in {recordings.folder} are from {', '.join(sorted(others))}, and a set is one model's. "
            f"Pass that name as --model, or give {model} a new folder with --out."
        )
