"""The message for a request that has no recording: how it differs from the nearest one that has."""

import json
from contextlib import suppress
from os.path import commonprefix
from typing import Any

from companion.errors import RecordingError
from companion.models.recordings import Recordings
from companion.models.request_key import ChatRequest, canonical, tidy_lines
from companion.text import count, printable
from companion.wire import Json, text_of

GO_LIVE = (
    'To ask your own questions, change connect() to connect("ollama") or connect("gemini"). '
    "Both can be free: see docs/going-live.md."
)


def explain_missing(request: ChatRequest, recordings: Recordings) -> str:
    known, start = recordings.recorded_start(request)
    nearest = _nearest(request, recordings, start)
    told_before = [message.get("content") for message in request.messages[2:known]]
    if known and not nearest and request.messages[-1].get("content") in told_before:
        turns = sum(message["role"] == "assistant" for message in request.messages)
        return (
            f"The recording ends here, after {count(turns, 'turn')}. A live model would go on, and go on billing.\n"
            f"Lower max_turns to {turns} or less. {GO_LIVE}"
        )
    if known and not nearest:
        difference = f"The conversation is recorded up to message {known}, but not what you sent after that."
    else:
        difference = _difference(request, nearest) if nearest else ""
    lines = ["This request has no recording, and a reply is never borrowed from another.", difference, GO_LIVE]
    return printable("\n".join(filter(None, lines)))


def _nearest(request: ChatRequest, recordings: Recordings, continues: str | None) -> ChatRequest | None:
    """The likest recording among those that pick up where the recorded part of this request ends."""
    from rapidfuzz import fuzz

    def likeness(candidate: Json) -> tuple[float, bool]:
        theirs = candidate["messages"]
        ours = request.messages[-len(theirs) :] if continues else request.messages
        score = sum(
            weight * fuzz.ratio(_said(ours, role), _said(theirs, role))
            for role, weight in (("user", 4), ("system", 1), ("tool", 1), ("assistant", 1))
        )
        return score, candidate.get("settings") == request.settings

    scores = {
        name: likeness(recording["request"])
        for name, recording in recordings.readable()
        if recording["request"].get("continues") == continues
    }
    with suppress(RecordingError):
        return recordings.request(max(scores, key=scores.__getitem__)) if scores else None
    return None


def _said(messages: list[Json], role: str) -> str:
    return " ".join(text_of(message.get("content"))[:2000] for message in messages if message["role"] == role)[:2000]


def _difference(ours: ChatRequest, theirs: ChatRequest) -> str:
    for number, (mine, recorded) in enumerate(zip(ours.messages, theirs.messages, strict=False), start=1):
        if canonical(mine) != canonical(recorded):
            where = f"message {number} ({mine['role']})"
            only_content = canonical(mine | {"content": ""}) == canonical(recorded | {"content": ""})
            if only_content:
                return _side_by_side(where, mine.get("content", ""), recorded.get("content", ""))
            return _side_by_side(where, mine, recorded)
    for name in sorted(ours.settings.keys() | theirs.settings.keys()):
        mine_set, recorded_set = ours.settings.get(name, "(not set)"), theirs.settings.get(name, "(not set)")
        if canonical({name: mine_set}) != canonical({name: recorded_set}):
            return _side_by_side(name, mine_set, recorded_set)
    return f"The nearest recording has {count(len(theirs.messages), 'message')}, and yours has {len(ours.messages)}."


def _side_by_side(where: str, mine: Any, recorded: Any) -> str:
    texts = [_shown(value) for value in (mine, recorded)]
    start = max(len(commonprefix(texts)) - 40, 0)
    yours, theirs = (
        ("..." if start else "") + text[start : start + 90] + ("..." if text[start + 90 :] else "") for text in texts
    )
    return f"The nearest recording differs in {where}:\n  yours:    {yours}\n  recorded: {theirs}"


def _shown(value: Any) -> str:
    """On one line, with its line breaks and tabs in sight, since they count."""
    if isinstance(value, str):
        return tidy_lines(value).replace("\n", "\\n").replace("\t", "\\t") or repr(value)
    return json.dumps(value, ensure_ascii=False)
