"""Run the benchmark, or the sections that are named. It ends with 1 if a goal is missed, and 2 if it cannot measure."""

import argparse
import importlib
import sys
import time
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from companion import CompanionError
from tests.benchmark.processes import Broken, isolate, require
from tests.benchmark.report import PAGE, write

SECTIONS = ["loops", "faults", "lessons", "sizes", "outside_tools", "commands", "marking", "local"]
WITH_TABLES_ON_THE_PAGE = {"loops", "local"}
"""Of the others the page gets only the goals, since no user decides by the rest."""
NEED_FRAMEWORKS = {"loops", "faults"}
MOST_BUSY = 0.25


def busy_share() -> float:
    """How much of the next second the machine spends on other work."""

    def ticks() -> list[int]:
        return [int(word) for word in Path("/proc/stat").read_text(encoding="utf-8").split()[1:9]]

    before = ticks()
    time.sleep(1)
    spent = [now - then for then, now in zip(before, ticks(), strict=True)]
    return 1 - (spent[3] + spent[4]) / sum(spent)


def measure(name: str, to_page: bool) -> bool:
    load = busy_share()
    if load > MOST_BUSY:
        busy = f"The machine is {load:.0%} busy with other work, so these times would be too long."
        require(not to_page, f"{busy} Close that work and run again, or leave out --write.")
        print(busy, file=sys.stderr)
    print(f"Measuring {name}...", file=sys.stderr)
    section = importlib.import_module(f"tests.benchmark.{name}").measure()
    print(f"\n## {name}\n\n{section.markdown(load)}\n", flush=True)
    if to_page and section.goals:
        write(name, (section if name in WITH_TABLES_ON_THE_PAGE else replace(section, tables=[])).markdown(load))
    return all(goal.met for goal in section.goals)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tests.benchmark", description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of: {', '.join(SECTIONS)}")
    parser.add_argument("--write", action="store_true", help=f"put the results in docs/{PAGE.name}")
    args = parser.parse_args()
    sections = args.sections or SECTIONS
    if unknown := set(sections) - set(SECTIONS):
        parser.error(f"there is no section called {min(unknown)}. Choose from: {', '.join(SECTIONS)}.")
    if sys.platform != "linux":
        parser.error("the benchmark needs Linux, to keep to two cores and to read peak memory.")
    frameworks = ["smolagents", "agents", "pydantic_ai", "langchain", "langchain_openai"]
    if NEED_FRAMEWORKS & set(sections) and not all(map(find_spec, frameworks)):
        parser.error('the frameworks are not installed. Run: python -m pip install -e ".[bench]"')
    isolate()
    met = []
    for name in sections:
        try:
            met.append(measure(name, args.write))
        except (Broken, CompanionError) as problem:  # The other sections are still worth having.
            print(f"Could not measure {name}. {problem}", file=sys.stderr)
            met.append(None)
    return 2 if None in met else 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
