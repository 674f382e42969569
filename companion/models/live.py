"""The transport to a live server: the provider's parameters, the fuse, retries, and no key in what comes back."""

import json
import os
import time
import urllib.request
import uuid
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from companion.errors import ProviderError
from companion.models.failures import Failure, refused, unreachable
from companion.models.fuse import Fuse
from companion.models.providers import Provider
from companion.models.replay_log import log
from companion.models.transport import SAMPLE_HEADER, http
from companion.text import clean, safe_so_far, say
from companion.usage import LOCAL_HOSTS, measure
from companion.wire import Json, as_object, first_choice, join_chunks, objects_in, parse_json, text_of

RETRY_WAITS = (1, 2, 4)
RATE_LIMIT_WAITS = (5, 20, 40)
"""Rate limits are mostly by the minute, so these add up to more than one."""
LONGEST_WAIT = 90


class LiveTransport(http.BaseTransport):
    def __init__(self, provider: Provider, url: str, key: str, fuse: Fuse) -> None:
        self.provider, self.key, self.fuse = provider, key, fuse
        address = http.URL(url)
        self.site = (address.scheme, address.netloc)
        self.wire = http.HTTPTransport(proxy=_proxy_for(address))
        self.private_headers = {SAMPLE_HEADER, "content-length", "authorization"}
        if address.host != "api.openai.com":  # The SDK fills these in from the environment, for OpenAI alone.
            custom = os.environ.get("OPENAI_CUSTOM_HEADERS", "").lower().splitlines()
            self.private_headers |= {"openai-organization", "openai-project"}
            self.private_headers |= {line.partition(":")[0].strip() for line in custom}
        self.dropped: set[str] = set()

    def close(self) -> None:
        self.wire.close()

    def handle_request(self, request: http.Request) -> http.Response:
        content = request.read()
        body = as_object(parse_json(content))
        if request.url.path.endswith("/chat/completions"):
            adjusted = self._adjust(body)
            content = content if adjusted == body else json.dumps(adjusted).encode()
        headers = [(name, value) for name, value in request.headers.raw if self._may_send(name.decode().lower())]
        if self.key and (request.url.scheme, request.url.netloc) == self.site:
            headers.append((b"authorization", f"Bearer {self.key}".encode()))
        outgoing = http.Request(
            request.method, request.url, headers=headers, content=content, extensions=request.extensions
        )
        if request.method != "GET":  # Listing the models costs nothing.
            self.fuse.admit()
        give_up_at = time.monotonic() + (request.extensions.get("timeout", {}).get("read") or float("inf"))
        retries = 0
        while isinstance(outcome := self._attempt(outgoing, body), Failure):
            if not outcome.passes or retries == len(RETRY_WAITS):
                raise outcome.error
            slow = getattr(outcome.error, "status_code", None) == 429
            wait = (RATE_LIMIT_WAITS if slow else RETRY_WAITS)[retries] if outcome.wait is None else outcome.wait
            if wait > LONGEST_WAIT or time.monotonic() + wait > give_up_at:
                raise outcome.error
            retries += 1
            say(notice := f"{outcome.passes}. Waiting {wait:g} s, then trying again ({retries} of {len(RETRY_WAITS)}).")
            log("waiting", notice)
            time.sleep(wait)
        return outcome

    def _may_send(self, header: str) -> bool:
        return header not in self.private_headers and not header.startswith("x-stainless")  # The SDK's telemetry.

    def _adjust(self, body: Json) -> Json:
        provider = self.provider.for_model(str(body.get("model")))
        for name in sorted(body.keys() & set(provider.drops) - self.dropped):
            self.dropped.add(name)
            say(f"Note: {body.get('model')} does not take {name}, so it is left out.")
        return provider.adjust(body)

    def _attempt(self, request: http.Request, body: Json) -> http.Response | Failure:
        try:
            response = self.wire.handle_request(request)
            kind = response.headers.get("content-type", "")
            if response.is_success and "text/event-stream" in kind:
                return http.Response(200, headers={"content-type": kind}, stream=_Events(self, request, response, body))
            try:
                content = response.read()
            finally:
                response.close()
        except http.RequestError as error:
            return unreachable(error, request, self.provider)
        is_chat = request.url.path.endswith("/chat/completions")
        if response.is_success and not is_chat and "json" not in kind:
            return http.Response(response.status_code, headers={"content-type": kind}, content=content)
        text, answer = self.without_key(content)
        if not response.is_success or (as_object(answer).get("error") and not first_choice(answer)):
            headers = {name: value for name, value in response.headers.items() if name.startswith("retry-after")}
            failed = http.Response(response.status_code, headers=headers, text=text, request=request)
            return refused(failed, answer or text, self.provider, str(body.get("model")))
        if not isinstance(answer, dict):
            raise ProviderError("The server's reply is not a JSON object. Check base_url, which usually ends in /v1.")
        self._complete(answer, body)
        if is_chat and not isinstance(first_choice(answer).get("message"), dict):
            raise ProviderError("The server sent no reply. Try again.")
        return http.Response(200, headers={"content-type": "application/json"}, content=json.dumps(answer))

    def without_key(self, content: bytes) -> tuple[str, Any]:
        """What the server sent, as text and as JSON (None if it is not)."""
        text = content.decode("utf-8", "replace")
        with suppress(ValueError, RecursionError):  # Written again, since JSON can spell a key with escapes.
            text = clean(json.dumps(json.loads(text), ensure_ascii=False), self.key)
            return text, json.loads(text)
        return clean(text, self.key), None

    def _complete(self, answer: Json, body: Json) -> None:
        """Label the reply, charge for it, and fill in what a lesson's own code relies on."""
        answer["origin"] = "live"
        if "messages" in body:
            answer["usage"] = as_object(answer.get("usage")) | self.charge(body, answer)
        elif reported := as_object(answer.get("usage")):  # Another endpoint, which may count by other names.
            self.charge(body, {"usage": {"prompt_tokens": reported.get("input_tokens")} | reported})
        choice = first_choice(answer)
        if "messages" in body and (as_object(choice.get("message")) or choice.get("finish_reason")):
            choice["message"] = _usable(as_object(choice.get("message")))

    def charge(self, body: Json, answer: Json) -> Json:
        usage = measure(answer.get("usage"), body, first_choice(answer).get("message"))
        self.fuse.charge(str(body.get("model")), usage)
        return usage.for_sdk()


def _usable(message: Json) -> Json:
    """A message with text or calls, in which each call has an id, and arguments in a string."""
    calls = objects_in(message.get("tool_calls"))
    for call in calls:
        call["id"] = call.get("id") or f"call_{uuid.uuid4().hex[:24]}"
        function = as_object(call.get("function"))
        written = function.get("arguments") or "{}"
        function["arguments"] = written if isinstance(written, str) else json.dumps(written)
    # A model that reasons can use up the length limit and send no content at all.
    return {"role": "assistant"} | message | ({} if calls else {"content": message.get("content") or ""})


class _Events(http.SyncByteStream):
    """A streamed reply, passed on line by line. It is charged when closed, even if that is before its end."""

    def __init__(self, transport: LiveTransport, request: http.Request, response: http.Response, body: Json) -> None:
        self.transport, self.request, self.response, self.body = transport, request, response, body
        self.chunks: list[Any] = []
        self.held = ""

    def __iter__(self) -> Iterator[bytes]:
        unfinished: list[bytes] = []
        try:
            for data in self.response.iter_bytes():  # Not iter_lines, which also splits at U+2028 inside a string.
                whole, newline, rest = data.rpartition(b"\n")
                if newline:
                    yield from map(self._line, b"".join([*unfinished, whole]).split(b"\n"))
                    unfinished.clear()
                unfinished.append(rest)
            yield self._line(b"".join(unfinished)) + b"\n"
        except http.RequestError as error:
            raise unreachable(error, self.request, self.transport.provider).error from None

    def _line(self, raw: bytes) -> bytes:
        field = "data: " if raw.startswith(b"data:") else ""
        text, chunk = self.transport.without_key(raw.removeprefix(b"data:").strip())
        if field and isinstance(chunk, dict):
            self.chunks.append(chunk)
            text = json.dumps(self._holding_back_the_key(chunk) | {"origin": "live"})
        elif text == "[DONE]" and self.held:  # The stream ended with no finish_reason.
            last = self.chunks[-1] | {"choices": [{"index": 0, "delta": {"content": self.held}}], "origin": "live"}
            text = f"{json.dumps(last)}\n\ndata: [DONE]"
        return f"{field}{text}\n".encode()

    def _holding_back_the_key(self, chunk: Json) -> Json:
        choice = first_choice(chunk)
        delta = as_object(choice.get("delta"))
        piece = text_of(delta.get("content"))
        if self.body.get("n", 1) == 1 and (piece or (self.held and choice.get("finish_reason"))):
            text, self.held = safe_so_far(self.held + piece, self.transport.key)
            if choice.get("finish_reason"):
                text, self.held = text + self.held, ""
            choice["delta"] = delta | {"content": text}
        return chunk

    def close(self) -> None:
        self.response.close()
        self.transport.charge(self.body, join_chunks(self.chunks))


def _proxy_for(address: http.URL) -> str | None:
    """A client with its own transport no longer reads HTTPS_PROXY, which a school's network may need."""
    if address.host in LOCAL_HOSTS or urllib.request.proxy_bypass(address.host):
        return None
    proxies = urllib.request.getproxies()
    proxy = proxies.get(address.scheme) or proxies.get("all")
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy
