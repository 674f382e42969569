"""Run contenders on a world, or print the results so far. A run that is stopped carries on where it was."""

import argparse
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from platformdirs import user_cache_path

from tests.benchmark.race import results
from tests.benchmark.race.attempt import attempt
from tests.benchmark.race.contenders import CONTENDERS
from tests.benchmark.race.worlds import SETS, WORLDS


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tests.benchmark.race", description=__doc__)
    parser.add_argument("contenders", nargs="*", metavar="CONTENDER", help=f"any of: {', '.join(CONTENDERS)}")
    parser.add_argument("--tasks", choices=SETS, default="sample")
    parser.add_argument("--server", default="http://127.0.0.1:8080/v1", help="an OpenAI-compatible one, with no key")
    parser.add_argument("--model", default="SmolLM3-3B")
    parser.add_argument("--at-once", type=int, default=1, help="how many tasks to run side by side")
    parser.add_argument("--results", type=Path, default=results.PUBLISHED, help="a task that is in it is not run again")
    parser.add_argument("--cache", type=Path, default=user_cache_path("first-agent-race"), help="a folder of replies")
    parser.add_argument("--traces", action="store_true", help="print each failed attempt")
    args = parser.parse_args()
    if unknown := set(args.contenders) - set(CONTENDERS):
        parser.error(f"there is no contender called {min(unknown)}. Choose from: {', '.join(CONTENDERS)}.")
    done = {(row["contender"], row["world"], row["task"]) for row in results.read(args.results)}
    jobs = [(name, *task) for name in args.contenders for task in SETS[args.tasks] if (name, *task) not in done]

    def run(job):
        name, world, number = job
        args.cache.mkdir(parents=True, exist_ok=True)
        task = WORLDS[world].tasks[number]
        marks, trace = attempt(CONTENDERS[name], WORLDS[world], task, args.server, args.model, args.cache)
        results.add(args.results, {"contender": name, "world": world, "task": number, **marks})
        shown = f"\n{trace}" if args.traces and marks["fault"] else ""
        print(f"{name}, {world} {number}: {marks['fault'] or 'solved'}{shown}", flush=True)

    with ThreadPoolExecutor(args.at_once) as pool:
        list(pool.map(run, jobs))
    print(results.table(results.read(args.results), SETS[args.tasks]))


if __name__ == "__main__":
    main()
