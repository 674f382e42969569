"""The transport to a live server: the provider's parameters, the fuse, retries, and no key in what comes back."""

import json
import os
import time
import urllib.request
import uuid
from collections.abc import Iterator
from typing import Any

from companion.errors import ProviderError
from companion.models.failures import Failure, refused, unreachable
from companion.models.fuse import Fuse
from companion.models.providers import Provider
from companion.models.transport import SAMPLE_HEADER, http
from companion.text import clean, say
from companion.usage import LOCAL_HOSTS, measure
from companion.wire import Json, as_object, first_choice, join_chunks, objects_in, parse_json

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
        headers = [(name, value) for name, value in request.headers.items() if name not in self.private_headers]
        if self.key and (request.url.scheme, request.url.netloc) == self.site:
            headers.append(("authorization", f"Bearer {self.key}"))
        outgoing = http.Request(
            request.method, request.url, headers=headers, content=content, extensions=request.extensions
        )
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
            say(f"{outcome.passes}. Waiting {wait:g} s, then trying again ({retries} of {len(RETRY_WAITS)}).")
            time.sleep(wait)
        return outcome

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
        text = clean(content.decode("utf-8", "replace"), self.key)
        answer = _loads(text)
        if not response.is_success or (as_object(answer).get("error") and not first_choice(answer)):
            headers = {name: value for name, value in response.headers.items() if name.startswith("retry-after")}
            failed = http.Response(response.status_code, headers=headers, text=text, request=request)
            return refused(failed, answer or text, self.provider, str(body.get("model")))
        if not isinstance(answer, dict):
            raise ProviderError("The server's reply is not a JSON object. Check base_url, which usually ends in /v1.")
        self._complete(answer, body)
        return http.Response(200, headers={"content-type": "application/json"}, content=json.dumps(answer))

    def _complete(self, answer: Json, body: Json) -> None:
        """Label the reply, and fill in what a lesson's own code relies on: token counts and call ids."""
        answer["origin"] = "live"
        message = as_object(first_choice(answer).get("message"))
        if "messages" in body:
            answer["usage"] = as_object(answer.get("usage")) | self.charge(body, answer)
        elif reported := as_object(answer.get("usage")):  # Another endpoint, which may count by other names.
            self.charge(body, {"usage": {"prompt_tokens": reported.get("input_tokens")} | reported})
        for call in objects_in(message.get("tool_calls")):
            call["id"] = call.get("id") or f"call_{uuid.uuid4().hex[:24]}"

    def charge(self, body: Json, answer: Json) -> Json:
        usage = measure(answer.get("usage"), body, first_choice(answer).get("message"))
        self.fuse.charge(str(body.get("model")), usage)
        return usage.for_sdk()


class _Events(http.SyncByteStream):
    """A streamed reply, passed on line by line. It is charged when closed, even if that is before its end."""

    def __init__(self, transport: LiveTransport, request: http.Request, response: http.Response, body: Json) -> None:
        self.transport, self.request, self.response, self.body = transport, request, response, body
        self.chunks: list[Any] = []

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
        line = clean(raw.decode("utf-8", "replace"), self.transport.key)
        if line.startswith("data:") and isinstance(chunk := _loads(line[5:]), dict):
            self.chunks.append(chunk)
            line = f"data: {json.dumps(chunk | {'origin': 'live'})}"
        return f"{line}\n".encode()

    def close(self) -> None:
        self.response.close()
        self.transport.charge(self.body, join_chunks(self.chunks))


def _loads(text: str) -> Any:
    """More forgiving than `parse_json`: a reply with half a character in it is still a reply."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _proxy_for(address: http.URL) -> str | None:
    """A client with its own transport no longer reads HTTPS_PROXY, which a school's network may need."""
    if address.host in LOCAL_HOSTS or urllib.request.proxy_bypass(address.host):
        return None
    proxies = urllib.request.getproxies()
    proxy = proxies.get(address.scheme) or proxies.get("all")
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy
