"""Our loop, a bare SDK loop and four frameworks, on the same scripts."""

import json
import sys
from collections import defaultdict
from contextlib import ExitStack
from statistics import median, quantiles

from companion.usage import CHARACTERS_PER_TOKEN
from tests.benchmark.contenders import BARE, FRAMEWORKS, MODULES, OURS
from tests.benchmark.processes import Worker, require
from tests.benchmark.report import Goal, Section, figure, table
from tests.benchmark.scripts import ANSWER, ScriptedServer, adding, napping, repeating
from tests.support.server import fails

PACKAGES = ["smolagents", "openai-agents", "pydantic-ai-slim", "langchain", "langchain-openai", "langgraph"]
ROUNDS_BY_TURNS = {10: 41, 100: 7}
START_ROUNDS = 5
NAP_ROUNDS = 3
MOST_REPEATS = 100
"""The server ends a run here, since LangChain's default would allow thousands of turns."""


def run(worker: Worker, replies: list[dict], tool: str, *, checked: bool = False) -> dict:
    """One whole run. A contender that skips any of the work is an error, not a winner."""
    with ScriptedServer(worker.name, replies, checked=checked) as server:
        outcome = worker.do(server.url, [tool], {"max_turns": len(replies)})
    asked = sum(len(reply["message"].get("tool_calls", [])) for reply in replies)
    did = outcome and (outcome.get("answer"), len(outcome["ran"]), len(server.requests))
    require(did == (ANSWER, asked, len(replies)), f"{worker.name} did not follow the script: {outcome!r:.500}")
    return outcome | {"first_request_at": server.first_request_at}


def interleaved(rounds: int, sample) -> dict[str, list]:
    """Each contender in each round, starting one further on each time, so that noise falls on all alike."""
    names, samples = list(MODULES), defaultdict(list)
    for number in range(rounds):
        first = number % len(names)
        for name in names[first:] + names[:first]:
            samples[name].append(sample(name))
    return samples


def fresh_start(name: str) -> tuple[float, float]:
    """Seconds from starting Python to the first request, and peak megabytes after 10 turns."""
    with Worker(name) as worker:
        outcome = run(worker, adding(10), "add")
    return outcome["first_request_at"] - worker.started_at, outcome["megabytes"]


def runaway(worker: Worker) -> tuple[int, int]:
    """The requests and tokens that a model that repeats one call is allowed, at the contender's defaults."""
    script = repeating(MOST_REPEATS)
    with ScriptedServer(worker.name, [*script, fails(400, "The script ends here.")]) as server:
        require(worker.do(server.url, ["add"], {}), f"{worker.name} did not end.")
    require(not server.complaints, f"{worker.name} was refused: {server.complaints[:1]}")
    served = [
        [request.body["messages"], request.body.get("tools"), reply["message"]]
        for request, reply in zip(server.requests, script, strict=False)
    ]
    return len(served), len(json.dumps(served)) // CHARACTERS_PER_TOKEN


def with_spread(samples: list[float]) -> str:
    low, middle, high = quantiles(samples, method="inclusive")
    return f"{figure(middle)} ({figure(low)} to {figure(high)})"


def measure() -> Section:
    with ExitStack() as stack:
        workers = {name: stack.enter_context(Worker(name)) for name in MODULES}
        for worker in workers.values():  # Not timed: it fills the caches, and shows that each history is valid.
            run(worker, adding(10), "add", checked=True)

        def seconds(rounds: int, replies: list[dict], tool: str) -> dict[str, list[float]]:
            return interleaved(rounds, lambda name: run(workers[name], replies, tool)["seconds"])

        per_turn = {}
        for turns, rounds in ROUNDS_BY_TURNS.items():
            print(f"  runs of {turns} turns", file=sys.stderr)
            runs = seconds(rounds, adding(turns), "add")
            per_turn[turns] = {name: [1000 * whole / turns for whole in runs[name]] for name in MODULES}
        print("  slow tools, and a model that repeats itself", file=sys.stderr)
        one, eight = (seconds(NAP_ROUNDS, napping(tools), "nap") for tools in (1, 8))
        spent = {name: runaway(workers[name]) for name in (OURS, *FRAMEWORKS)}
    print("  fresh starts", file=sys.stderr)
    starts = interleaved(START_ROUNDS, fresh_start)

    start, memory = ({name: median(sample[part] for sample in starts[name]) for name in MODULES} for part in (0, 1))
    naps = {name: median(eight[name]) / median(one[name]) for name in MODULES}
    goals = []
    for turns, times in per_turn.items():
        fastest = min(FRAMEWORKS, key=lambda name, times=times: median(times[name]))
        ratio = median(times[OURS]) / median(times[fastest])
        goals.append(
            Goal(f"Time per turn at {turns} turns, against the fastest framework ({fastest})", ratio, 0.5, "×")
        )
    thriftiest = min(FRAMEWORKS, key=lambda name: spent[name][1])
    goals += [
        Goal("Start to first request, against the bare SDK", start[OURS] / start[BARE], 1.15, "×"),
        Goal("Peak memory, against the bare SDK", memory[OURS] / memory[BARE], 1.25, "×"),
        Goal("Eight 200 ms tools in one reply, against one", naps[OURS], 1.1, "×"),
        Goal(
            f"Tokens on a model that repeats itself, against the framework that spends least ({thriftiest})",
            spent[OURS][1] / spent[thriftiest][1],
            0.5,
            "×",
        ),
    ]

    def spending(name: str, part: int) -> str:
        if name not in spent:
            return "no default"
        return f"{spent[name][part]:,}{' or more' if spent[name][0] == MOST_REPEATS else ''}"

    columns = {
        **{f"ms a turn, {n} turns": lambda name, n=n: with_spread(per_turn[n][name]) for n in per_turn},
        "Start, s": lambda name: figure(start[name]),
        "Peak MB": lambda name: figure(memory[name]),
        "8 tools ÷ 1": lambda name: figure(naps[name]),
        "Repeating: requests": lambda name: spending(name, 0),
        "Repeating: tokens": lambda name: spending(name, 1),
    }
    rows = [[name, *(cell(name) for cell in columns.values())] for name in MODULES]
    return Section([table(["Loop", *columns], rows)], goals, PACKAGES)
