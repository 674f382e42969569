"""The file that COMPANION_REPLAY_LOG names, through which a kernel tells `companion record` what its calls did."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Self


def log(event: Literal["old", "new", "waiting", "failed"], detail: str) -> None:
    if path := os.environ.get("COMPANION_REPLAY_LOG"):
        with open(path, "a", encoding="utf-8") as file:
            file.write(f"{event} {' '.join(detail.split())}\n")


@dataclass
class ReplayLog:
    new: set[str] = field(default_factory=set)
    used: set[str] = field(default_factory=set)
    waits: list[str] = field(default_factory=list)
    failure: str = ""

    @classmethod
    def read(cls, path: Path) -> Self:
        seen = cls()
        for line in path.read_bytes().split(b"\n")[:-1]:  # The last piece may be half written.
            event, _, detail = line.decode("utf-8").strip().partition(" ")
            if event == "failed":
                seen.failure = seen.failure or detail
            elif event == "waiting":
                seen.waits.append(detail)
            else:
                seen.used.update(detail.split())  # One call for embeddings uses a recording for each text.
            if event == "new":
                seen.new.update(detail.split())
        return seen

    def __str__(self) -> str:
        return f"{len(self.new)} new, {len(self.used - self.new)} reused"
