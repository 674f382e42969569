"""Recorded embeddings. Each text has its own file, so texts can be sent in any batches and any order."""

import base64
import hashlib
import struct
from collections.abc import Callable, Sequence
from typing import Any

from openai import OpenAI

from companion.errors import ProviderError, RecordingError, SetupError
from companion.models.providers import PROVIDERS
from companion.models.recordings import VECTOR, Recordings
from companion.models.request_key import canonical, first_words
from companion.models.transport import EMBEDDING_HEADER
from companion.usage import measure
from companion.wire import Json, objects_in

Ask = Callable[[Json], Json]
"""Sends a request's body to a live server, and returns the reply's."""


def embedding_model(client: OpenAI) -> str:
    """The name to pass as `model=` in `client.embeddings.create`."""
    url = str(client.base_url).rstrip("/")
    usual = next((known.embedding_model for known in PROVIDERS.values() if known.url == url), "")
    if name := client.default_headers.get(EMBEDDING_HEADER) or usual:
        return str(name)
    raise SetupError(
        "This server has no usual embedding model. Name one that it serves in COMPANION_EMBEDDING_MODEL and run "
        'connect(...) again, or make the embeddings with a second client, from connect("local").'
    )


class EmbeddingRequest:
    def __init__(self, body: Json, recordings: Recordings) -> None:
        self.body, self.recordings, self.model = body, recordings, str(body.get("model"))
        given = body.get("input")
        is_batch = isinstance(given, list) and not any(isinstance(token, int) for token in given[:1])
        self.texts: list[Any] = body["input"] if is_batch else [given]
        if not self.texts or not all(text and isinstance(text, str | list) for text in self.texts):
            raise SetupError("input must be a text or a list of texts, and none of them may be empty.")
        self.settings = {name: value for name, value in body.items() if name not in _NOT_SETTINGS and value is not None}
        self.names = [self._name(text) for text in self.texts]
        self.missing = {
            name: text for name, text in zip(self.names, self.texts, strict=True) if not recordings.has(name)
        }
        self.live: dict[str, Sequence[float]] = {}

    def _name(self, text: Any) -> str:
        digest = hashlib.sha256(canonical([self.model, self.settings, text]).encode()).hexdigest()
        return f"{VECTOR}{first_words(str(text))}-{digest[:16]}.json"

    def fetch(self, ask: Ask) -> None:
        """Get the missing vectors from a live model, for this reply alone."""
        if self.missing:
            answer = ask(self.settings | {"model": self.model, "input": list(self.missing.values())})
            # Gemini leaves out an index of 0.
            items = sorted(objects_in(answer.get("data")), key=lambda item: item.get("index") or 0)
            vectors: list[Any] = [item.get("embedding") for item in items]
            if len(vectors) != len(self.missing) or not all(isinstance(one, list) and one for one in vectors):
                raise ProviderError(
                    "The server did not send one vector for each text. Check that it serves embeddings."
                )
            self.live = dict(zip(self.missing, vectors, strict=True))
            self._refuse_an_impostor(len(vectors[0]))

    def _refuse_an_impostor(self, length: int) -> None:
        """Many servers answer with the model that they have, whatever name is asked for."""
        name, other = next(self.recordings.readable(vectors=True), ("", {}))
        is_alike = name and (other["model"], other["request"].get("settings")) == (self.model, self.settings)
        if is_alike and len(self._recorded(name)) != length:
            raise RecordingError(
                f"The server's vectors differ in length from the recorded ones, so two models are called {self.model}. "
                "Use a server that has that model, or a new folder of recordings."
            )

    def record(self, ask: Ask, server: str) -> None:
        self.fetch(ask)
        for name, vector in self.live.items():
            request = {"settings": self.settings, "input": self.missing[name]}
            self.recordings.write(name, model=self.model, server=server, request=request, reply=_packed(vector))
        self.live = {}

    def reply(self) -> Json:
        vectors = {name: self.live.get(name) or self._recorded(name) for name in dict.fromkeys(self.names)}
        in_base64 = self.body.get("encoding_format") == "base64"
        data = [
            {
                "object": "embedding",
                "index": index,
                "embedding": _base64(vectors[name], "f") if in_base64 else vectors[name],
            }
            for index, name in enumerate(self.names)
        ]
        tokens = measure(None, {"messages": self.texts}, None).input_tokens
        usage = {"prompt_tokens": tokens, "total_tokens": tokens, "estimated": True}
        origin = "live" if self.live else "recorded"
        return {"object": "list", "model": self.model, "origin": origin, "data": data, "usage": usage}

    def _recorded(self, name: str) -> Sequence[float]:
        try:
            packed = base64.b64decode(self.recordings.read(name)["reply"]["float16"], validate=True)
            return struct.unpack(f"<{max(len(packed) // 2, 1)}e", packed)
        except (ValueError, struct.error):
            raise self.recordings.damaged(name, "its vector cannot be read") from None


_NOT_SETTINGS = {"input", "model", "encoding_format", "user"}


def _packed(vector: Sequence[float]) -> Json:
    try:
        return {"float16": _base64(vector, "e")}
    except (struct.error, OverflowError):
        raise ProviderError(
            "The server's vector is not a list of numbers below 65,504, so it was not recorded."
        ) from None


def _base64(vector: Sequence[float], kind: str) -> str:
    return base64.b64encode(struct.pack(f"<{len(vector)}{kind}", *vector)).decode()
