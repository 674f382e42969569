"""Finding the action or the answer in a ReAct reply. No text makes these raise, and all are linear."""

import ast
import re
import warnings
from dataclasses import dataclass
from typing import Any

from companion.agent.drafts import without_thinking
from companion.agent.parsing import COLON, text_after
from companion.agent.quotations import meant

LONGEST_ACTION = 20_000
_LABEL = re.compile(
    rf"(?:^[ \t#>-]{{0,8}}|(?<=[.!?)] )(?<!\.\w\. ))(?P<bold>\*{{0,3}})"
    rf"(?P<label>Action|Observation|(?:Final[_ ])?Answer){COLON}",
    re.IGNORECASE | re.MULTILINE,
)


@dataclass
class ReactText:
    kept: str
    """The reply up to the end of its action. What follows an action is the model's invention."""
    action: str | None = None
    answer: str | None = None
    cut: bool = False


def split_react(reply: str) -> ReactText:
    text = without_thinking(reply).strip()
    labels = meant(_LABEL.finditer(text), text, last_fence_counts=False)
    answer: re.Match[str] | None = None
    for label, following in zip(labels, [*labels[1:], None], strict=False):
        kind, end = label["label"].lower(), following.start() if following else len(text)
        if kind == "observation" and not answer:
            return ReactText(text[: label.start()].strip(), cut=True)
        if kind.endswith("answer"):
            answer = answer or label
        elif kind == "action" and _asks_for_something(text, label, end, after_an_answer=bool(answer)):
            action, end = _action_at(text, label.end(), end)
            return ReactText(text[:end].strip(), action=action, cut=bool(text[end:].strip("`*. \r\n")))
    return ReactText(text, answer=text_after(answer, text) if answer else None)


def _asks_for_something(text: str, label: re.Match[str], end: int, after_an_answer: bool) -> bool:
    """An answer that is followed by a real call was premature. It may also just hold a line such as "Action: wait"."""
    if after_an_answer:
        return text[label.start() - 1] == "\n" and bool(_CALL_START.match(text, label.end()))
    return text[label.end() : end].strip("*. \r\n").lower() not in ("", "none", "n/a")


_CALL_START = re.compile(r"[\s*`]{0,20}(?:python\s{1,20})?(?=[\w-]{1,64} ?\()")
_CALL_PIECE = re.compile(r""""(?:[^"\\]|\\.)*+"?|'(?:[^'\\]|\\.)*+'?|[()]""", re.DOTALL)


def _action_at(text: str, start: int, next_label: int) -> tuple[str, int]:
    """The call that starts here, up to its closing bracket, or else the rest of the line; and where it ends."""
    if (call := _CALL_START.match(text, start)) and (end := end_of_call(text, call.end())):
        return text[call.end() : end], end
    line = text[start:next_label].strip().partition("\n")[0]
    return line, text.index(line, start) + len(line)


def end_of_call(text: str, start: int) -> int | None:
    """Just past the bracket that closes the call which starts here."""
    depth = 0
    for piece in _CALL_PIECE.finditer(text, start, start + LONGEST_ACTION):
        depth += {"(": 1, ")": -1}.get(piece[0], 0)
        if depth == 0:
            return piece.end()
    return None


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
