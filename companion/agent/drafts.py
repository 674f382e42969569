"""Removing what a model only drafts, between tags such as <think>. It takes linear time."""

import re

_THINKING = r"think(?:ing)?|thoughts?|reasoning|scratch(?:[_-]?pad)?|deliberation|monologue|cot|思考"
_ALSO_IN_ANSWERS = r"analysis|reflection|rationale|planning|internal"
_NAME = (
    rf"(?:[a-z]{{1,20}}[:_-]){{0,2}}(?P<name>{_THINKING}|{_ALSO_IN_ANSWERS})(?:process|(?:[_-][a-z0-9]{{1,40}}){{0,3}})"
)
_TAG = re.compile(
    rf"(?P<start><\|?(?:channel\|?>)?|\[(?=/?(?:THINK|THINKING|(?-i:THOUGHT|REASONING))\])|◁)(?P<slash>/)?{_NAME}"
    r"(?:(?: [^<>\n]{0,80})?\|?>|\]|▷|(?=\s|<))"
    r"|(?P<channel_ends><channel\|>|<\|end\|>)|(?P<final>(?:<\|start\|>assistant)?<\|channel\|>final<\|message\|>)|```",
    re.IGNORECASE,
)
# Where a reply opens with one of these, its draft runs to the other. They share no name, as a pair of tags does.
_OWN_MARKS = {
    "<|inner_prefix|>": "<|inner_suffix|>",
    "<unused94>": "<unused95>",
    "Here are my reasoning steps:": "[BEGIN FINAL RESPONSE]",
    '<details type="reasoning"': "</details>",
    "```thinking": "```",
}
_SOME_TEXT = re.compile(r"\S")


def without_thinking(reply: str) -> str:
    """A draft is no answer, even if its tag is never closed. A tag that is only being talked about stays."""
    for opens, closes in _OWN_MARKS.items():
        if reply.lstrip().startswith(opens) and closes in (rest := reply.partition(opens)[2]):
            reply = rest.partition(closes)[2]
    tags = [tag for tag in _TAG.finditer(reply) if not tag["name"] or _is_whole(tag)]
    last_close = {_name(tag): tag.start() for tag in tags if _closes(tag)}
    kept: list[str] = []
    since, draft, fenced, seen = 0, "", False, set()
    for tag in tags:
        name = _name(tag)
        if draft:
            if _closes(tag) and name.removesuffix("ing") == draft.removesuffix("ing"):
                since, draft = tag.end(), ""
        elif tag[0] == "```":
            fenced = not fenced
        elif fenced or tag["channel_ends"]:
            continue
        elif _closes(tag):
            if tag["final"] or (name not in seen and _stands_alone(tag)):  # The template opened this draft.
                kept, since = [], tag.end()
        else:
            is_first = not any(kept) and not _SOME_TEXT.search(reply, since, tag.start())
            if is_first or _opens_a_later_draft(tag, is_closed=last_close.get(name, -1) > tag.start()):
                kept += [] if is_first else [reply[since : tag.start()]]
                draft = name
        seen.add(name)
    return "".join([*kept, "" if draft else reply[since:]])


def _is_whole(tag: re.Match[str]) -> bool:
    return tag[0][-1] in ">]▷" or "channel" in tag["start"]


def _name(tag: re.Match[str]) -> str:
    return "channel" if "channel" in tag[0] or tag["channel_ends"] else (tag["name"] or "").lower()


def _closes(tag: re.Match[str]) -> bool:
    return bool(tag["slash"] or tag["channel_ends"] or tag["final"] or tag[0].lower().startswith("<|end_"))


def _around(tag: re.Match[str]) -> tuple[str, str]:
    return tag.string[max(tag.start() - 8, 0) : tag.start()], tag.string[tag.end() : tag.end() + 1]


def _opens_a_later_draft(tag: re.Match[str], is_closed: bool) -> bool:
    before, after = _around(tag)
    if re.fullmatch(_ALSO_IN_ANSWERS, _name(tag)):
        return False
    if before.rstrip(" \t").endswith("\n"):
        return is_closed or after != " "
    return is_closed and (after in "\r\n" or bool(re.search(r"[.!?:] ?\Z", before) and after not in " .…`"))


def _stands_alone(tag: re.Match[str]) -> bool:
    before, after = _around(tag)
    if re.fullmatch(_ALSO_IN_ANSWERS, _name(tag)):
        return False
    in_a_sentence = re.search(r"[ `'\"“‘(*|]\Z", before) or (after and after in " `*,.。" or not after.isascii())
    return after in ("\r", "\n") or not in_a_sentence
