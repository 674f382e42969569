"""What a docstring says of a function, and of each of its parameters."""

import functools
import re

from docstring_parser import DocstringParam, DocstringStyle, ParseError, parse

# Only this section goes to the parser, which would drop any other that it does not know, such as "Warning:".
_GOOGLE_SECTION = re.compile(
    r"^(?:Keyword )?(?:Args|Arguments|Params|Parameters): *\n((?:\n*[ \t]+.*\n?)+)", re.MULTILINE
)
_OTHER_STYLES = {
    DocstringStyle.NUMPYDOC: re.compile(r"^Parameters *\n---", re.MULTILINE),
    DocstringStyle.REST: re.compile(r"^:param ", re.MULTILINE),
}


@functools.lru_cache(maxsize=1024)
def read_docstring(docstring: str) -> tuple[str, dict[str, str]]:
    """The description, and the note on each parameter, from a docstring in Google's, NumPy's or Sphinx's style."""
    style = next((style for style, heading in _OTHER_STYLES.items() if heading.search(docstring)), None)
    try:
        if style:
            parsed = parse(f"\n{docstring}", style)
            others = [part for part in parsed.meta if part.args and not isinstance(part, DocstringParam)]
            told = [parsed.description or "", *(f"{part.args[0].title()}: {part.description or ''}" for part in others)]
        else:
            parsed = parse("\nArgs:\n" + "".join(_GOOGLE_SECTION.findall(docstring)), DocstringStyle.GOOGLE)
            told = [_GOOGLE_SECTION.sub("", docstring)]
    except ParseError:  # Then the model reads all of it, as the description.
        return _flat(docstring), {}
    return _flat(" ".join(told)), {part.arg_name.lstrip("*"): _flat(part.description or "") for part in parsed.params}


def _flat(text: str) -> str:
    return " ".join(text.split())
