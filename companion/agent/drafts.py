"""Telling what a model says from what it only drafts or quotes. Everything here is linear."""

import re
from collections.abc import Iterator

_THINKING = r"(?:think|thought|reason|scratch|analys[ie]s|reflect|deliberat|monologue|rationale|ponder)"
_NAME = rf"[\w:-]{{0,20}}?{_THINKING}[\w-]{{0,20}}"
_TAG = re.compile(
    rf"(?P<close></{_NAME} ?>|<\|(?:/|end_){_NAME}\|>|\[/{_THINKING}\w{{0,8}}\]|◁/{_NAME}▷|<channel\|>)"
    rf"|(?P<open><{_NAME}(?: [^<>\n]{{0,80}})?>|<\|{_NAME}\|>|(?-i:\[THINK(?:ING)?\])|◁{_NAME}▷|<\|channel\|?>{_NAME})"
    r"|(?P<final>(?:<\|start\|>assistant)?<\|channel\|>final<\|message\|>)|(?P<end><\|end\|>)|(?P<fence>```)",
    re.IGNORECASE,
)
_IN_A_SENTENCE = re.compile(r"(?:[^\W\d][,:]? |[`'\"“‘(])\Z")
_ANY_PREAMBLE = re.compile(r"\s*<([\w:-]{1,40})>.*?</\1>(?=\s*\S)", re.DOTALL)


def without_thinking(reply: str) -> str:
    """Models draft inside tags such as <think>. A draft is no answer, even if its tag is never closed.

    A tag in the middle of a sentence or in a code fence is only being talked about, and stays.
    """
    kept: list[str] = []
    since: int | None = 0  # Where the text to keep began. None inside a draft.
    fenced = False
    for tag in _TAG.finditer(reply):
        kind, mentioned = tag.lastgroup, _IN_A_SENTENCE.search(reply[max(tag.start() - 3, 0) : tag.start()])
        if since is None:
            since = tag.end() if kind in ("close", "end", "final") else None
        elif kind == "fence":
            fenced = not fenced
        elif fenced:
            continue
        elif kind == "open" and not mentioned:
            kept.append(reply[since : tag.start()])
            since = None
        elif (kind == "final" and not mentioned) or (kind == "close" and _ends_an_unseen_draft(tag, bool(mentioned))):
            kept, since = [], tag.end()
    return "".join([*kept, "" if since is None else reply[since:]])


def _ends_an_unseen_draft(tag: re.Match[str], mentioned: bool) -> bool:
    """A server's template can open the draft, so that the reply holds only its end."""
    has_a_partner = _TAG.search(tag.string, max(tag.start() - 200, 0), tag.start())
    return not has_a_partner and (not mentioned or tag.string.startswith(("\n", "\r"), tag.end()))


def without_preamble(reply: str) -> str:
    """Where a label must follow, whatever comes first in a tag of any name is a draft too."""
    text = without_thinking(reply)
    preamble = _ANY_PREAMBLE.match(text)
    return text[preamble.end() :] if preamble else text


_QUOTING = re.compile(r"```|[`\"“”\n]|^ {0,3}>", re.MULTILINE)


def unquoted(labels: Iterator[re.Match[str]], text: str, last_fence_counts: bool) -> Iterator[re.Match[str]]:
    """The labels that are not in a code fence, a block quote or quote marks.

    Some models put a whole reply in a fence, or the end of one, and that is no quotation.
    """
    fences, ends_in_one = text.count("```"), text.rstrip().endswith("```") or text.count("```") % 2 == 1
    is_own = ends_in_one and (last_fence_counts or (fences <= 2 and text.lstrip().startswith("```")))
    to_count = (fences - 1) // 2 * 2 if is_own else fences
    fenced, inline, at = False, "", 0
    for label in labels:
        for mark in _QUOTING.findall(text, at, label.start("bold")):
            if mark == "```":
                fenced, to_count = to_count > 0 and not fenced, to_count - 1
            elif mark == "\n" or inline == mark:
                inline = ""
            elif not inline:
                inline = "”" if mark == "“" else mark
        at = label.start("bold")
        if not (fenced or inline):
            yield label
