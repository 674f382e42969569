"""Telling a label that a model means, such as Action:, from one that it quotes or drafts. It takes linear time."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate

from companion.agent.drafts import without_thinking

_OPENS = r"(?<![^\s(:\[])"  # Not the mark in 12" or in don't.
_QUOTATION = re.compile(
    r"(?P<fence>```|~~~).*?(?:(?P=fence)|\Z)"
    r'|""".*?(?:"""|\Z)|`[^`\n]*`|“[^“”]*”|«[^«»]*»'
    r"|„[^„“”]*[“”]|‘[^‘’\n]*’|「[^「」]*」|『[^『』]*』|<!--.*?(?:-->|\Z)"
    rf"""|{_OPENS}"[^"]*"|{_OPENS}'[^'\n]*'"""
    r"|^ {0,3}>[^\n]*|:[ \r]{0,4}(?:\n\r?){1,3}+(?:(?: {4}|\t)[^\n]*\n?)+",
    re.DOTALL | re.MULTILINE,
)
_TAG = re.compile(r"<\|?(/?)([\w:-]{1,40})(?: [^<>\n]{0,200})?\|?>")
_HOLDS_THE_REPLY = re.compile("answer|final|response|reply|output|result|action|solution", re.IGNORECASE)
_PREAMBLE = re.compile(r"\s*<\|?([\w:-]{1,40})(?: [^<>\n]{0,200})?\|?>.*?<\|?/\1\|?>", re.DOTALL)


def meant(labels: Iterable[re.Match[str]], text: str, last_fence_counts: bool) -> list[re.Match[str]]:
    """The labels that are not in quote marks, a block quote, a code fence or a tag of the model's own choosing.

    Some models put a whole reply in a fence, or the end of one, and that is no quotation.
    """
    if not (found := list(labels)):
        return []
    spans = sorted([*_quotations(text, last_fence_counts), *_elements(text)])
    starts, ends = [start for start, _ in spans], [0, *accumulate((end for _, end in spans), max)]
    return [label for label in found if ends[bisect_right(starts, label.start("bold") - 1)] <= label.start("bold")]


def without_preamble(reply: str) -> str:
    """Where JSON must follow, whatever comes first in a tag is a draft, unless the tag says that it is the reply."""
    text = without_thinking(reply)
    preamble = _PREAMBLE.match(text)
    return text[preamble.end() :] if preamble and not _HOLDS_THE_REPLY.search(preamble[1]) else text


def _quotations(text: str, last_fence_counts: bool) -> Iterator[tuple[int, int]]:
    end_of_text = len(text.rstrip())
    for quotation in _QUOTATION.finditer(text):
        is_own = quotation["fence"] and quotation.end() >= end_of_text and (last_fence_counts or not quotation.start())
        if not is_own:
            yield quotation.span()


def _elements(text: str) -> Iterator[tuple[int, int]]:
    opened: dict[str, int] = {}
    for tag in _TAG.finditer(text):
        if not tag[1]:
            opened[tag[2]] = tag.start()
        elif tag[2] in opened and not _HOLDS_THE_REPLY.search(tag[2]):
            yield opened.pop(tag[2]), tag.end()
