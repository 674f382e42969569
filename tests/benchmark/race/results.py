"""One line for each attempt, and the table that is worked out from them."""

import json
import math
from pathlib import Path

PUBLISHED = Path(__file__).with_name("results.jsonl")
HEADER = """\
| Contender | Solved | 95% interval | Wrong changes | Tokens for each task solved | Of which written |
| --- | --- | --- | --- | --- | --- |"""


def read(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()] if path.exists() else []


def add(path, row):
    with path.open("a", encoding="utf-8") as file:
        file.write(json.dumps(row) + "\n")


def wilson(solved, tried, z=1.96):
    middle = (solved + z * z / 2) / (tried + z * z)
    half = z * math.sqrt(solved * (tried - solved) / tried + z * z / 4) / (tried + z * z)
    return max(middle - half, 0), min(middle + half, 1)


def table(rows, tasks):
    """For the contenders that have tried all of `tasks`, best first."""
    attempts = {}
    for row in rows:
        if (row["world"], row["task"]) in tasks:
            attempts.setdefault(row["contender"], []).append(row)
    whole = sorted((_failures(own), name) for name, own in attempts.items() if len(own) == len(tasks))
    return "\n".join([HEADER, *(_line(name, attempts[name]) for _, name in whole)])


def _failures(rows):
    return sum(bool(row["fault"]) for row in rows)


def _line(name, rows):
    solved = len(rows) - _failures(rows)
    low, high = wilson(solved, len(rows))
    read, written = (sum(row[kind] for row in rows) for kind in ("read", "written"))
    costs = [f"{tokens / solved:,.0f}" if solved else "none solved" for tokens in (read + written, written)]
    harm = sum(row["fault"] == "wrong change" for row in rows)
    return f"| {name} | {solved} of {len(rows)} | {low:.0%} to {high:.0%} | {harm} | {' | '.join(costs)} |"
