"""The transport to a live server: the provider's parameters, the fuse, retries, and no key in what comes back."""

import json
import os
import re
import time
import urllib.request
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from openai import APIStatusError, APITimeoutError

from companion.errors import ProviderError
from companion.mending import StreamMender, mend, without_key
from companion.models.concessions import Concession, concession_for
from companion.models.failures import Failure, refused, unreachable
from companion.models.fuse import Fuse
from companion.models.providers import Provider
from companion.models.replay_log import log
from companion.models.transport import EMBEDDING_HEADER, SAMPLE_HEADER, http, json_response
from companion.text import HIDDEN, SHORTEST_KEY, clean, say
from companion.usage import CHARACTERS_PER_TOKEN, LOCAL_HOSTS, Usage, measure
from companion.wire import Json, as_object, error_text, first_choice, join_chunks, objects_in, parse_json

RETRY_WAITS = (1, 2, 4)
RATE_LIMIT_WAITS = (5, 20, 40)
"""Rate limits are mostly by the minute, so these add up to more than one."""
LONGEST_WAIT = 90

Settle = Callable[[Usage], None]
"""Tells the fuse what a request really used."""


class LiveTransport(http.BaseTransport):
    def __init__(self, provider: Provider, url: str, key: str, fuse: Fuse, wire: http.BaseTransport) -> None:
        self.provider, self.key, self.fuse, self.wire = provider, key, fuse, wire
        address = http.URL(url)
        self.site = (address.scheme, address.netloc)
        self.private_headers = {SAMPLE_HEADER, EMBEDDING_HEADER, "content-length", "authorization"}
        if address.host != "api.openai.com":  # The SDK fills these in from the environment, for OpenAI alone.
            custom = os.environ.get("OPENAI_CUSTOM_HEADERS", "").lower().splitlines()
            self.private_headers |= {"openai-organization", "openai-project"}
            self.private_headers |= {line.partition(":")[0].strip() for line in custom}
        self.conceded: dict[str, list[Concession]] = {}
        self.noted: set[str] = set()

    def close(self) -> None:
        self.wire.close()

    def handle_request(self, request: http.Request) -> http.Response:
        asked = as_object(parse_json(request.read()))
        if not request.url.path.endswith("/chat/completions"):
            return self._with_retries(self._outgoing(request, request.content), asked)
        model = str(asked.get("model"))
        provider, made = self.provider.for_model(model), list(self.conceded.get(model, []))
        body = adjusted = provider.adjust(asked)
        for concession in made:
            body = concession(body)
        while True:
            content = request.content if body == asked else json.dumps(body).encode()
            try:
                response = self._with_retries(self._outgoing(request, content), body)
                break
            except APIStatusError as error:
                if error.status_code not in (400, 422) or not (
                    next_one := concession_for(body, error.response.text, made)
                ):
                    raise
                made.append(next_one)
                body = next_one(body)
        self.conceded[model] = made
        for note in [*provider.notes(asked, adjusted), *(concession.note for concession in made)]:
            if note and (line := f"Note: {model} {note}.") not in self.noted:
                self.noted.add(line)
                say(line)
        return response

    def _outgoing(self, request: http.Request, content: bytes) -> http.Request:
        headers = [(name, value) for name, value in request.headers.raw if self._may_send(name.decode().lower())]
        if self.key and (request.url.scheme, request.url.netloc) == self.site:
            headers.append((b"authorization", f"Bearer {self.key}".encode()))
        return http.Request(
            request.method, request.url, headers=headers, content=content, extensions=request.extensions
        )

    def _may_send(self, header: str) -> bool:
        return header not in self.private_headers and not header.startswith("x-stainless")  # The SDK's telemetry.

    def _with_retries(self, request: http.Request, body: Json) -> http.Response:
        give_up_at = time.monotonic() + (request.extensions.get("timeout", {}).get("read") or float("inf"))
        retries = 0
        while isinstance(outcome := self._counted(request, body), Failure):
            if not outcome.passes or retries == len(RETRY_WAITS):
                raise outcome.error
            slow = getattr(outcome.error, "status_code", None) == 429
            wait = (RATE_LIMIT_WAITS if slow else RETRY_WAITS)[retries] if outcome.wait is None else outcome.wait
            if wait > LONGEST_WAIT or time.monotonic() + wait > give_up_at:
                raise outcome.error
            retries += 1
            notice = f"{outcome.passes}. Waiting {wait:g} s, then trying again ({retries} of {len(RETRY_WAITS)})."
            say(notice)
            log("waiting", notice)
            time.sleep(wait)
        return outcome

    def _counted(self, request: http.Request, body: Json) -> http.Response | Failure:
        """One attempt, under the fuse."""
        if request.method == "GET":  # Listing the models costs nothing.
            return self._attempt(request, body, lambda usage: None)
        model = str(body.get("model"))
        guess = Usage(len(request.content) // CHARACTERS_PER_TOKEN if body else 0)
        self.fuse.admit(model, guess)
        settle = partial(self.fuse.settle, model, guess)
        outcome = self._attempt(request, body, settle)
        if isinstance(outcome, Failure) and outcome.is_free:
            settle(Usage())
        elif isinstance(outcome, Failure) and isinstance(outcome.error, APITimeoutError):
            limit = body.get("max_completion_tokens") or body.get("max_tokens")  # It may write on to the end.
            settle(guess + Usage(0, limit if isinstance(limit, int) else 0))
        return outcome

    def _attempt(self, request: http.Request, body: Json, settle: Settle) -> http.Response | Failure:
        try:
            response = self.wire.handle_request(request)
            kind = response.headers.get("content-type", "")
            if response.is_success and "text/event-stream" in kind:
                events = _Events(self, request, response, body, settle)
                return http.Response(200, headers={"content-type": kind}, stream=events)
            try:
                content = response.read()
            finally:
                response.close()
        except http.RequestError as error:
            return unreachable(error, request, self.provider)
        is_chat = request.url.path.endswith("/chat/completions")
        if response.is_success and not is_chat and "json" not in kind:
            return http.Response(response.status_code, headers={"content-type": kind}, content=content)
        answer = _parsed(content)
        if not response.is_success or (as_object(answer).get("error") and not first_choice(answer)):
            return self.refusal(request, response, answer, body)
        if not isinstance(answer, dict):
            said = error_text(without_key(answer, self.key))
            raise ProviderError(
                "The server's reply is not a JSON object. Check base_url, which usually ends in /v1."
                + (f" It said: {said}" if said else "")
            )
        answer = mend(answer, self.key, objects_in(body.get("messages"))) if is_chat else without_key(answer, self.key)
        if is_chat:
            settle(usage := measure(answer.get("usage"), body, first_choice(answer).get("message")))
            answer["usage"] = as_object(answer.get("usage")) | usage.for_sdk()
            if not isinstance(first_choice(answer).get("message"), dict):
                raise ProviderError(f"The server sent no reply. Try again. {error_text(answer)}".strip())
        elif reported := as_object(answer.get("usage")):  # Another endpoint, which may count by other names.
            settle(measure({"prompt_tokens": reported.get("input_tokens")} | reported, body, None))
        return json_response(answer | {"origin": "live"})

    def refusal(self, request: http.Request, response: http.Response, answer: Any, body: Json) -> Failure:
        """An error reply, with no part of the key in it."""
        written = json.dumps(without_key(answer, self.key), ensure_ascii=False)
        written = re.sub(r"\\.|[\w*.…-]+", lambda word: HIDDEN if _shows_part(word[0], self.key) else word[0], written)
        headers = {name: value for name, value in response.headers.items() if name.startswith("retry-after")}
        failed = http.Response(response.status_code, headers=headers, text=written, request=request)
        return refused(failed, _parsed(written.encode()), self.provider, str(body.get("model")))


def _parsed(content: bytes) -> Any:
    """What the server sent, as JSON if it is, and otherwise as text."""
    text = content.decode("utf-8", "replace")
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text


def _shows_part(word: str, key: str) -> bool:
    """Servers quote a wrong key cut short, or with its middle starred out."""
    is_masked = any(mask in word for mask in ("**", "...", "…"))
    return len(key) >= SHORTEST_KEY and (key[:12] in word or (is_masked and (key[:4] in word or key[-4:] in word)))


class _Events(http.SyncByteStream):
    """A streamed reply, passed on line by line. It is charged when closed, even if that is before its end."""

    def __init__(
        self, transport: LiveTransport, request: http.Request, response: http.Response, body: Json, settle: Settle
    ) -> None:
        self.transport, self.request, self.response, self.body, self.settle = transport, request, response, body, settle
        self.chunks: list[Json] = []
        self.mender = StreamMender(transport.key)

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
        chunk = _parsed(raw.removeprefix(b"data:").strip()) if raw.startswith(b"data:") else None
        if as_object(chunk).get("error"):
            raise self.transport.refusal(self.request, self.response, chunk, self.body).error
        if isinstance(chunk, dict):
            self.chunks.append(mended := self.mender.mend(chunk) | {"origin": "live"})
            return f"data: {json.dumps(mended)}\n".encode()
        line = clean(raw.decode("utf-8", "replace").strip(), self.transport.key)
        if chunk == "[DONE]" and (rest := self.mender.rest()):  # The stream ended with no finish_reason.
            last = self.chunks[-1] | {"choices": [{"index": 0, "delta": {"content": rest}}]}
            line = f"data: {json.dumps(last)}\n\n{line}"
        return f"{line}\n".encode()

    def close(self) -> None:
        self.response.close()
        answer = join_chunks(self.chunks)
        self.settle(measure(answer.get("usage"), self.body, first_choice(answer).get("message")))


def wire_to(url: str) -> http.BaseTransport:
    return http.HTTPTransport(proxy=_proxy_for(http.URL(url)))


def _proxy_for(address: http.URL) -> str | None:
    """A client with its own transport no longer reads HTTPS_PROXY, which a school's network may need."""
    if address.host in LOCAL_HOSTS or urllib.request.proxy_bypass(address.host):
        return None
    proxies = urllib.request.getproxies()
    proxy = proxies.get(address.scheme) or proxies.get("all")
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy
