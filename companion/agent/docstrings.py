"""What a docstring says of a function, and of each of its parameters."""

import functools
import re
from typing import Any, Literal

# griffe is slow to import, so it is loaded only for a docstring that lists parameters.
_HEADINGS: dict[Literal["google", "numpy", "sphinx"], re.Pattern[str]] = {
    "numpy": re.compile(r"^Parameters *\n---", re.MULTILINE),
    "google": re.compile(r"^(?:Keyword )?(?:Args|Arguments|Params|Parameters): *\n(?=[ \t])", re.MULTILINE),
    "sphinx": re.compile(r"^:param ", re.MULTILINE),
}
_GOOGLE_TITLE = re.compile(r"^(?=[A-Z][\w ]*: *\n[ \t])", re.MULTILINE)


@functools.lru_cache(maxsize=1024)
def read_docstring(docstring: str) -> tuple[str, dict[str, str]]:
    """The description, and the note on each parameter, from a docstring in Google's, NumPy's or Sphinx's style."""
    style = next((style for style, heading in _HEADINGS.items() if heading.search(docstring)), None)
    if style is None:
        return _flat(docstring), {}
    import griffe

    options: dict[str, Any] = {"warnings": False}
    if style == "google":
        docstring = _GOOGLE_TITLE.sub("\n", docstring)  # griffe needs the blank line that people leave out.
        options |= {"returns_multiple_items": False, "returns_named_value": False}
    told = []
    notes: dict[str, str] = {}
    for section in griffe.Docstring(f"\n{docstring}").parse(style, **options):
        if section.kind.value in ("parameters", "other parameters"):
            notes |= {parameter.name.lstrip("*"): _flat(parameter.description) for parameter in section.value}
        elif section.kind.value == "text":
            told.append(section.value)
        else:
            parts = section.value if isinstance(section.value, list) else [section.value]
            told += [f"{section.title or section.kind.value.capitalize()}:", *map(_words_of, parts)]
    return _flat(" ".join(told)), notes


def _words_of(part: Any) -> str:
    return str(part[1] if isinstance(part, tuple) else part.description)  # An example is a pair of kind and text.


def _flat(text: str) -> str:
    return " ".join(text.split())
