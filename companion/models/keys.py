"""Finding an API key: in the environment, a .env file, Colab's secrets, or at a hidden prompt."""

import getpass
import os
import sys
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
    for place, look_up in (("the environment", os.environ.get), (".env", _from_dotenv), ("Colab", _from_colab)):
        for name in names:
            if key := tidy_key(look_up(name) or "", f"{name} in {place}"):
                return key, f"{name} in {place}"
    return None


def tidy_key(pasted: str, place: str) -> str:
    """Take off what comes along with a paste. Left on, it fails with a traceback that prints the key."""
    key = pasted.strip(" \t\r\n\xa0\u200b\ufeff\"'`“”‘’")
    if not (key.isascii() and key.isprintable()) or " " in key:
        raise SetupError(f"The key from {place} has a space or an unusual character inside it. Copy it again.")
    return key


def _from_dotenv(name: str) -> str | None:
    from dotenv import dotenv_values

    for folder in (Path.cwd(), *Path.cwd().parents):
        if (path := folder / ".env").is_file():
            try:
                values = dotenv_values(path, encoding="utf-8-sig", interpolate=False)
            except (UnicodeDecodeError, OSError) as error:
                problem = "cannot be opened" if isinstance(error, OSError) else "is not UTF-8 (it may be UTF-16)"
                raise SetupError(f"{path} {problem}. Open it in an editor and save it as UTF-8.") from None
            if values.get(name):
                return values[name]
        elif (misnamed := folder / ".env.txt").is_file() and name.encode() in misnamed.read_bytes():
            raise SetupError(f"{misnamed} has .txt on the end of its name. Rename it to .env.")
    return None


def _from_colab(name: str) -> str | None:
    if "google.colab" not in sys.modules:
        return None
    from google.colab import userdata  # type: ignore[import-not-found]

    try:
        return str(userdata.get(name))
    except (userdata.SecretNotFoundError, userdata.NotebookAccessError, userdata.TimeoutException):
        return None


def _ask(name: str) -> str:
    if "ipykernel" not in sys.modules and not (sys.stdin and sys.stdin.isatty()):
        return ""
    try:
        return getpass.getpass(f"Paste your {name} (it stays hidden, and is not saved): ")
    except (EOFError, NotImplementedError):  # A notebook that is run with nobody at the keyboard.
        return ""
