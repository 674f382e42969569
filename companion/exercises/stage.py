"""A scripted model for a check. It watches the structure of what it is sent, never the learner's wording."""

import threading
from collections.abc import Callable, Sequence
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

    A script can also be a function from the messages to a reply. Its docstring is what the learner is told of it.
    `task` must be in every request. In a `conversation`, each request must hold the replies so far; without one,
    a history may be trimmed or begun afresh. `earlier` is the history that this run continues.
    """

    def __init__(
        self,
        attempt: Attempt,
        script: Sequence[Line] | Callable[[list[Json]], Line],
        task: str = "",
        conversation: bool = True,
        earlier: Sequence[Json] = (),
    ) -> None:
        self.attempt, self.script, self.task, self.conversation = attempt, script, task, conversation
        self.earlier = [reply.strip() for reply in said_by("assistant", list(earlier))]
        self.requests: list[Json] = []
        self.replies: list[str] = []
        self._actor, self.model = scripted(script if callable(script) else self._next_line(script))
        self.client = make_client(http.MockTransport(self._answer))
        self._one_at_a_time = threading.Lock()

    def call(self, *arguments: Any, scene: dict[str, str] | None = None) -> Any:
        """Run the function with this client and model, followed by `arguments`."""
        got = self.attempt.call(self.client, self.model, *arguments, scene=(scene or {}) | self.scene)
        self.attempt.replies_heard.update(filter(None, self.replies))
        return got

    @property
    def scene(self) -> dict[str, str]:
        if callable(self.script):
            return {"Model": f"scripted. {self.script.__doc__ or ''}".strip()}
        lines = (f"{number}. {_in_words(line)}" for number, line in enumerate(self.script, 1))
        return {"Model": "\n".join(["scripted, with these replies (the last one repeats):", *lines])}

    def expect(self, arguments: tuple[Any, ...], expected: Any, calls: int, advice: str, *likely: Likely) -> None:
        """The function must give `expected`, in exactly that many calls to the model."""
        self.judge(self.call(*arguments), expected, calls, advice, *likely)

    def judge(self, got: Any, expected: Any, calls: int, advice: str, *likely: Likely) -> None:
        if calls and not self.requests:
            self.require_calls(calls, advice)
        self.attempt.compare(got, expected, advice, *likely)
        self.require_calls(calls, f"The result is right, but the number of calls is not. {advice}")

    def require_calls(self, calls: int, advice: str) -> None:
        made = len(self.requests)
        if calls and not made:
            advice = "Ask the model with the `client` that your function is given. Nothing was sent through it."
        self.attempt.require(made == calls, f"{count(calls, 'call')} to the model", count(made, "call"), advice)

    def messages(self, call: int) -> list[Json]:
        """What was sent in that call, counting from 1."""
        if call > len(self.requests) or not self.requests:
            self.require_calls(max(call, 1), "The run ended too soon. Follow your code by hand on these replies.")
        return objects_in(self.requests[call - 1]["messages"])

    def last_said(self, call: int) -> str:
        return text_of(self.messages(call)[-1].get("content"))

    def fault_in(self, messages: list[Json]) -> str | None:
        """What the model would be missing, if it were sent these messages next."""
        if self.task not in all_text(messages):
            return "The task is not in these messages. The model remembers nothing, so send it in every call."
        if not self.conversation:
            return None
        remembered = said_by("assistant", messages)
        opening = said_by("assistant", self.messages(1))  # A learner's prompt may hold example replies.
        if self.attempt.replies_heard.intersection(opening).difference(self.earlier):
            return "These messages hold replies from an earlier run. Start a new list inside your function."
        if not set(self.earlier) <= {reply.strip() for reply in remembered}:
            return "The model cannot see the conversation that this one continues. Send its messages first."
        if len(remembered) > len(opening) + len(self.replies):
            return "A reply is in the history twice. Append each reply once."
        if len(remembered) < len(opening) + len(self.replies) or (
            self.replies and self.replies[-1][:RECOGNISED_BY] not in remembered[-1]
        ):
            return 'The model cannot see its earlier replies. Keep one list, and append each with the role "assistant".'
        return None

    def _next_line(self, lines: Sequence[Line]) -> Callable[[list[Json]], Line]:
        """By the calls so far. The messages would not tell, once they are trimmed or continued."""
        return lambda _: lines[min(len(self.replies), len(lines) - 1)]

    def _answer(self, request: http.Request) -> http.Response:
        watchdog = self.attempt.watchdog
        body = as_object(parse_json(request.read()))
        with self._one_at_a_time:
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
        if fault := self.fault_in(messages):
            return Mistake("all that the model needs to know", f"call {call} sent {_outline(messages)}", fault)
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
    """A scripted reply whose call uses that many tokens in all: half each way, so that adding up one kind shows."""
    return line | {"usage": {"prompt_tokens": tokens // 2, "completion_tokens": tokens - tokens // 2}}
