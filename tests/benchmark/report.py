"""A section's results, and putting them on the page."""

import os
import platform
import re
from dataclasses import dataclass, field
from datetime import date
from importlib import metadata
from pathlib import Path

from tests.benchmark.processes import ROOT, require

PAGE = ROOT / "docs" / "measurements.md"


@dataclass
class Goal:
    measure: str
    value: float
    limit: float
    unit: str

    @property
    def met(self) -> bool:
        return self.value <= self.limit

    def row(self) -> list[str]:
        result = "met" if self.met else "**missed**"
        return [self.measure, f"at most {self.limit:g}{self.unit}", f"{figure(self.value)}{self.unit}", result]


@dataclass
class Section:
    tables: list[str]
    goals: list[Goal] = field(default_factory=list)
    packages: list[str] = field(default_factory=list)

    def markdown(self, load: float) -> str:
        goals = [table(["Measure", "Goal", "Measured", "Result"], map(Goal.row, self.goals))] if self.goals else []
        return "\n\n".join([*goals, *self.tables, conditions(self.packages, load)])


def figure(value: float) -> str:
    """Three significant digits, with no exponent."""
    return f"{value:,.0f}" if value >= 100 else f"{value:.4f}" if value < 0.001 else f"{value:#.3g}".rstrip(".")


def table(header: list[str], rows) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def conditions(packages: list[str], load: float) -> str:
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text(encoding="utf-8"))
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    versions = ", ".join(f"{name} {metadata.version(name)}" for name in ["openai", *packages])
    return (
        f"Measured on {date.today()}: {len(os.sched_getaffinity(0))} cores of "
        f"{processor[1] if processor else platform.machine()}, {memory:.0f} GiB, {platform.system()}, "
        f"{load:.0%} busy just before. Python {platform.python_version()}, {versions}."
    )


def write(name: str, markdown: str) -> None:
    """Replace what stands between a section's two markers, and nothing else."""
    opening, closing = f"<!-- begin {name} -->", f"<!-- end {name} -->"
    before, _, rest = PAGE.read_text(encoding="utf-8").partition(opening)
    _, found, after = rest.partition(closing)
    require(found, f"{PAGE} has lost the lines {opening} and {closing}. Put them back.")
    PAGE.write_text(f"{before}{opening}\n\n{markdown}\n\n{closing}{after}", encoding="utf-8", newline="\n")
