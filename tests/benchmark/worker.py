"""One contender in a process of its own. It reads a job from each line of stdin, and writes a line for each.

It imports next to nothing, so that start-up time and memory are the contender's.
"""

import gc
import importlib
import json
import sys
import time

from tests.benchmark import tools
from tests.benchmark.contenders import NoAnswer, NoSetting


def peak_megabytes() -> float:
    # Not getrusage, whose peak is inherited from the parent process.
    with open("/proc/self/status", encoding="utf-8") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) * 1024 / 1e6


def details_of(error: BaseException | None) -> str:
    """What a caller could find by looking into an exception and its causes."""
    return f"{error} {getattr(error, 'body', '')} {details_of(error.__cause__)}" if error else ""


def do(contender, job: dict) -> dict:
    try:
        run = contender.build(job["url"], [getattr(tools, name) for name in job["tools"]], job["settings"])
    except NoSetting:
        return {"no_setting": True}
    tools.ran.clear()
    started = time.perf_counter()
    try:
        ending = {"answer": run()}
    except NoAnswer as stopped:
        ending = {"stop": stopped.args[0], "reason": stopped.args[1]}
    except Exception as error:
        ending = {"stop": type(error).__name__, "reason": str(error), "details": details_of(error)}
    outcome = ending | {"seconds": time.perf_counter() - started, "ran": tools.ran, "megabytes": peak_megabytes()}
    del run
    gc.collect()  # Now, so that this run's garbage is not charged to the next.
    return outcome


if __name__ == "__main__":
    results, sys.stdout = sys.stdout, sys.stderr
    module = importlib.import_module(f"tests.benchmark.contenders.{sys.argv[1]}")
    for line in sys.stdin:
        print(json.dumps(do(module, json.loads(line)), default=str), file=results, flush=True)
