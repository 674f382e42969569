"""The faults of tests/cases/runs.json that apply to any tool-calling agent, put to each framework and to ours."""

import json
import sys

from tests.benchmark.contenders import FRAMEWORKS, KEY, OURS
from tests.benchmark.loops import PACKAGES, run
from tests.benchmark.processes import ROOT, Worker
from tests.benchmark.report import Section, table
from tests.benchmark.scripts import ScriptedServer, adding
from tests.support.server import call, calls

MARKER = "FINAL_ANSWER: "
TOOLS = ["add", "think", "now", "fail", "hang", "flood"]
PATIENCE = 8
SETTINGS = {"max_turns": 10, "guarded": True}


def applies(case: dict) -> bool:
    # As tool calls, that marker row would be the same as "the same call and result again and again".
    return case["agent"] in ("marker", "tools") and case["name"] != "the same reply again and again"


def as_tool_agent_reply(reply: dict, turn: int) -> dict:
    """A marker row for an agent that has no marker: an answer is plain text, and any other text is a tool call."""
    if not (text := reply.get("message", {}).get("content")):
        return reply
    if text.startswith(MARKER):
        return reply | {"message": {"content": text.removeprefix(MARKER)}}
    return reply | calls(call("think", {"thought": text}, f"c{turn}"))


def verdict(expect: dict, outcome: dict | None, requests: list[bytes]) -> str:
    """'ok' if the row's expectation holds, whatever the form of the stop. If not, what happened."""
    if outcome is None:
        return f"still going after {PATIENCE} s"
    if outcome.get("no_setting"):
        return "no setting"
    stop = outcome.get("stop")
    if stop and expect["answer"] is not None:
        return f"stops ({stop})"
    if not stop and (expect["answer"] is None or outcome["answer"] != expect["answer"]):
        return f"returns `{outcome['answer']!r:.30}`"
    reason, largest = outcome.get("reason", ""), max(map(len, requests), default=0)
    shortfalls = {
        f"{len(requests)} requests": len(requests) != expect.get("requests", len(requests))
        or len(requests) > expect.get("max_requests", len(requests)),
        f"takes {outcome['seconds']:.0f} s": outcome["seconds"] > expect.get("max_seconds", PATIENCE),
        f"sends {largest / 1e6:.1f} MB": largest > expect.get("max_request_bytes", largest),
        "tool not run as asked": sorted(outcome["ran"]) != sorted(expect.get("ran", outcome["ran"])),
        f"drops `{expect.get('sent')}`": "sent" in expect and expect["sent"].encode() not in requests[-1],
        "cause lost": expect.get("reason_has", "") not in outcome.get("details", reason),
        "key in the error": KEY in reason,
    }
    return (", ".join(words for words, fell_short in shortfalls.items() if fell_short) or "ok") + (
        f" ({stop})" if stop else ""
    )


def put_to(worker: Worker, case: dict) -> str:
    if worker.process is None:  # Start-up is not the row's to pay for.
        run(worker, adding(2), "add")
    replies = case["replies"]
    if case["agent"] == "marker":
        replies = [as_tool_agent_reply(reply, turn) for turn, reply in enumerate(replies)]
    with ScriptedServer(worker.name, replies) as server:
        outcome = worker.do(server.url, TOOLS, SETTINGS | case.get("options", {}), PATIENCE)
    if server.complaints:
        return "history refused"
    return verdict(case["expect"], outcome, [request.raw for request in server.requests])


def measure() -> Section:
    cases = list(filter(applies, json.loads((ROOT / "tests/cases/runs.json").read_text(encoding="utf-8"))))
    columns = {}
    for name in (OURS, *FRAMEWORKS):
        print(f"  {name}", file=sys.stderr)
        with Worker(name) as worker:
            columns[name] = [put_to(worker, case) for case in cases]
    rows = [[case["name"], *verdicts] for case, *verdicts in zip(cases, *columns.values(), strict=True)]
    return Section([table(["Fault", *columns], rows)], packages=PACKAGES)
