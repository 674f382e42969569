"""A folder of recordings: one JSON file for each reply. docs/recordings.md describes the format."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from companion.errors import RecordingError, SetupError
from companion.files import write_whole
from companion.models.request_key import ChatRequest
from companion.wire import Json, as_object, objects_in

FORMAT = 2
SHIPPED = Path(__file__).resolve().parent.parent / "recordings"
VECTOR = "vector_"
"""How the name of a recorded embedding starts. No reply's name has an underscore."""
_SAMPLING = ("temperature", "top_p", "seed", "max_tokens", "max_completion_tokens", "reasoning_effort")


class _Gone(RecordingError):
    pass


class Recordings:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._parts: dict[str, Json] = {}

    @classmethod
    def in_use(cls) -> "Recordings":
        chosen = os.environ.get("COMPANION_RECORDINGS")
        return cls(Path(chosen).expanduser().resolve()) if chosen else recordings_for(Path.cwd())

    def names(self) -> Iterator[str]:
        return (path.name for path in self.folder.glob("[!.]*-" + "[0-9a-f]" * 16 + ".json"))

    def has(self, name: str) -> bool:
        return (self.folder / name).is_file()

    def find(self, request: ChatRequest, length: int = 0) -> str | None:
        """The recording of this very request, or of its first `length` messages."""
        exact = request.names[length - 1]
        if self.has(exact):
            return exact
        if self.has(old := request.format_1_names[length - 1]):
            with suppress(_Gone):  # Without its start, there is no telling which request it answers.
                if self.request(old).names[-1] == request.as_format_1_kept_it.names[length - 1]:
                    return old
        return None

    def readable(self, vectors: bool = False) -> Iterator[tuple[str, Json]]:
        """Every reply, or every vector, that opens. A damaged one is reported when a request needs it."""
        for name in sorted(name for name in self.names() if name.startswith(VECTOR) == vectors):
            with suppress(RecordingError):
                yield name, self.read(name)

    def made_by(self, vectors: bool = False) -> str | None:
        return next((str(recording["model"]) for _, recording in self.readable(vectors)), None)

    def model(self) -> str:
        """The model that made this set. `companion record` keeps a set to one model."""
        if made_by := self.made_by() or self.made_by(vectors=True):
            return made_by
        for name in self.names():
            self.read(name)
        raise RecordingError(
            f"There are no recordings in {self.folder}. Check COMPANION_RECORDINGS, or install the course again."
        )

    def read(self, name: str) -> Json:
        try:
            recording = as_object(json.loads((self.folder / name).read_bytes()))
        except FileNotFoundError:
            raise _Gone(f"{name} is missing from {self.folder}. Restore it from a fresh copy.") from None
        except (OSError, ValueError, RecursionError) as error:
            raise self.damaged(name, "it cannot be read" if isinstance(error, OSError) else "it is not JSON") from None
        version = recording.get("format")
        if isinstance(version, int) and version > FORMAT:
            raise RecordingError(
                f"The recording {name} is in format {version}, and this companion reads up to format {FORMAT}. "
                "Install a newer version of the course."
            )
        if version not in (1, FORMAT) or not (_is_whole_vector if name.startswith(VECTOR) else _is_whole)(recording):
            raise self.damaged(name, "a part of it is missing")
        return recording

    def refuse_to_mix(self, model: str) -> None:
        if (theirs := self.made_by()) not in (None, model):
            raise SetupError(
                f"The recordings in {self.folder} are from {theirs}, and a set is one model's. "
                f"Record from {theirs} again. Or, for {model}, choose another folder or delete this one."
            )

    def damaged(self, name: str, why: str) -> RecordingError:
        return RecordingError(
            f"The recording {self.folder / name} is damaged: {why}. "
            "Restore it from a fresh copy of the course, or delete it and run `companion record`."
        )

    def request(self, name: str) -> ChatRequest:
        """The whole request that a recording answers, put together from the ones that it continues."""
        chain = {name: self._part(name)}
        while earlier := chain[name].get("continues"):
            if earlier in chain:
                raise self.damaged(name, "it continues itself")
            name = earlier
            chain[name] = self._part(name)
        messages = [message for part in reversed(chain.values()) for message in part["messages"]]
        return ChatRequest(messages, as_object(chain[name].get("settings")))

    def _part(self, name: str) -> Json:
        if name not in self._parts:  # Or each turn of a conversation would read all the earlier files again.
            self._parts[name] = self.read(name)["request"]
        return self._parts[name]

    def recorded_start(self, request: ChatRequest) -> tuple[int, str | None]:
        """How many of the request's first messages were a recorded request themselves, and that one's name."""
        starts = ((length, self.find(request, length)) for length in range(len(request.messages) - 1, 0, -1))
        return next((start for start in starts if start[1]), (0, None))

    def save(self, request: ChatRequest, reply: Json, *, model: str, server: str, sent: Json) -> None:
        if self.has(request.names[-1]) and "message" in self.read(request.names[-1])["reply"]:
            return  # The same request was recorded meanwhile, and some run may already have used that reply.
        # Only the new messages are stored, so that a conversation takes linear space.
        known, earlier = self.recorded_start(request)
        if earlier and request.as_format_1_kept_it is not request and earlier != request.names[known - 1]:
            known, earlier = 0, None  # That file is in format 1, and may lack some fields of these messages.
        start: Json = {"continues": earlier} if earlier else {"settings": request.settings}
        sampling = {name: sent[name] for name in _SAMPLING if name in sent} or "the server's defaults"
        part = start | {"messages": request.messages[known:]}
        self.write(request.names[-1], model=model, server=server, sampling=sampling, request=part, reply=reply)

    def write(self, name: str, **fields: Any) -> None:
        write_whole(self.folder / name, json.dumps({"format": FORMAT} | fields, indent=1, ensure_ascii=False) + "\n")


def recordings_for(folder: Path) -> Recordings:
    """The set that a notebook in `folder` replays unless one is named: its own, or else the course's."""
    own = Recordings((folder / "recordings").resolve())
    return own if any(own.names()) else Recordings(SHIPPED)


def _is_whole(recording: Json) -> bool:
    request, reply = as_object(recording.get("request")), as_object(recording.get("reply"))
    messages: Any = request.get("messages")
    is_completion = isinstance(reply.get("message"), dict) and {"finish_reason", "usage"} <= reply.keys()
    return (
        isinstance(recording.get("model"), str)
        and isinstance(request.get("continues", ""), str)
        and objects_in(messages) == messages
        and all("role" in message for message in messages)
        and (is_completion or (isinstance(reply.get("status"), int) and "body" in reply))
    )


def _is_whole_vector(recording: Json) -> bool:
    texts = recording.get("model"), as_object(recording.get("reply")).get("float16")
    return all(isinstance(text, str) for text in texts) and "input" in as_object(recording.get("request"))
