"""A model hub on loopback that holds one file, and answers as huggingface.co does."""

import hashlib
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Mirror(ThreadingHTTPServer):
    def __init__(self, file):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.file, self.url = file, f"http://127.0.0.1:{self.server_port}"
        with file.open("rb") as opened:
            self.digest = hashlib.file_digest(opened, "sha256").hexdigest()
        self.gets = []
        """The path and the headers of each download."""

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        size = self.server.file.stat().st_size
        start = int(self.headers.get("range", "bytes=0-").removeprefix("bytes=").partition("-")[0])
        self.send_response(206 if start else 200)
        if start:
            self.send_header("content-range", f"bytes {start}-{size - 1}/{size}")
        self.send_header("content-length", str(size - start))
        self.send_header("etag", f'"{self.server.digest}"')
        self.send_header("x-repo-commit", "0" * 40)
        self.end_headers()
        return start

    def do_GET(self):
        if "/resolve/" not in self.path:
            return self.send_error(404)
        self.server.gets.append((self.path, self.headers))
        with self.server.file.open("rb") as file, suppress(ConnectionError):
            self.connection.sendfile(file, self.do_HEAD())

    def log_message(self, *_):
        pass
