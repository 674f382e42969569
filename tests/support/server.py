"""A strict chat server on loopback, whose replies are scripted.

    with Server([says("FINAL_ANSWER: 42")]) as server:
        client, model = connect(base_url=server.url, model="test", api_key=KEY)

`replies` holds one reply for each request, and its last repeats; or it is a function of the request's body.
A reply is a dict with:

- `message` and `finish_reason`: a completion that reports 100 tokens, unless it has a `usage` of its own.
  It is streamed if the request asks for that.
- `chunks`: the deltas of a stream. A function among them is called, to hold the stream at that point.
- `status` and `body` (JSON, or bytes): sent as they stand.
- `hang_up`: close the connection with no reply or, beside `chunks`, after the last of them.
- `headers`, `delay` in seconds, and `gzip`, beside any of those.

`{KEY}` in a reply becomes the key that the request carried. A request that breaks `rules` gets HTTP 400.
"""

import gzip
import json
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.rules import strict

KEY = "sk-test-Zq7Xw4Vb9Kj2Hf6Rp8Ly"
USAGE = {"prompt_tokens": 80, "completion_tokens": 20, "total_tokens": 100}


def says(text, finish_reason="stop", **more):
    return {"message": {"content": text}, "finish_reason": finish_reason, **more}


def call(name, arguments="{}", id="c1", **more):
    arguments = json.dumps(arguments) if isinstance(arguments, dict) else arguments
    return {"id": id, "type": "function", "function": {"name": name, "arguments": arguments}, **more}


def calls(*tool_calls, finish_reason="tool_calls"):
    return {"message": {"content": None, "tool_calls": list(tool_calls)}, "finish_reason": finish_reason}


def fails(status, message="It failed.", headers=None, **error):
    return {"status": status, "body": {"error": {"message": message, **error}}, "headers": headers or {}}


def vectors(body):
    """A reply for embeddings, in reverse order, in which a text's vector is its length and its spaces."""
    data = [{"index": at, "embedding": [len(text), text.count(" "), 0.1]} for at, text in enumerate(body["input"])]
    return {"status": 200, "body": {"data": data[::-1], "usage": {"prompt_tokens": 5, "total_tokens": 5}}}


@dataclass
class Request:
    path: str
    headers: dict
    raw: bytes

    @property
    def body(self):
        return json.loads(self.raw)


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, replies=(), *, rules=strict, models=("test",)):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.replies, self.rules, self.models = replies, rules, models
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests: list[Request] = []
        """Every POST, in order."""
        self.gets: list[Request] = []
        self.complaints: list[str] = []
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()

    def reply_to(self, request):
        self.requests.append(request)
        if not request.path.endswith("/embeddings") and (complaints := list(self.rules(request.body))):
            self.complaints += complaints
            return fails(400, "; ".join(complaints))
        if callable(self.replies):
            return self.replies(request.body)
        return self.replies[min(len(self.requests), len(self.replies)) - 1]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(ConnectionError):  # A client that times out hangs up.
            super().handle()

    def do_GET(self):
        self.server.gets.append(self._request())
        models = self.server.models  # Names, or a whole reply.
        listing = {"status": 200, "body": {"object": "list", "data": [{"id": name} for name in models]}}
        self._send(models if isinstance(models, dict) else listing)

    def do_POST(self):
        request = self._request()
        reply, body = self.server.reply_to(request), request.body
        if self.server.closing.wait(reply.get("delay", 0)) or (reply.get("hang_up") and "chunks" not in reply):
            self.close_connection = True
        elif "status" in reply:
            self._send(reply)
        elif body.get("stream"):
            self._stream(reply, body)
        else:
            choice = {"index": 0, "message": {"role": "assistant"} | reply["message"]}
            choice["finish_reason"] = reply["finish_reason"]
            completion = _head(body, "chat.completion") | {"choices": [choice], "usage": reply.get("usage", USAGE)}
            self._send(reply | {"status": 200, "body": completion})

    def _request(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        return Request(self.path, headers, self.rfile.read(int(headers.get("content-length", 0))))

    def _encoded(self, body):
        key = self.headers.get("authorization", "").removeprefix("Bearer ")
        return (body if isinstance(body, bytes) else json.dumps(body).encode()).replace(b"{KEY}", key.encode())

    def _start(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def _send(self, reply):
        content, headers = self._encoded(reply["body"]), {"content-type": "application/json"} | reply.get("headers", {})
        if reply.get("gzip"):
            content, headers["content-encoding"] = gzip.compress(content), "gzip"
        self._start(reply["status"], headers | {"content-length": str(len(content))})
        self.wfile.write(content)

    def _stream(self, reply, body):
        def write(data):
            self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

        def event(**fields):
            write(b"data: %s\n\n" % self._encoded(_head(body, "chat.completion.chunk") | fields))

        self._start(200, {"content-type": "text/event-stream", "transfer-encoding": "chunked"})
        for delta in reply["chunks"] if "chunks" in reply else _deltas(reply["message"]):
            if callable(delta):
                delta()
            else:
                event(choices=[{"index": 0, "delta": delta, "finish_reason": None}])
        if reply.get("hang_up"):
            self.close_connection = True
            return
        event(choices=[{"index": 0, "delta": {}, "finish_reason": reply["finish_reason"]}])
        if body.get("stream_options", {}).get("include_usage"):
            event(choices=[], usage=reply.get("usage", USAGE))
        write(b"data: [DONE]\n\n")
        write(b"")


def _head(body, kind):
    return {"id": "scripted", "object": kind, "created": 0, "model": body.get("model")}


def _deltas(message):
    yield {"role": "assistant", "refusal": message.get("refusal")}
    yield from ({name: message[name]} for name in ("reasoning_content", "reasoning_details") if name in message)
    text = message.get("content") or ""
    yield from ({"content": text[at : at + 7]} for at in range(0, len(text), 7))
    yield from ({"tool_calls": [entry | {"index": at}]} for at, entry in enumerate(message.get("tool_calls", [])))
