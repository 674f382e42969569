"""Finding the answer, the JSON or the action in a model's text. No text makes these raise, and all are linear."""

import ast
import re
import warnings
from dataclasses import dataclass
from typing import Any

from companion.errors import SetupError
from companion.wire import parse_json

LONGEST_ACTION = 20_000

# A marker that follows a word or a quote mark is only being talked about: "I will write FINAL_ANSWER: soon".
_NOT_A_MENTION = r"(?<![\w*`'\"“‘])(?<![^\W\d] )(?<![^\W\d]  )"
_COLON = r"(?P<early>\*{0,3}) ?[:：]"
_FINAL = re.compile(rf"{_NOT_A_MENTION}(?P<bold>\*{{0,3}})FINAL(?:\\?_|[ -])ANSWER{_COLON}", re.IGNORECASE)
_LINE_START = r"^[ \t#>-]{0,8}(?P<bold>\*{0,3})"
_BARE = re.compile(rf"{_LINE_START}ANSWER{_COLON}", re.MULTILINE)
_GIVE_UP = re.compile(rf"{_NOT_A_MENTION}(?P<bold>\*{{0,3}})GIVE[_ ]UP{_COLON}")
_REACT_LABEL = re.compile(
    rf"(?:^[ \t#>-]{{0,8}}|(?<=[.!?)] ))(?P<bold>\*{{0,3}})(?P<label>Action|Observation|(?:Final[_ ])?Answer){_COLON}",
    re.IGNORECASE | re.MULTILINE,
)


def extract_final_answer(reply: str | None) -> str | None:
    """The text after the last FINAL_ANSWER: marker, or None if the reply has no answer in it."""
    if not isinstance(reply, str | None):
        raise SetupError("extract_final_answer takes the text of a reply: response.choices[0].message.content.")
    text = without_thinking(reply or "")
    markers = list(_FINAL.finditer(text)) or list(_BARE.finditer(text))
    return _after(markers[-1], text) if markers else None


def extract_give_up(reply: str) -> str | None:
    text = without_thinking(reply)
    marker = _GIVE_UP.search(text)
    return (_after(marker, text) or "") if marker else None


def without_thinking(reply: str) -> str:
    """Some models draft inside <think> tags. A draft is not an answer, even if its tag is never closed."""
    first, *rest = reply.split("<think>")
    return first.rpartition("</think>")[2] + "".join(part.partition("</think>")[2] for part in rest)


def _after(marker: re.Match[str], text: str) -> str | None:
    answer, bold = text[marker.end() :], marker["bold"]
    if bold and not marker["early"]:  # The bold that opened before the marker closes somewhere after it.
        line, newline, rest = answer.partition("\n")
        closes_first = line.startswith(bold) or not line.rstrip().endswith(bold)
        answer = (line.replace(bold, "", 1) if closes_first else line.rstrip()[: -len(bold)]) + newline + rest
    answer = answer.strip()
    if answer.endswith("```") and answer.count("```") == 1:  # The marker was inside a code fence.
        answer = answer[:-3].strip()
    return answer or None


def extract_json(reply: str) -> Any:
    """The JSON in a reply, also from inside a code fence or between two sentences. None if there is none."""
    if (whole := parse_json(reply)) is not None:
        return whole
    text = without_thinking(reply)
    fenced = text.partition("```")[2].rpartition("```")[0]
    found = (parse_json(part[part.find("{") : part.rfind("}") + 1]) for part in (text, fenced))
    return next((value for value in found if value is not None), None)


@dataclass
class ReactText:
    kept: str
    """The reply up to the end of its action. What follows an action is the model's invention."""
    action: str | None = None
    answer: str | None = None
    cut: bool = False


def split_react(reply: str) -> ReactText:
    text = without_thinking(reply).strip()
    labels = list(_REACT_LABEL.finditer(text))
    for label, following in zip(labels, [*labels[1:], None], strict=False):
        kind = label["label"].lower()
        if kind == "observation":
            return ReactText(text[: label.start()].strip(), cut=True)
        if kind != "action":
            return ReactText(text, answer=_after(label, text))
        end = following.start() if following else len(text)
        if text[label.end() : end].strip("*. \r\n").lower() not in ("", "none", "n/a"):
            action, end = _action_at(text, label.end(), end)
            return ReactText(text[:end].strip(), action=action, cut=bool(text[end:].strip("`*. \r\n")))
    return ReactText(text)


_CALL_START = re.compile(r"[\s*`]{0,20}(?:python\s{1,20})?(?=[\w-]{1,64} ?\()")
_CALL_PIECE = re.compile(r""""(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?|[()]""", re.DOTALL)


def _action_at(text: str, start: int, next_label: int) -> tuple[str, int]:
    """The call that starts here, up to its closing bracket, or else the rest of the line; and where it ends."""
    if call := _CALL_START.match(text, start):
        depth = 0
        for piece in _CALL_PIECE.finditer(text, call.end(), call.end() + LONGEST_ACTION):
            depth += {"(": 1, ")": -1}.get(piece[0], 0)
            if depth == 0:
                return text[call.end() : piece.end()], piece.end()
    line = text[start:next_label].strip().partition("\n")[0]
    return line, text.index(line, start) + len(line)


class _JsonWords(ast.NodeTransformer):
    def visit_Name(self, node: ast.Name) -> ast.AST:
        words = {"true": True, "false": False, "null": None}
        return ast.Constant(words[node.id]) if node.id in words else node


def parse_action(action: str) -> tuple[str, list[Any], dict[str, Any]] | None:
    """Read `add(2, b=3)` as a name and literal arguments. Nothing in it is ever run."""
    if len(action) > LONGEST_ACTION:
        return None
    try:
        with warnings.catch_warnings(action="ignore"):
            call = ast.parse(action, mode="eval").body
        if not (isinstance(call, ast.Call) and isinstance(call.func, ast.Name)):
            return None
        values = [ast.literal_eval(_JsonWords().visit(node)) for node in call.args]
        named = {word.arg: ast.literal_eval(_JsonWords().visit(word.value)) for word in call.keywords if word.arg}
    except (SyntaxError, ValueError, TypeError, OverflowError, RecursionError, MemoryError):
        return None
    return (call.func.id, values, named) if len(named) == len(call.keywords) else None
