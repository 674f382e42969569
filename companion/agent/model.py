"""The one place where the agent sends a request, and turns whatever comes back into a `Reply`."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from openai import APIConnectionError, OpenAI, OpenAIError, RequestOptions, Stream
from pydantic_core import to_json

from companion.agent.background import Deadline, finishes, start
from companion.agent.run import Stop, Stopped
from companion.errors import CompanionError, ProviderError
from companion.models.connect import recorded_client
from companion.text import clean, safe_so_far
from companion.usage import LOCAL_HOSTS, Usage, measure
from companion.wire import Json, as_object, error_text, first_choice, join_chunks, objects_in, parse_json, text_of

OnText = Callable[[str, str], None]
"""Takes a piece of streamed text and its origin."""


@dataclass
class Reply:
    text: str
    tool_calls: list[Json]
    refusal: str
    finish_reason: str
    origin: str
    model: str
    usage: Usage


def require_whole(reply: Reply) -> None:
    """Half an answer is no answer, and half a tool call must not be run."""
    ended = reply.finish_reason.lower()  # Servers have their own words for each ending.
    if reply.refusal or ended.startswith(("content_filter", "refusal", "safety", "recitation")):
        raise Stopped(Stop.REFUSED, f"The model refused: {reply.refusal or 'a content filter stopped the reply.'}")
    if ended in ("length", "model_length", "max_tokens"):
        raise Stopped(Stop.CUT_OFF, "The reply hit the length limit, so it is not whole.")
    if ended in ("error", "abort", "insufficient_system_resource"):
        raise Stopped(Stop.ERROR, "The server broke off before the end of the reply. Try again.")


class Model:
    def __init__(self, client: OpenAI | None, name: str | None, settings: Json) -> None:
        self.client, self.name = (client, name) if client and name else recorded_client()
        self.settings = settings

    @property
    def is_hosted(self) -> bool:
        return self.client.base_url.host not in LOCAL_HOSTS

    def clean(self, text: str) -> str:
        return clean(text, self.client.api_key.strip())

    def explain(self, error: OpenAIError) -> str:
        """One sentence for a failed call. A client from `connect()` has already written a better one."""
        if isinstance(error, CompanionError):
            return self.clean(str(error))
        if isinstance(error, APIConnectionError):
            return "The server did not answer. Check its address, and that it is running."
        said = error_text(getattr(error, "body", None), self.clean)
        return f"The provider failed: {said or self.clean(str(error))}"

    def ask(self, messages: list[Json], deadline: Deadline, on_text: OnText | None) -> Reply:
        request = {"model": self.name, "messages": list(messages), **self.settings}
        if deadline.seconds is None:
            return self._read(self._send(request, deadline, on_text), request)
        # The SDK's timeout is for one attempt, or one chunk of a stream, so the deadline is kept here.
        call = start(lambda: self._send(request, deadline, on_text))
        try:
            if not finishes(call, deadline) or call.exception():
                deadline.check()
        except KeyboardInterrupt:
            deadline.at = -math.inf  # Or the thread would go on streaming into later cells.
            raise
        return self._read(call.result(), request)

    def _send(self, request: Json, deadline: Deadline, on_text: OnText | None) -> Any:
        # `chat.completions.create` sends the same request, but walks every message first: slow in long runs.
        path = "/chat/completions"
        # A client that retries by itself would answer a timeout by sending, and paying, again.
        hang_up = deadline.seconds is not None and self.client.max_retries == 0
        options: RequestOptions = {"timeout": max(deadline.left, 0) + 0.05} if hang_up else {}
        try:
            if on_text is None:
                return self.client.post(path, content=to_json(request), cast_to=object, options=options)
            request = request | {"stream": True, "stream_options": {"include_usage": True}}
            with self.client.post(
                path, body=request, cast_to=object, options=options, stream=True, stream_cls=Stream[object]
            ) as stream:
                if "json" in stream.response.headers.get("content-type", ""):  # The server does not stream.
                    return parse_json(stream.response.read())
                body = join_chunks(self._shown(stream, deadline, on_text))
            first_choice(body)["finish_reason"] = first_choice(body)["finish_reason"] or "error"
            return body
        except Exception as error:
            if isinstance(error, OpenAIError):
                raise
            deadline.check()
            raise ProviderError(f"The request failed with {type(error).__name__}: {error}") from None

    def _shown(self, chunks: Iterable[Any], deadline: Deadline, on_text: OnText) -> Iterator[Any]:
        held, origin = "", "live"
        for chunk in chunks:
            deadline.check()
            origin = _origin(chunk)
            piece = text_of(as_object(first_choice(chunk).get("delta")).get("content"))
            text, held = safe_so_far(held + piece, self.client.api_key)
            on_text(text, origin)
            yield chunk
        on_text(held, origin)

    def _read(self, body: Any, request: Json) -> Reply:
        choice = first_choice(body)
        message = choice.get("message")
        if not isinstance(message, dict) and not choice.get("finish_reason"):
            raise ProviderError(f"The server sent no reply. {error_text(body, self.clean) or 'Try again.'}")
        message = as_object(self._cleaned(message))
        return Reply(
            text=text_of(message.get("content")),
            tool_calls=objects_in(message.get("tool_calls")),
            refusal=text_of(message.get("refusal")),
            finish_reason=text_of(choice.get("finish_reason")),
            origin=_origin(body),
            model=self.clean(str(body.get("model") or self.name)),
            usage=measure(body.get("usage"), request, message),
        )

    def _cleaned(self, value: Any, depth: int = 0) -> Any:
        if depth > 100:
            raise ProviderError("The server's reply is nested more than 100 deep.")
        if isinstance(value, dict):
            return {self.clean(name): self._cleaned(item, depth + 1) for name, item in value.items()}
        if isinstance(value, list):
            return [self._cleaned(item, depth + 1) for item in value]
        return self.clean(value) if isinstance(value, str) else value


def _origin(body: Any) -> str:
    origin = as_object(body).get("origin")
    return str(origin) if origin in ("recorded", "scripted") else "live"
