"""The lessons: all of them under nbval, each by itself, and the memory of a replayed run."""

import os
import re
import sys
import time
from pathlib import Path
from statistics import median
from unittest.mock import patch

from companion.cli.notebooks import LESSONS, notebook_client, notebooks_in, read_notebook
from tests.benchmark.contenders import BARE
from tests.benchmark.loops import fresh_start
from tests.benchmark.processes import Worker, python, require
from tests.benchmark.report import Goal, Section, figure, table

MEMORY_ROUNDS = 3


def beyond_kernel_start(path: Path) -> float:
    """Seconds from a fresh kernel's being ready to the end of the last cell. That includes every import."""
    marks = []

    def mark(**_) -> None:
        marks.append(time.perf_counter())

    client = notebook_client(read_notebook(path), path.parent, on_notebook_start=mark, on_cell_executed=mark)
    with patch.dict(os.environ, COMPANION_REPLAY_ONLY="1"):
        client.execute()
    return marks[-1] - marks[0]


def under_nbval() -> tuple[float, int]:
    """The seconds of the whole pytest command, and how many cells passed."""
    started = time.perf_counter()
    printed = python("-m", "pytest", LESSONS, "--numprocesses=2", "--quiet", "-p", "no:cacheprovider")
    return time.perf_counter() - started, int(re.findall(r"(\d+) passed", printed)[-1])


def replayed_megabytes() -> float:
    with Worker("replay", "with_replay") as worker:
        outcome = worker.do("", [], {})
    require(outcome and "13.05" in (outcome.get("answer") or ""), f"The replayed run went wrong: {outcome}")
    return outcome["megabytes"]


def measure() -> Section:
    lessons = notebooks_in(LESSONS)
    require(lessons, f"There are no lessons in {LESSONS}.")
    python("-c", "import companion.exercises, matplotlib.pyplot")  # Bytecode and the font cache are made only once.
    print("  under nbval", file=sys.stderr)
    together, cells = under_nbval()
    print("  one by one", file=sys.stderr)
    alone = {path.stem: beyond_kernel_start(path) for path in lessons}
    replayed = median(replayed_megabytes() for _ in range(MEMORY_ROUNDS))
    bare = median(fresh_start(BARE)[1] for _ in range(MEMORY_ROUNDS))
    slowest = max(alone, key=alone.get)
    goals = [
        Goal(f"All {len(lessons)} lessons under nbval ({cells} cells), on two cores", together, 60, " s"),
        Goal(f"The slowest replayed lesson beyond kernel start ({slowest})", alone[slowest], 5, " s"),
        Goal(
            f"Peak memory of a replayed run ({figure(replayed)} MB), against the bare SDK ({figure(bare)} MB)",
            replayed / bare,
            1.25,
            "×",
        ),
    ]
    rows = [[name, figure(seconds)] for name, seconds in alone.items()]
    return Section([table(["Lesson", "Beyond kernel start, s"], rows)], goals, ["nbval", "ipykernel", "matplotlib"])
