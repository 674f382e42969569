"""One contender on one task."""

import json

from tests.benchmark.race.gateway import Gateway


def attempt(contender, world, task, server, model, cache):
    """The marks, and a trace to read."""
    state, tools = world.fresh()
    gateway, crash = Gateway(server, cache), ""
    with gateway.serving() as url:
        try:
            answer = contender(task.text, tools, url, model)
        except Exception as error:  # A framework raises when it ends with no answer.
            answer, crash = None, f"{type(error).__name__}: {error}"
    if gateway.outage or not gateway.exchanges:
        raise SystemExit(f"No reply came from {server}: {gateway.outage or crash}. Run again to carry on from here.")
    marks = {
        "fault": world.fault(task, state, answer) or "",
        "turns": len(gateway.exchanges),
        "read": gateway.tokens("prompt_tokens"),
        "written": gateway.tokens("completion_tokens"),
        "answer": " ".join((answer or "").split()),
    }
    return marks, "\n".join([*_trace(gateway.exchanges), crash]).strip()


def _trace(exchanges):
    for request, reply in exchanges:
        yield f"> {request['messages'][-1]['content']}"
        message = reply["choices"][0]["message"] if "choices" in reply else {"content": reply}
        calls = [json.dumps(call["function"]) for call in message.get("tool_calls") or []]
        yield " ".join([f"< {message.get('content') or ''}", *calls])
