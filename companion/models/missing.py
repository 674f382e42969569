"""The message for a request that has no recording: how it differs from the nearest one that has."""

import json
from contextlib import suppress
from os.path import commonprefix
from pathlib import Path
from typing import Any

from companion.errors import RecordingError
from companion.models.recordings import Recordings
from companion.models.request_key import ChatRequest, canonical, tidy_lines
from companion.text import count, printable
from companion.wire import Json, text_of

NEVER_BORROWED = "This request has no recording, and a reply is never borrowed from another."
GO_LIVE = (
    'To ask your own questions, change connect() to connect("local"), and run the lesson again from there. '
    "That runs the course's model on this computer: free, with no key, after a 1.9 GB download (docs/local.md). "
    'Or use connect("gemini") or connect("ollama"): see docs/going-live.md.'
)
OLD_LESSONS = "before-upgrade"
"""The folder in which an upgrade keeps a learner's old files."""
LESSON_CHANGED = (
    "This lesson has changed since you worked in this file, and this request is no longer recorded.\n"
    "Carry on in the new lesson, one folder up: your answers are in it."
)


def usual_advice() -> str:
    return LESSON_CHANGED if Path.cwd().name == OLD_LESSONS else GO_LIVE


def explain_missing(request: ChatRequest, recordings: Recordings, advice: str) -> str:
    known, start = recordings.recorded_start(request)
    nearest = _nearest(request, recordings, start)
    told_before = [message.get("content") for message in request.messages[2:known]]
    if known and not nearest and request.messages[-1].get("content") in told_before:
        turns = sum(message["role"] == "assistant" for message in request.messages)
        return (
            f"The recording ends here, after {count(turns, 'turn')}. A live model would go on, and go on billing.\n"
            f"Lower max_turns to {turns} or less. {advice}"
        )
    if known and not nearest:
        difference = f"The conversation is recorded up to message {known}, but not what you sent after that."
    else:
        difference = _difference(request, nearest) if nearest else ""
    return printable("\n".join(filter(None, [NEVER_BORROWED, difference, advice])))


def explain_missing_text(texts: list[Any], model: str, settings: Json, recordings: Recordings, advice: str) -> str:
    """The same for texts that have no recorded embedding."""
    from rapidfuzz import fuzz

    def likeness(recording: Json) -> float:
        return fuzz.ratio(str(texts[0])[:2000], str(recording["request"]["input"])[:2000])

    lines = [f"There is no recording of the embedding of {count(len(texts), 'text')} here, and none is borrowed."]
    if nearest := max((recording for _, recording in recordings.readable(vectors=True)), key=likeness, default=None):
        parts = {
            "model": (model, nearest["model"]),
            "settings": (settings, nearest["request"].get("settings")),
            "its text": (texts[0], nearest["request"]["input"]),
        }
        lines += [_side_by_side(where, *pair) for where, pair in parts.items() if pair[0] != pair[1]][:1]
    return printable("\n".join([*lines, advice]))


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
