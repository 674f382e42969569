"""Noticing a tool call that a model wrote as text. Each model has its own form, so this looks for the tools' names."""

import re

from companion.agent.drafts import without_thinking
from companion.agent.react_text import end_of_call, parse_action
from companion.agent.run import Run

MOST_LOOKED_AT = 50
"""Of the places where a tool's name stands, how many are read at each end of a reply."""
_AROUND = 400

_CODE_IN_A_SENTENCE = re.compile(r"(?<=[^\W\d] )`[^`\n]{1,400}`|`[^`\n]{1,400}`(?= [^\W\d])")
_CALL_MARKUP = re.compile(
    r"(?<![^\W\d] )(?<![`'\"])(?:<[|｜]?(?:tool|function)[\w▁|｜:-]{0,12}call|\[TOOL_CALLS\]|<\|python_tag\|>)",
    re.IGNORECASE,
)
_ARGUMENTS = re.compile(r"""(?:arg(?:s|uments)|param(?:s|eters)|input)["']?\s{0,4}[:=]""", re.IGNORECASE)
_NAME_AND_ARGUMENTS = re.compile(r"""\{\s{0,40}"name":\s{0,4}"[\w.-]{1,64}",\s{0,40}"arguments":""")
# What may stand just before a tool's name, when that name is being called.
_IN_A_TAG = re.compile(
    r"""(?:<[^<>\n]{0,40}(?:tool|func|invoke|call|action)[^<>\n]{0,40}>?\s{0,8}|<name>\s{0,8}|\bto=)(?:\w{1,20}[.:])?\Z""",
    re.IGNORECASE,
)
_AS_A_VALUE = re.compile(r"""(?P<key>\w{1,20})["'*]{0,2}\s{0,4}[:=][\s*]{0,4}["']?(?:\w{1,20}\.)?\Z""")
_NAMES_A_TOOL = re.compile("name|tool|function|action|call|command|method|recipient", re.IGNORECASE)
_AFTER_A_WORD = re.compile(r"\w[,;]? [*`]{0,2}\Z")
_MARKUP = re.compile(r"<[^<>\n]{0,60}>|```\w{0,20}|print\(|\w{1,20}\.\Z")


def has_call_as_text(reply: str, parameters: dict[str, list[str]], run: Run) -> bool:
    """`parameters` lists each offered tool's. A reply that only talks about a call has none."""
    text = _CODE_IN_A_SENTENCE.sub("code", without_thinking(reply))
    if _CALL_MARKUP.search(text) or _NAME_AND_ARGUMENTS.search(text):
        return True
    places = [word for word in re.finditer(r"[\w-]+", text) if word[0] in parameters]
    places[MOST_LOOKED_AT:-MOST_LOOKED_AT] = []
    return any(_in_markup(text, name, parameters[name[0]]) or _in_brackets(text, name, run) for name in places)


def _in_markup(text: str, name: re.Match[str], parameters: list[str]) -> bool:
    before, after = text[max(name.start() - _AROUND, 0) : name.start()], text[name.end() : name.end() + _AROUND]
    keys = "|".join(map(re.escape, parameters)) or r"\b\B"
    if _IN_A_TAG.search(before):
        return True
    if _AFTER_A_WORD.search(before.removesuffix("<")):
        return False
    if before.endswith("<") and re.match(rf"/?>\s*(?:$|</|\{{|<(?:{keys})>)| (?:/>|(?:{keys})=)", after):
        return True  # The name is the tag.
    if re.match(rf"""(?:[\W\d]|\[[A-Z_]+\]|json){{0,24}}\{{\s*(?:\}}|["']?(?:{keys})["']?\s*[:=])""", after):
        return True  # Its arguments follow, with no word between.
    value = _AS_A_VALUE.search(before)
    if not (value and re.match(r"""["'`*]*\s*(?:[,}\n]|$)""", after)):
        return False
    has_own_keys = re.search(rf"""\b(?:{keys})["']?\s*:""", after) or re.fullmatch(r"""["']\s*\}\W*""", after)
    return bool(_ARGUMENTS.search(before + after) or (_NAMES_A_TOOL.search(value["key"]) and has_own_keys))


def _in_brackets(text: str, name: re.Match[str], run: Run) -> bool:
    """`add(2, 3)` on a line of its own, or after a colon, unless it reports a call that was made or explains code."""
    before = text[: name.start()]
    end = text.startswith(("(", ".call("), name.end()) and end_of_call(text, name.end())
    if not end or _AFTER_A_WORD.search(before[-8:]):
        return False
    rest_of_line, _, later = text[end:].partition("\n")
    if _has_words(re.split(r"[,;] ?[\w.]{1,64}\(", rest_of_line, maxsplit=1)[0]):
        return False
    if before.count("```") % 2 and _has_words(before) and _has_words(later.partition("```")[2]):
        return False
    _, values, named = parse_action(text[name.start() : end]) or ("", [None], {})
    was_made = any(
        call.name == name[0] and list(call.arguments.values()) == [*values, *named.values()] for call in run.calls
    )
    return not (was_made and _has_words(before + later))


def _has_words(text: str) -> bool:
    return bool(re.search(r"\w", _MARKUP.sub("", text[-_AROUND:])))
