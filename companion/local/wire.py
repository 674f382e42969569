"""The last step of a request to the local model: find its server, and add the port and the key."""

from collections.abc import Iterator
from contextlib import contextmanager

from companion.errors import ProviderError, SetupError
from companion.local.models import EMBEDDING_MODEL, EMBEDDING_TOKENS, Embedder, LocalModel
from companion.models.transport import http
from companion.wire import as_object, parse_json

PATIENCE = 1800
"""Seconds to wait for one reply. A slow processor takes many minutes over a full context."""


class LocalWire(http.BaseTransport):
    def __init__(self, model: LocalModel) -> None:
        self.model = model
        # No connection is kept, since the server may have ended before the next request.
        self.wire = http.HTTPTransport(verify=False, limits=http.Limits(max_keepalive_connections=0))

    def close(self) -> None:
        self.wire.close()

    def handle_request(self, request: http.Request) -> http.Response:
        from companion.local.server import server_for

        if request.url.path.endswith("/models"):
            return http.Response(200, json={"object": "list", "data": [{"id": self.model.name, "object": "model"}]})
        embeds = request.url.path.endswith("/embeddings")
        if embeds and as_object(parse_json(request.read())).get("model") != EMBEDDING_MODEL:
            raise SetupError(f'The local model embeds only with model="{EMBEDDING_MODEL}". Pass that name.')
        server = server_for(Embedder() if embeds else self.model)
        outgoing = http.Request(
            request.method,
            f"http://127.0.0.1:{server.port}{request.url.path}",
            headers={"authorization": f"Bearer {server.key}", "content-type": "application/json"},
            content=request.read(),
            extensions=request.extensions,
        )
        with _explained():
            response = self.wire.handle_request(outgoing)
        response = http.Response(response.status_code, headers=response.headers, stream=_Body(response))
        if embeds and response.is_error and b"large" in response.read():
            raise SetupError(
                f"A text is too long to embed: the limit is {EMBEDDING_TOKENS} tokens, or about 350 words. "
                "Cut it into smaller chunks."
            )
        return response


class _Body(http.SyncByteStream):
    def __init__(self, response: http.Response) -> None:
        self.response = response

    def __iter__(self) -> Iterator[bytes]:
        with _explained():
            yield from self.response.iter_raw()

    def close(self) -> None:
        self.response.close()  # The engine stops writing when its reader hangs up.


@contextmanager
def _explained() -> Iterator[None]:
    """The usual advice, to check the network, would not help here. A timeout keeps the SDK's own error."""
    try:
        yield
    except (http.NetworkError, http.RemoteProtocolError):
        raise ProviderError(
            "The local model's server stopped, most often for lack of memory. "
            "Close other programs, and run the cell again: that starts a new one."
        ) from None
