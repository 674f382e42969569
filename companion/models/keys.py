"""Finding an API key: in the environment, a .env file, Colab's secrets, or at a hidden prompt."""

import getpass
import io
import os
import re
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from companion.errors import SetupError


def replay_only() -> bool:
    """Set by the tests and by `companion check`: no live call, no key and no prompt, whatever is asked for."""
    return os.environ.get("COMPANION_REPLAY_ONLY", "") not in ("", "0")


def find_key(*names: str, prompt: bool = True, page: str = "") -> str:
    """The key that is stored under one of `names`, such as "GROQ_API_KEY"."""
    if replay_only():
        return ""
    if found := stored_key(*names):
        return found[0]
    if prompt and (typed := tidy_key(_ask(names[0]), "the prompt")):
        return typed
    raise SetupError(
        f"No key was found. Put the line {names[0]}=your-key in a file called .env beside the notebook, "
        f"or in Colab add a secret called {names[0]} and switch on its notebook access."
        + (f" You can get a key at {page}" if page else "")
    )


def stored_key(*names: str) -> tuple[str, str] | None:
    """The key and where it was found, with no prompt."""
    for place, look_up in _places():
        for name in names:
            if key := tidy_key(look_up(name) or "", f"{name} in {place}"):
                return key, f"{name} in {place}"
    return None


def _places() -> Iterator[tuple[str, Callable[[str], str | None]]]:
    yield "the environment", os.environ.get
    for folder in (Path.cwd(), *Path.cwd().parents):
        for path in filter(os.path.isfile, (folder / ".env", folder / ".env.txt")):
            yield str(path), partial(_from_dotenv, path)
    yield "Colab's secrets", _from_colab


def tidy_key(pasted: str, place: str) -> str:
    """Take off what comes along with a paste. Left on, it fails with a traceback that prints the key."""
    key = pasted.strip(" \t\r\n\xa0\u200b\ufeff\"'`“”‘’")
    if not (key.isascii() and key.isprintable()) or " " in key:
        raise SetupError(f"The key from {place} has a space or an unusual character inside it. Copy it again.")
    return key


def _from_dotenv(path: Path, name: str) -> str | None:
    from dotenv import dotenv_values

    try:
        text = path.read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise SetupError(f"{path} cannot be opened: {error.strerror}. Check its permissions.") from None
    if "\0" in text:
        raise SetupError(f"{path} is UTF-16, as PowerShell's > and >> write. Make it again in an editor, as UTF-8.")
    if path.suffix == ".txt" and name in text:
        raise SetupError(f"{path} has .txt on the end of its name. Rename it to .env.")
    values = dotenv_values(stream=io.StringIO(text), interpolate=False)
    if name not in values and re.search(rf"^[^#=\n]*\b{re.escape(name)}\b", text, re.MULTILINE | re.IGNORECASE):
        raise SetupError(f"{path} has a line for {name} that cannot be read. Write it as {name}=your-key.")
    return values.get(name)


def _from_colab(name: str) -> str | None:
    if "google.colab" not in sys.modules:
        return None
    from google.colab import userdata  # type: ignore[import-not-found]

    try:
        return str(userdata.get(name) or "")
    except (userdata.SecretNotFoundError, userdata.NotebookAccessError, userdata.TimeoutException):
        return None


def _ask(name: str) -> str:
    if "ipykernel" not in sys.modules and not (sys.stdin and sys.stdin.isatty()):
        return ""
    try:
        return getpass.getpass(f"Paste your {name} (it stays hidden, and is not saved): ")
    except (EOFError, NotImplementedError, OSError):  # A notebook or a test that is run with nobody at the keyboard.
        return ""
