"""A folder of recordings: one JSON file for each reply. docs/recordings.md describes the format."""

import json
import os
import uuid
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from companion.errors import RecordingError
from companion.models.request_key import ChatRequest
from companion.wire import Json, as_object, objects_in

FORMAT = 1
SHIPPED = Path(__file__).parent.parent / "recordings"
_SAMPLING = ("temperature", "top_p", "seed", "max_tokens", "max_completion_tokens", "reasoning_effort")


class Recordings:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @classmethod
    def in_use(cls) -> "Recordings":
        """COMPANION_RECORDINGS, or else a set of your own beside the notebook, or else the course's."""
        if chosen := os.environ.get("COMPANION_RECORDINGS"):
            return cls(Path(chosen).expanduser().absolute())
        own = cls(Path("recordings").absolute())
        return own if any(own.names()) else cls(SHIPPED)

    def names(self) -> Iterator[str]:
        return (path.name for path in self.folder.glob("[!.]*-" + "[0-9a-f]" * 16 + ".json"))

    def has(self, name: str) -> bool:
        return (self.folder / name).is_file()

    def readable(self) -> Iterator[tuple[str, Json]]:
        """Every recording that opens. A damaged one is reported when a request needs it, and not before."""
        for name in sorted(self.names()):
            with suppress(RecordingError):
                yield name, self.read(name)

    def model(self) -> str:
        """The model that made this set. `companion record` keeps a set to one model."""
        for _, recording in self.readable():
            return str(recording["model"])
        for name in self.names():
            self.read(name)
        raise RecordingError(
            f"There are no recordings in {self.folder}. Check COMPANION_RECORDINGS, or install the course again."
        )

    def read(self, name: str) -> Json:
        try:
            recording = as_object(json.loads((self.folder / name).read_bytes()))
        except (OSError, ValueError, RecursionError) as error:
            raise self._damaged(name, "it cannot be read" if isinstance(error, OSError) else "it is not JSON") from None
        version = recording.get("format")
        if isinstance(version, int) and version > FORMAT:
            raise RecordingError(
                f"The recording {name} is in format {version}, and this companion reads up to format {FORMAT}. "
                "Install a newer version of the course."
            )
        if version != FORMAT or not _is_whole(recording):
            raise self._damaged(name, "a part of it is missing")
        return recording

    def _damaged(self, name: str, why: str) -> RecordingError:
        return RecordingError(
            f"The recording {self.folder / name} is damaged: {why}. "
            "Restore it from a fresh copy of the course, or delete it and run `companion record`."
        )

    def request(self, name: str) -> ChatRequest:
        """The whole request that a recording answers, put together from the ones that it continues."""
        chain = {name: self.read(name)["request"]}
        while earlier := chain[name].get("continues"):
            if earlier in chain:
                raise self._damaged(name, "it continues itself")
            name = earlier
            chain[name] = self.read(name)["request"]
        messages = [message for part in reversed(chain.values()) for message in part["messages"]]
        return ChatRequest(messages, as_object(chain[name].get("settings")))

    def recorded_start(self, request: ChatRequest) -> int:
        """How many of the request's first messages were a recorded request themselves."""
        return next((n for n in range(len(request.messages) - 1, 0, -1) if self.has(request.names[n - 1])), 0)

    def save(self, request: ChatRequest, reply: Json, *, model: str, server: str, sent: Json) -> None:
        if self.has(request.names[-1]):
            return  # The same request was recorded meanwhile, and some run may already have used that reply.
        # Only the new messages are stored, so that a conversation takes linear space.
        known = self.recorded_start(request)
        start: Json = {"continues": request.names[known - 1]} if known else {"settings": request.settings}
        recording = {
            "format": FORMAT,
            "model": model,
            "server": server,
            "sampling": {name: sent[name] for name in _SAMPLING if name in sent} or "the server's defaults",
            "request": start | {"messages": request.messages[known:]},
            "reply": reply,
        }
        self.folder.mkdir(parents=True, exist_ok=True)
        draft = self.folder / f".{uuid.uuid4().hex}.tmp"  # Renamed when whole, so an interrupt damages nothing.
        draft.write_bytes(json.dumps(recording, indent=1, ensure_ascii=False).encode("utf-8", "replace") + b"\n")
        draft.replace(self.folder / request.names[-1])


def _is_whole(recording: Json) -> bool:
    request, reply = as_object(recording.get("request")), as_object(recording.get("reply"))
    messages: Any = request.get("messages")
    return (
        isinstance(recording.get("model"), str)
        and isinstance(request.get("continues", ""), str)
        and objects_in(messages) == messages
        and all("role" in message for message in messages)
        and isinstance(reply.get("message"), dict)
        and {"finish_reason", "usage"} <= reply.keys()
    )
