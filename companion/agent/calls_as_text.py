"""Noticing a tool call that a model wrote as text. Each model has its own form, so this looks for the tools' names."""

import re
from collections.abc import Iterator
from typing import Any

from companion.agent.drafts import without_thinking
from companion.agent.parsing import extract_json
from companion.agent.react_text import end_of_call, parse_action, split_react
from companion.agent.run import Run
from companion.wire import as_object, objects_in, parse_written_json, text_of

MOST_LOOKED_AT = 50
"""Of the places where a tool's name stands, how many are read at each end of a reply."""
_AROUND = 400

_CODE_IN_A_SENTENCE = re.compile(r"(?<=[^\W\d] )`[^`\n]{1,400}`|`[^`\n]{1,400}`(?= [^\W\d])")
_ANY_CALL = re.compile(
    r"(?<![^\W\d] )(?<![`'\"(*“„「])(?<![^\W\x00-\x7f])"  # Not a tag that a sentence names.
    r"(?:<[|｜]?(?:tool|function)[\w▁|｜:-]{0,12}call|\[TOOL_CALLS\]|<\|python_tag\|>)"
    r"""|\{\s{0,40}"name":\s{0,4}"[\w.-]{1,64}",\s{0,40}"arguments":\s{0,4}"?\{""",
    re.IGNORECASE,
)
_ARGUMENTS = re.compile(r"""(?:arg(?:s|uments)|param(?:s|eters)|input)["']?\s{0,4}[:=]""", re.IGNORECASE)
# What may stand just before a tool's name, when that name is being called.
_IN_A_TAG = re.compile(
    r"(?:<[^<>\s]{0,40}(?:tool|func|invoke|call|action)[^<>\n]{0,40}>?\s{0,8}|<name>\s{0,8}|\bto=)(?:\w{1,20}[.:])?\Z",
    re.IGNORECASE,
)
_AS_A_VALUE = re.compile(r"""(?P<key>\w{1,20})["'*]{0,2}\s{0,4}[:=][\s*]{0,4}["']?(?:\w{1,20}\.)?\Z""")
_NAMES_A_TOOL = re.compile("name|tool|function|action|call|command|method|recipient", re.IGNORECASE)
_AS_A_STATEMENT = re.compile(
    r"(?:^[ \t]*(?:\w+ = |(?P<item>[-*] |\d\. ))?|[:：>\]。]|\), |(?<!\.\w)[.!] )[ `*\[]{0,6}"
    r"(?:print\()?(?:(?:functions?|tools?|\w*api)\.)?\Z",
    re.MULTILINE,
)
_SIGNATURE = re.compile(r"\([A-Za-z_]\w*(?:[\w ,]*\)|: (?:str|int|float|bool|list|dict|number))")
_DEFINED = re.compile(r"\b(?:def|function|func|fn) (\w{1,64})\((?=[^\n]{0,200}[:{])")
_MARKUP = re.compile(r"<[^<>\n]{0,60}>|```\w{0,20}|print\(|\w{1,20}\.\Z|\[/?[A-Z_]{4,30}\]|\s#[^\n]*")


def has_call_as_text(reply: str, parameters: dict[str, list[str]], run: Run) -> bool:
    """`parameters` lists each offered tool's. A reply that only talks about a call has none."""
    text = _CODE_IN_A_SENTENCE.sub("code", without_thinking(reply)).replace("\\_", "_")
    if _ANY_CALL.search(text) or _is_only_a_call(extract_json(text), parameters):
        return True
    names = parameters.keys() - _DEFINED.findall(text)  # Code may define and use a function of the same name.
    # A name ends at any other script's letters, since Chinese leaves no space before it.
    places = [word for word in re.finditer(r"[\w-]+", text, re.ASCII) if word[0] in names]
    places[MOST_LOOKED_AT:-MOST_LOOKED_AT] = []
    for name in places:
        keys = "|".join(map(re.escape, parameters[name[0]])) or r"\b\B"
        if _in_markup(name, keys) or _before_its_arguments(name, keys, run) or _in_brackets(name, keys, run):
            return True
    return False


def _is_only_a_call(data: Any, parameters: dict[str, list[str]]) -> bool:
    """An object of a tool's name and its own arguments, in any order, and whatever the fields are called."""
    for field, name in as_object(data).items():
        if isinstance(name, str) and name in parameters:
            rest, own = {key: value for key, value in data.items() if key != field}, set(parameters[name])
            if any(found and found.keys() <= own for found in map(as_object, [rest, *rest.values()])):
                return True
    return False


def _around(name: re.Match[str]) -> tuple[str, str]:
    return name.string[max(name.start() - _AROUND, 0) : name.start()], name.string[name.end() : name.end() + _AROUND]


def _in_markup(name: re.Match[str], keys: str) -> bool:
    """In a tag, or as the value of a field. `keys` is a pattern for the tool's parameters."""
    before, after = _around(name)
    if _IN_A_TAG.search(before):
        return True
    if re.search(r"(?:^|[.:>])\s*<\Z", before, re.MULTILINE) and re.match(rf"/?>| (?:/>|(?:{keys})=)", after):
        return True  # The name is the tag.
    if before.endswith("<") and re.match(rf">\s*<(?:{keys})>", after):
        return True
    own_arguments = rf"\s*<\w+>(?:{keys})<|:\s*\n +(?:{keys}):| (?:{keys})=|\s*```\w*\s*tool_call\("
    if re.search(r"(?:^|[\[:] ?)[/@]?\Z", before, re.MULTILINE) and re.match(own_arguments, after):
        return True
    value = _AS_A_VALUE.search(before)
    if not (value and re.match(r"""["'`*]*\s*(?:[,}\n\[]|$)""", after)):
        return False
    is_all_there_is = after.startswith("[") or (re.match(r"""["']\s*\}""", after) and re.search(r"\{[^,]*\Z", before))
    has_own_keys = is_all_there_is or re.search(rf"""\b(?:{keys})["']?\s*:""", after)
    return bool(_ARGUMENTS.search(before + after) or (_NAMES_A_TOOL.search(value["key"]) and has_own_keys))


def _before_its_arguments(name: re.Match[str], keys: str, run: Run) -> bool:
    """An object of the tool's own arguments follows, either at once or as the last thing in the reply."""
    before, after = _around(name)
    opening = re.match(rf"""(?P<between>[^{{}}]{{0,30}})\{{\s*(?:\}}|["']?(?:{keys})["']?\s*[:=])""", after)
    if not opening:
        return False
    if not _has_words(opening["between"]) and not re.search(r"\w[,;]? [*`]{0,2}\Z", before):
        return True
    written, _, rest = name.string[name.end() + opening.end("between") :].rpartition("}")
    values = list(as_object(parse_written_json(written + "}")).values())
    return bool(values) and not _has_words(rest) and not _was_made(name[0], values, run)


def _in_brackets(name: re.Match[str], keys: str, run: Run) -> bool:
    """`add(2, 3)` as a statement, or `add(a=2)` at a line's end, unless it reports a call or explains code."""
    text, before = name.string, name.string[: name.start()]
    by_name = re.match(rf""" ?\([\s{{"']*(?:{keys})["']?\s*(?:=|:\s*["'\d])""", _around(name)[1])
    if not (by_name or text.startswith(("(", ".call("), name.end())):
        return False
    if not (end := end_of_call(text, name.end())):
        return bool(by_name)
    rest_of_line, _, later = text[end:].partition("\n")
    statement = _AS_A_STATEMENT.search(before[-_AROUND:])
    if not (statement or (by_name and not re.match(r"[`*)]*[.。?？](?!\.)", rest_of_line))):
        return False
    if _has_words(re.split(r"[,;] ?[\w.]{1,64}\(", rest_of_line, maxsplit=1)[0]):
        return False
    is_bare_item = statement and statement["item"] and text.startswith("()", name.end())
    if (is_bare_item or _SIGNATURE.match(text, name.end(), end)) and _has_words(before):
        return False  # A signature, as in a list of the tools.
    prose, _, code = before.rpartition("```")
    is_code = before.count("```") % 2 and not code.startswith("tool")
    if is_code and _has_words(prose) and _has_words(later.partition("```")[2]):
        return False
    _, values, named = parse_action(text[name.start() : end]) or ("", [None], {})
    return not (_was_made(name[0], [*values, *named.values()], run) and _has_words(before + later))


def _was_made(name: str, values: list[Any], run: Run) -> bool:
    return any(made == name and sorted(map(str, sent)) == sorted(map(str, values)) for made, sent in _calls_made(run))


def _calls_made(run: Run) -> Iterator[tuple[Any, list[Any]]]:
    """Each call's name and values, also from the history that this run goes on from."""
    yield from ((call.name, list(call.arguments.values())) for call in run.calls)
    for message in (message for message in run.opening if message["role"] == "assistant"):
        for function in (as_object(call.get("function")) for call in objects_in(message.get("tool_calls"))):
            yield function.get("name"), list(as_object(parse_written_json(str(function.get("arguments")))).values())
        if run.protocol == "react" and (
            made := parse_action(split_react(text_of(message.get("content"))).action or "")
        ):
            yield made[0], [*made[1], *made[2].values()]


def _has_words(text: str) -> bool:
    return bool(re.search(r"\w", _MARKUP.sub("", text[-_AROUND:])))
