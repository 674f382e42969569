"""Finding the answer or the JSON in a model's text. No text makes these raise, and all are linear."""

import re
from typing import Any

from companion.agent.drafts import without_thinking
from companion.agent.quotations import meant, without_preamble
from companion.errors import SetupError
from companion.wire import parse_written_json

# A marker that follows a word or a quote mark is only being talked about: "I will write FINAL_ANSWER: soon".
_NOT_A_MENTION = r"(?<![\w*`'\"“‘„«「])(?<![^\W\d] )(?<![^\W\d]  )"
COLON = r"(?P<early>\*{0,3}) ?[:：]"
_FINAL = re.compile(rf"{_NOT_A_MENTION}(?P<bold>\*{{0,3}})FINAL(?:\\?_|-|[ \t\xa0]{{1,8}})ANSWER{COLON}", re.IGNORECASE)
_LINE_START = r"^[ \t#>-]{0,8}(?P<bold>\*{0,3})"
_BARE = re.compile(rf"{_LINE_START}ANSWER{COLON}", re.MULTILINE)
_PLACEHOLDER = re.compile(r"[<\[{](?:(?:your|the)[a-z ]{0,30})?answer[a-z ]{0,30}[>\]}]", re.IGNORECASE)
_GIVE_UP = re.compile(rf"{_NOT_A_MENTION}(?P<bold>\*{{0,3}})GIVE[_ ]UP{COLON}")


def extract_final_answer(reply: str | None) -> str | None:
    """The text after the last FINAL_ANSWER: marker, or None if the reply has no answer in it."""
    if not isinstance(reply, str | None):
        raise SetupError("extract_final_answer takes the text of a reply: response.choices[0].message.content.")
    text = without_thinking(reply or "")
    markers = _said(_FINAL, text) or _said(_BARE, text)
    return text_after(markers[-1], text) if markers else None


def extract_give_up(reply: str) -> str | None:
    text = without_thinking(reply)
    markers = _said(_GIVE_UP, text)
    return (text_after(markers[0], text) or "") if markers else None


def _said(marker: re.Pattern[str], text: str) -> list[re.Match[str]]:
    return meant(marker.finditer(text), text, last_fence_counts=True)


def text_after(marker: re.Match[str], text: str) -> str | None:
    answer, bold = text[marker.end() :], marker["bold"]
    if bold and not marker["early"]:  # The bold that opened before the marker closes somewhere after it.
        line, newline, rest = answer.partition("\n")
        closes_first = line.startswith(bold) or not line.rstrip().endswith(bold)
        answer = (line.replace(bold, "", 1) if closes_first else line.rstrip()[: -len(bold)]) + newline + rest
    answer = answer.strip()
    if answer.endswith("```") and answer.count("```") == 1:  # The marker was inside a code fence.
        answer = answer[:-3].strip()
    return None if _PLACEHOLDER.fullmatch(answer) else answer or None


def extract_json(reply: str) -> Any:
    """The JSON in a reply, also from inside a code fence or between two sentences. None if there is none."""
    if (whole := parse_written_json(reply)) is not None:
        return whole
    text = without_preamble(reply)
    fenced = text.partition("```")[2].rpartition("```")[0].removeprefix("json")
    in_braces = (part[part.find("{") : part.rfind("}") + 1] for part in (text, fenced))
    found = map(parse_written_json, [text, fenced, *in_braces])
    return next((value for value in found if value is not None), None)
