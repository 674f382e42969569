"""Text from a model or a tool, made safe to store and to print."""

import re

HIDDEN = "[key hidden]"
SHORTEST_KEY = 8  # Anything shorter is a placeholder such as "ollama", and may be an ordinary word.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def clean(text: str, key: str = "") -> str:
    """Remove the API key, and the half characters that cannot be sent or saved as UTF-8."""
    if len(key) >= SHORTEST_KEY:
        text = text.replace(key, HIDDEN)
    return text.encode("utf-8", "replace").decode("utf-8")


def safe_so_far(text: str, key: str) -> tuple[str, str]:
    """Split streamed text into what can be shown, and an end that waits because it may be the start of the key."""
    text = clean(text, key)
    ends = range(max(len(text) - len(key), 0), len(text)) if len(key) >= SHORTEST_KEY else ()
    cut = next((at for at in ends if key.startswith(text[at:])), len(text))
    return text[:cut], text[cut:]


def printable(text: str) -> str:
    """Drop the control characters with which text could recolour or overwrite a terminal."""
    return _CONTROL.sub("", text)


def one_line(text: str, width: int = 80) -> str:
    line = " ".join(text[: width * 20].split())
    return line if len(line) <= width else line[: width - 3] + "..."


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def say(text: str, end: str = "\n") -> None:
    print(printable(text), end=end, flush=True)
