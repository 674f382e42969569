"""What the scripted model says, in the form that each contender expects."""

import json
import time

from tests.support.rules import strict
from tests.support.server import Server, call, calls, says

ANSWER = "The sum is 5."


class ScriptedServer(Server):
    """Serves one run, and notes when its first request came."""

    def __init__(self, contender: str, replies: list[dict], *, checked: bool = True) -> None:
        replies = [as_final_answer_call(reply) for reply in replies] if contender == "smolagents" else replies
        super().__init__(replies, rules=strict if checked else lambda body: ())
        self.first_request_at = None
        if not checked:  # A timed reply goes out in one write, so that the server adds as little as it can.
            self.RequestHandlerClass = type("Buffered", (self.RequestHandlerClass,), {"wbufsize": 65536})

    def reply_to(self, request):
        self.first_request_at = self.first_request_at or time.perf_counter()
        return super().reply_to(request)


def as_final_answer_call(reply: dict) -> dict:
    """smolagents takes its answer as a call of its own tool, `final_answer`."""
    if not (text := reply.get("message", {}).get("content")):
        return reply
    arguments = json.dumps({"answer": text})
    if reply["finish_reason"] == "length":
        return reply | calls(call("final_answer", arguments.removesuffix('"}'), "final"), finish_reason="length")
    return reply | calls(call("final_answer", arguments, "final"))


def adding(turns: int) -> list[dict]:
    """A new sum in each turn but the last, which is the answer."""
    return [*(calls(call("add", {"a": 2, "b": turn}, f"c{turn}")) for turn in range(turns - 1)), says(ANSWER)]


def napping(tools: int) -> list[dict]:
    return [calls(*(call("nap", {"number": number}, f"c{number}") for number in range(tools))), says(ANSWER)]


def repeating(turns: int) -> list[dict]:
    return [calls(call("add", {"a": 2, "b": 3}, f"c{turn}")) for turn in range(turns)]
