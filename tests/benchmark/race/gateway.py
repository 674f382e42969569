"""What stands between every contender and the model: the same settings, caps, counting and cache for all."""

import hashlib
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

MOST_TURNS = 8
MOST_REPLY_TOKENS = 400
MOST_WRITTEN_TOKENS = 1200
"""For a whole task. Prompts are not capped, since that would punish a framework for its long instructions."""


class Gateway:
    """One attempt's way to the model."""

    def __init__(self, server: str, cache: Path):
        self.server, self.cache = server, cache
        self.exchanges = []
        self.outage = None
        """The server's fault, if it could not be reached. Such an attempt must not be marked."""

    def tokens(self, kind):
        return sum(reply.get("usage", {}).get(kind, 0) for _, reply in self.exchanges)

    def answer(self, request):
        """A status and a body."""
        if len(self.exchanges) >= MOST_TURNS or self.tokens("completion_tokens") >= MOST_WRITTEN_TOKENS:
            return 400, {"error": {"message": "The race's cap on turns or tokens was reached."}}
        request = request | {"temperature": 0, "max_tokens": MOST_REPLY_TOKENS}
        request.pop("max_completion_tokens", None)
        body = json.dumps(request).encode()
        saved = self.cache / f"{hashlib.sha256(self.server.encode() + body).hexdigest()}.json"
        if saved.exists():
            status, reply = json.loads(saved.read_bytes())
        else:
            try:
                status, reply = self._ask(body)
            except OSError as error:
                self.outage = error
                return 400, {"error": {"message": str(error)}}
            part = saved.with_suffix(f".{threading.get_ident()}")
            part.write_text(json.dumps([status, reply]), encoding="utf-8")
            part.replace(saved)
        self.exchanges.append((request, reply))
        return status, reply

    def _ask(self, body):
        try:
            with urlopen(Request(f"{self.server}/chat/completions", body, {"Content-Type": "application/json"})) as got:
                return got.status, json.load(got)
        except HTTPError as error:
            if error.code not in (400, 500):  # These two are what llama.cpp makes of a request or a reply.
                raise
            return error.code, json.load(error)

    @contextmanager
    def serving(self):
        """Yields the address that a contender is given."""
        gateway = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                status, reply = gateway.answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                body = json.dumps(reply).encode()
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

            def log_message(self, *_):
                pass

        with HTTPServer(("127.0.0.1", 0), Handler) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            try:
                yield f"http://127.0.0.1:{server.server_port}/v1"
            finally:
                server.shutdown()
