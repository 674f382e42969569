"""The one place where the agent sends a request, and turns whatever comes back into a `Reply`."""

import math
import re
from collections.abc import Iterable, Iterator
from typing import Any

from openai import APIConnectionError, BadRequestError, OpenAIError, RequestOptions, Stream, UnprocessableEntityError
from pydantic_core import to_json

from companion.agent.background import finishes, start
from companion.agent.guards import Guards
from companion.agent.price import price_for
from companion.agent.progress import Progress
from companion.agent.protocols import Protocol
from companion.agent.reply import Reply
from companion.agent.run import Run
from companion.agent.stops import INTERRUPTED
from companion.errors import CompanionError, ProviderError, SetupError
from companion.mending import StreamMender, mend
from companion.models.concessions import Concession, concession_for
from companion.models.connect import recorded_client
from companion.models.scripted import WHOLE_RECORD
from companion.text import clean
from companion.usage import measure
from companion.wire import (
    REASONING_FIELDS,
    Json,
    as_object,
    error_of,
    error_text,
    first_choice,
    join_chunks,
    objects_in,
    parse_json,
    text_of,
)

# Some servers answer HTTP 400 for what is really the model's doing.
_REPLY_IN_AN_ERROR = {"tool_use_failed", "content_filter", "content_policy_violation"}
_ABOUT_THE_FORMAT = re.compile("response.format|schema|grammar|structured.output", re.IGNORECASE)


class Model:
    def __init__(self, run: Run, protocol: Protocol, guards: Guards, progress: Progress) -> None:
        self.run, self.protocol, self.guards, self.progress = run, protocol, guards, progress
        self.options = options = protocol.options
        self.client, self.name = (
            (options.client, options.model) if options.client and options.model else recorded_client()
        )
        self.price = price_for(self.name, self.client, [options, *(above.guards.options for above in guards.ancestors)])
        self.concessions: list[Concession] = []

    def ask(self, messages: list[Json]) -> Reply:
        self.guards.before_asking()
        fields = self.protocol.request(self.run) | (self.options.settings or {})
        request, record = {"model": self.name, "messages": messages, **fields}, self.run.messages
        if self.options.stream:
            request |= {"stream": True, "stream_options": {"include_usage": True}}
        asking = WHOLE_RECORD.set((self.run.opening, len(self.run.steps)))
        try:
            body = self._answer_to(request)
        except OpenAIError as error:
            body = self._reply_in(error)
        finally:
            WHOLE_RECORD.reset(asking)
        reply = self._read(mend(body, self.options.key, record), request)
        self.progress.show_reply(reply)
        return reply

    def _answer_to(self, request: Json) -> Any:
        """A client from `connect()` makes these concessions itself. A plain one has them made here."""
        for concession in self.concessions:
            request = concession(request)
        try:
            return self._wait_for(request)
        except (BadRequestError, UnprocessableEntityError) as error:
            found = concession_for(request, error.response.text, self.concessions)
            if found is None or isinstance(error, CompanionError):
                raise
        self.concessions.append(found)
        return self._answer_to(request)

    def _wait_for(self, request: Json) -> Any:
        deadline = self.guards.deadline
        if deadline.left == math.inf:
            return self._send(request)
        # The SDK's timeout is for one attempt, or one chunk of a stream, so the deadline is kept here.
        call = start(lambda: self._send(request))
        try:
            if not finishes(call, deadline) or call.exception():
                deadline.check()
        except KeyboardInterrupt:
            deadline.end_now(INTERRUPTED)  # Or the thread would go on streaming into later cells.
            raise
        return call.result()

    def _send(self, request: Json) -> Any:
        # `chat.completions.create` sends the same request, but walks every message first: slow in long runs.
        path, deadline = "/chat/completions", self.guards.deadline
        # A client that retries by itself would answer a timeout by sending, and paying, again.
        hang_up = deadline.left < math.inf and self.client.max_retries == 0
        options: RequestOptions = {"timeout": max(deadline.left, 0) + 0.05} if hang_up else {}
        try:
            if not self.options.stream:
                return self.client.post(path, content=to_json(request), cast_to=object, options=options)
            with self.client.post(
                path, body=request, cast_to=object, options=options, stream=True, stream_cls=Stream[object]
            ) as stream:
                if "json" in stream.response.headers.get("content-type", ""):  # The server does not stream.
                    return parse_json(stream.response.read())
                body = join_chunks(self._shown(stream))
            first_choice(body)["finish_reason"] = first_choice(body)["finish_reason"] or "error"
            return body
        except OpenAIError:
            raise
        except Exception as error:
            deadline.check()
            raise ProviderError(f"The request failed with {type(error).__name__}: {error}") from None

    def _shown(self, chunks: Iterable[Any]) -> Iterator[Any]:
        mender, origin = StreamMender(self.options.key), "live"
        for chunk in chunks:
            self.guards.deadline.check()
            origin, delta = _origin(chunk), as_object(first_choice(mender.mend(chunk)).get("delta"))
            self.progress.show_text(text_of(delta.get("content")), origin)
            yield chunk
        self.progress.show_text(mender.rest(), origin)

    def _reply_in(self, error: OpenAIError) -> Json:
        """The reply that an error stands for. Any other is raised, in one sentence."""
        body = getattr(error, "body", None)
        fault, said = error_of(body), error_text(body, lambda text: clean(text, self.options.key))
        if str(fault.get("code")) in _REPLY_IN_AN_ERROR:
            is_call = fault["code"] == "tool_use_failed"
            message = {"content": fault.get("failed_generation")} if is_call else {"refusal": said}
            return {"choices": [{"message": message, "finish_reason": fault["code"] if is_call else "refusal"}]}
        if self.protocol.if_format_refused and _ABOUT_THE_FORMAT.search(said):
            raise ProviderError(f"{self.protocol.if_format_refused} The server said: {said}") from None
        if isinstance(error, CompanionError) and not isinstance(error, SetupError):
            raise error  # A client from `connect()` has written a good sentence already.
        if isinstance(error, APIConnectionError):
            raise ProviderError("The server did not answer. Check its address, and that it is running.") from None
        cause = str(error) if isinstance(error, SetupError) else f"The provider failed: {said or error}"
        raise ProviderError(cause) from None

    def _read(self, body: Json, request: Json) -> Reply:
        choice = first_choice(body)
        if not isinstance(message := choice.get("message"), dict):
            raise ProviderError(f"The server sent no reply. {error_text(body) or 'Try again.'}")
        if failed := next((part for part in (choice, body) if part.get("error")), None):
            raise ProviderError(f"The server broke off before the end of the reply. It said: {error_text(failed)}")
        usage = measure(body.get("usage"), request, message)
        return Reply(
            text=text_of(message.get("content")),
            origin=_origin(body),
            model=str(body.get("model") or self.name),
            usage=usage,
            cost=self.price(usage) if self.price else None,
            tool_calls=objects_in(message.get("tool_calls")),
            refusal=text_of(message.get("refusal")),
            finish_reason=str(choice.get("finish_reason") or ""),
            reasoning={name: message[name] for name in REASONING_FIELDS if message.get(name)},
        )


def _origin(body: Any) -> str:
    origin = as_object(body).get("origin")
    return str(origin) if origin in ("recorded", "scripted") else "live"
