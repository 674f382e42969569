"""Every row of tests/cases: scripted faults of the kinds that real providers and models show."""

import itertools
import json
import pickle
import threading
import time
from pathlib import Path

import pytest

import companion
from tests.support.rules import history
from tests.support.server import KEY

CASES = Path(__file__).parent.parent / "cases"
MARKERS = json.loads((CASES / "markers.json").read_bytes())
RUNS = json.loads((CASES / "runs.json").read_bytes())
AGENTS = {
    "marker": companion.run_agent,
    "structured": companion.run_structured_agent,
    "react": companion.run_react_agent,
    "tools": companion.run_tool_agent,
}


@pytest.mark.parametrize("row", MARKERS, ids=lambda row: row["reply"])
def test_marker(row):
    assert companion.extract_final_answer(row["reply"]) == row["answer"]


@pytest.fixture
def tools():
    ran, clock, over = [], itertools.count(), threading.Event()

    def add(a: int, b: int):
        ran.append(["add", a, b])
        return a + b

    def now():
        ran.append(["now"])
        return next(clock)

    def fail():
        raise OSError("disk is full")

    def hang():
        over.wait(20)

    def flood():
        return "x" * 5_000_000

    yield [add, now, fail, hang, flood], ran
    over.set()


@pytest.mark.parametrize("stream", [False, True], ids=["as written", "streamed"])
@pytest.mark.parametrize("row", RUNS, ids=lambda row: row["name"])
def test_run(row, stream, live, waits, tools, capsys):
    (functions, ran), expect = tools, row["expect"]
    server, to = live(row["replies"])
    arguments = [functions] if row["agent"] in ("react", "tools") else []

    started = time.monotonic()
    run = AGENTS[row["agent"]]("A task.", *arguments, **to, **{"stream": stream} | row.get("options", {}))
    seconds = time.monotonic() - started

    sent = [request.raw.decode() for request in server.requests]
    holds = {
        "stop": lambda stop: run.stop in (stop if isinstance(stop, list) else [stop]),
        "answer": lambda answer: run.answer == answer,
        "requests": lambda number: len(sent) == number,
        "max_requests": lambda number: 1 <= len(sent) <= number,
        "max_request_bytes": lambda size: max(map(len, sent)) <= size,
        "max_seconds": lambda limit: seconds <= limit,  # The hang in these rows lasts 20 s.
        "ran": lambda wanted: sorted(ran) == sorted(wanted),
        "sent": lambda text: text in sent[-1],
        "never_sent": lambda text: all(text not in request for request in sent),
        "reason_has": lambda text: text in run.reason,
    }
    assert [name for name, value in expect.items() if not holds[name](value)] == [], run
    assert list(history(run.messages)) == []
    assert KEY.encode() not in pickle.dumps(run)
    assert KEY not in "".join(capsys.readouterr())
