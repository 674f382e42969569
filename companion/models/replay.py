"""The transport that answers from recordings and, under `companion record`, makes the missing ones."""

import json
from dataclasses import dataclass

from openai import OpenAI

from companion.errors import CompanionError, ProviderError, RecordingError
from companion.models.missing import explain_missing
from companion.models.providers import Provider
from companion.models.recordings import Recordings
from companion.models.replay_log import log
from companion.models.request_key import ChatRequest
from companion.models.transport import SAMPLE_HEADER, chat_request, http, respond
from companion.text import clean
from companion.wire import Json, as_object, error_text, first_choice, how_it_ended


@dataclass
class Source:
    """The live model that a missing recording is made from."""

    client: OpenAI
    model: str
    provider: Provider
    server: str


class ReplayTransport(http.BaseTransport):
    def __init__(self, recordings: Recordings, source: Source | None = None) -> None:
        self.recordings, self.source = recordings, source

    def handle_request(self, request: http.Request) -> http.Response:
        body = chat_request(request)
        chat = ChatRequest.of(body, request.headers.get(SAMPLE_HEADER, "0"))
        name = self.recordings.find(chat)
        if self.source and (name is None or _broke_off(self.recordings.read(name)["reply"])):
            try:
                self._record(chat, body, self.source)
            except CompanionError as error:
                log("failed", str(error))
                raise
            log("new", name := chat.names[-1])
        elif name is None:
            raise RecordingError(explain_missing(chat, self.recordings))
        else:
            log("old", name)
        recording = self.recordings.read(name)
        return respond(body, recording["reply"], recording["model"], "recorded")

    def _record(self, chat: ChatRequest, body: Json, source: Source) -> None:
        if body.get("n", 1) != 1:
            raise RecordingError("A recording holds one reply. In place of n=, repeat the call with sample(number).")
        if clean(written := json.dumps(body), source.client.api_key) != written:
            raise RecordingError("This request holds your API key, so it was not recorded. Take the key out of it.")
        sent = {name: value for name, value in body.items() if not name.startswith("stream")} | {"model": source.model}
        answer = as_object(source.client.post("/chat/completions", body=sent, cast_to=object))
        choice = first_choice(answer)
        if not isinstance(choice.get("message"), dict):
            raise ProviderError(f"The server sent no reply, so nothing was recorded. {error_text(answer)}")
        if answer.get("error") or _broke_off(choice):
            said = error_text(choice) or error_text(answer) or f"Its finish_reason was {choice.get('finish_reason')}."
            raise ProviderError(f"The server broke off its reply, so nothing was recorded. Try again. {said}")
        usage = {name: value for name, value in answer["usage"].items() if not name.endswith("_details")}
        reply = {"message": choice["message"], "finish_reason": choice.get("finish_reason"), "usage": usage}
        self.recordings.save(chat, reply, model=source.model, server=source.server, sent=source.provider.adjust(sent))


def _broke_off(choice: Json) -> bool:
    """Whether the server ended the reply, and not the model, a length limit or a filter."""
    return bool(choice.get("error")) or how_it_ended(choice.get("finish_reason")) in ("broken", "bad_call")
