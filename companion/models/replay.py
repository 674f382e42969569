"""The transports that answer from recordings. What is missing is an error, is recorded, or is asked live."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from openai import APIStatusError, OpenAI

from companion.errors import CompanionError, ProviderError, RecordingError
from companion.models.embeddings import EmbeddingRequest
from companion.models.failures import overflows, refused
from companion.models.missing import explain_missing, explain_missing_text, usual_advice
from companion.models.providers import COMPATIBLE, Provider
from companion.models.recordings import Recordings
from companion.models.replay_log import log
from companion.models.request_key import ChatRequest
from companion.models.transport import SAMPLE_HEADER, chat_request, http, json_response, respond
from companion.text import clean
from companion.wire import Json, as_object, error_text, first_choice, how_it_ended, parse_json

RECORDED_REFUSAL = "(This refusal is recorded.)"


@dataclass
class Source:
    """The live model that a missing recording is made from."""

    client: OpenAI
    model: str
    provider: Provider
    server: str

    def ask(self, path: str, body: Json) -> Json:
        if clean(written := json.dumps(body), self.client.api_key) != written:
            raise RecordingError("This request holds your API key, so it was not recorded. Take the key out of it.")
        return as_object(self.client.post(path, body=body, cast_to=object))


class ReplayTransport(http.BaseTransport):
    log = staticmethod(log)

    def __init__(self, recordings: Recordings, source: Source | None = None) -> None:
        self.recordings, self.source = recordings, source

    def handle_request(self, request: http.Request) -> http.Response:
        if request.url.path.endswith("/embeddings"):
            return self._embed(EmbeddingRequest(as_object(parse_json(request.read())), self.recordings))
        body = chat_request(request)
        chat = self.key_of(body, request.headers.get(SAMPLE_HEADER, "0"))
        name = self.recordings.find(chat)
        if self.source and (name is None or not _is_final(self.recordings.read(name)["reply"])):
            with self._making(name := chat.names[-1]):
                self.record(chat, body, self.source)
        elif name is None:
            raise RecordingError(explain_missing(chat, self.recordings, self.advice()))
        else:
            self.log("old", name)
        return _replayed(request, body, self.recordings.read(name))

    def key_of(self, body: Json, sample: str) -> ChatRequest:
        return ChatRequest.of(body, sample)

    def advice(self) -> str:
        """The next step when a recording is missing."""
        return usual_advice()

    def record(self, chat: ChatRequest, body: Json, source: Source) -> None:
        if body.get("n", 1) != 1:
            raise RecordingError("A recording holds one reply. In place of n=, repeat the call with sample(number).")
        sent = {name: value for name, value in body.items() if not name.startswith("stream")} | {"model": source.model}
        reply = _reply_from(source, sent)
        self.recordings.save(chat, reply, model=source.model, server=source.server, sent=source.provider.adjust(sent))

    def _embed(self, wanted: EmbeddingRequest) -> http.Response:
        if wanted.missing and self.source:
            with self._making(" ".join(wanted.missing)):
                wanted.record(partial(self.source.ask, "/embeddings"), self.source.server)
        elif wanted.missing:
            texts = list(wanted.missing.values())
            raise RecordingError(
                explain_missing_text(texts, wanted.model, wanted.settings, self.recordings, self.advice())
            )
        self.log("old", " ".join(name for name in wanted.names if name not in wanted.missing))
        return json_response(wanted.reply())

    @contextmanager
    def _making(self, names: str) -> Iterator[None]:
        try:
            yield
        except CompanionError as error:
            self.log("failed", str(error))
            raise
        self.log("new", names)


class RecordedFirst(http.BaseTransport):
    """Replays what this very model has said before, and asks it for the rest. Nothing is saved."""

    def __init__(self, recordings: Recordings, live: http.BaseTransport, model: str) -> None:
        self.recordings, self.live, self.model = recordings, live, model

    def close(self) -> None:
        self.live.close()

    def handle_request(self, request: http.Request) -> http.Response:
        if request.url.path.endswith("/embeddings"):
            wanted = EmbeddingRequest(as_object(parse_json(request.read())), self.recordings)
            wanted.fetch(partial(self._ask, request))
            return json_response(wanted.reply())
        if request.url.path.endswith("/chat/completions"):
            body = chat_request(request)
            name = self.recordings.find(ChatRequest.of(body, request.headers.get(SAMPLE_HEADER, "0")))
            if name and (recording := self.recordings.read(name))["model"] == self.model:
                return _replayed(request, body, recording)
        return self.live.handle_request(request)

    def _ask(self, request: http.Request, body: Json) -> Json:
        smaller = http.Request("POST", request.url, json=body, extensions=request.extensions)
        return as_object(parse_json(self.live.handle_request(smaller).read()))


def _reply_from(source: Source, body: Json) -> Json:
    try:
        answer = source.ask("/chat/completions", body)
    except APIStatusError as error:
        # The one refusal that follows from the request alone. As a 5xx it may follow from the server's load.
        if error.status_code in (400, 413, 422) and overflows(as_object(error.body)):
            return {"status": error.status_code, "body": error.response.json()}
        raise
    choice = first_choice(answer)
    if answer.get("error") or _broke_off(choice):
        said = error_text(choice) or error_text(answer) or f"Its finish_reason was {choice.get('finish_reason')}."
        raise ProviderError(f"The server broke off its reply, so nothing was recorded. Try again. {said}")
    usage = {name: value for name, value in answer["usage"].items() if not name.endswith("_details")}
    return {"message": choice["message"], "finish_reason": choice.get("finish_reason"), "usage": usage}


def _replayed(request: http.Request, body: Json, recording: Json) -> http.Response:
    reply, model = recording["reply"], recording["model"]
    if "message" in reply:
        return respond(body, reply, model, "recorded")
    response = http.Response(reply["status"], json=reply["body"], request=request)
    error = refused(response, reply["body"], COMPATIBLE, model).error
    error.args = (f"{error} {RECORDED_REFUSAL}",)
    raise error


def _is_final(reply: Json) -> bool:
    """A refusal is asked for again by the next recording: that is free, and the context may be larger now."""
    return "message" in reply and not _broke_off(reply)


def _broke_off(choice: Json) -> bool:
    """Whether the server ended the reply, and not the model, a length limit or a filter."""
    return bool(choice.get("error")) or how_it_ended(choice.get("finish_reason")) in ("broken", "bad_call")
