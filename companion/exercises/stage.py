"""A scripted model for a check. It watches the structure of what it is sent, never the learner's wording."""

from collections.abc import Sequence
from typing import Any

from companion.exercises.attempt import Attempt, Likely
from companion.exercises.history import all_text, history_fault, said_by
from companion.exercises.values import clip, written
from companion.exercises.verdict import Mistake
from companion.models.scripted import Line, scripted
from companion.models.transport import http, make_client
from companion.text import count, one_line
from companion.wire import Json, as_object, first_choice, objects_in, parse_json, text_of

MOST_CALLS = 25
RECOGNISED_BY = 10
"""A reply is found in the history by its first characters, since a learner may tidy or shorten it."""


class Stage:
    """One run of a learner's function against `script`: a reply for each call, and the last one repeats.

    In a conversation, each request must hold the replies so far. `task` must be in every request.
    """

    def __init__(self, attempt: Attempt, script: Sequence[Line], task: str = "", conversation: bool = True) -> None:
        self.attempt, self.script, self.task, self.conversation = attempt, script, task, conversation
        self.requests: list[Json] = []
        self.replies: list[str] = []
        self._actor, self.model = scripted(lambda _: script[min(len(self.replies), len(script) - 1)])

    def call(self, *arguments: Any) -> Any:
        """Run the function with this client and model, followed by `arguments`."""
        lines = (f"{number}. {_in_words(line)}" for number, line in enumerate(self.script, 1))
        scene = {"Model": "\n".join(["scripted, with these replies (the last one repeats):", *lines])}
        got = self.attempt.call(make_client(http.MockTransport(self._answer)), self.model, *arguments, scene=scene)
        self.attempt.replies_heard.update(filter(None, self.replies))
        advice = "Ask the model with client.chat.completions.create, using the `client` that your function is given."
        self.attempt.require(self.requests, "a call to the model", "no call", advice)
        return got

    def expect(self, arguments: tuple[Any, ...], expected: Any, calls: int, advice: str, *likely: Likely) -> None:
        """The function must give `expected`, in exactly that many calls to the model."""
        got = self.call(*arguments)
        if len(self.requests) == 1 < calls:
            advice = f"Your function returned after one call. Is its last `return` inside the loop? {advice}"
        self.attempt.compare(got, expected, advice, *likely)
        self.require_calls(calls, f"The result is right, but the number of calls is not. {advice}")

    def require_calls(self, calls: int, advice: str) -> None:
        made = len(self.requests)
        self.attempt.require(made == calls, f"{count(calls, 'call')} to the model", count(made, "call"), advice)

    def messages(self, call: int) -> list[Json]:
        """What was sent in that call, counting from 1."""
        return objects_in(self.requests[call - 1]["messages"])

    def last_said(self, call: int) -> str:
        return text_of(self.messages(call)[-1].get("content"))

    def _answer(self, request: http.Request) -> http.Response:
        watchdog = self.attempt.watchdog
        body = as_object(parse_json(request.read()))
        self.requests.append(body)
        if mistake := watchdog.mistake or self._mistake_in(body.get("messages")):
            raise watchdog.stop(mistake)
        response = self._actor.post("/chat/completions", body=body, cast_to=http.Response)
        message = as_object(first_choice(parse_json(response.read())).get("message"))
        self.replies.append(text_of(message.get("content")).strip())
        return http.Response(200, headers=response.headers, content=response.content)

    def _mistake_in(self, messages: Any) -> Mistake | None:
        call = len(self.requests)
        if call > MOST_CALLS:
            return Mistake(
                "a loop that ends",
                f"{MOST_CALLS} calls and no end, so the check stopped it",
                "This is an endless loop, and a live model would go on billing. Count every call against the limit.",
            )
        if fault := history_fault(messages):
            return Mistake("messages that a provider would accept", f"call {call} sent {_outline(messages)}", fault)
        if fault := self._memory_fault(messages):
            return Mistake("all that the model needs to know", f"call {call} sent {_outline(messages)}", fault)
        return None

    def _memory_fault(self, messages: list[Json]) -> str | None:
        if self.task not in all_text(messages):
            return "The task is not in these messages. The model remembers nothing, so send it in every call."
        if not self.conversation:
            return None
        remembered = said_by("assistant", messages)
        examples = said_by("assistant", self.messages(1))  # A learner's prompt may hold example replies.
        if self.attempt.replies_heard.intersection(examples):
            return "These messages hold replies from an earlier run. Start a new list inside your function."
        if len(remembered) > len(examples) + len(self.replies):
            return "A reply is in the history twice. Append each reply once."
        if len(remembered) < len(examples) + len(self.replies) or (
            self.replies and self.replies[-1][:RECOGNISED_BY] not in remembered[-1]
        ):
            return 'The model cannot see its earlier replies. Keep one list, and append each with the role "assistant".'
        return None


def _outline(messages: Any) -> str:
    if not messages or objects_in(messages) != messages:
        return written(messages)
    lines = (f"{m.get('role')}: {one_line(str(m.get('content') or _calls_in_words(m)), 60)}" for m in messages)
    return clip("\n".join(["these messages:", *lines]))


def _in_words(line: Line) -> str:
    if isinstance(line, str):
        return repr(line)
    if isinstance(line, list) or "function" in line:
        return _calls_in_words({"tool_calls": line if isinstance(line, list) else [line]})
    notes = [f" (finish_reason {line['finish_reason']!r})"] if "finish_reason" in line else []
    notes += [f" ({sum(line['usage'].values()):,} tokens)"] if "usage" in line else []
    return "".join([_calls_in_words(line) or repr(line.get("content")), *notes])


def _calls_in_words(message: Json) -> str:
    calls = (as_object(call.get("function")) for call in objects_in(message.get("tool_calls")))
    return " and ".join(f"calls {call.get('name')} with {call.get('arguments')}" for call in calls)


def costing(tokens: int, **line: Any) -> Json:
    """A scripted reply whose call uses that many tokens in all."""
    return line | {"usage": {"prompt_tokens": tokens - 10, "completion_tokens": 10}}
