"""Reading the verdict of a caller's success check."""

from collections.abc import Callable
from typing import Any

from companion.agent.run import Stop, Stopped
from companion.errors import FuseError, RecordingError

FAILED = "That did not pass the check. Find what is wrong and try again."


def complaint(check: Callable[[str], Any], answer: str) -> str:
    """What `check` has against `answer`. Nothing means that it passed."""
    try:
        verdict = check(answer)
        if verdict is None or isinstance(verdict, str):
            return (verdict or "").strip()
        if verdict in (True, False):
            return "" if verdict else FAILED
    except (Stopped, RecordingError, FuseError):  # A check may give up, or ask a model itself.
        raise
    except Exception as error:
        raise Stopped(Stop.ERROR, f"Your check raised {type(error).__name__}: {error}") from error
    # Python counts (False, "why") and a list of faults as true, so guessing would pass a wrong answer.
    wanted = "True or None to accept the answer, and False or a complaint in words to reject it"
    raise Stopped(Stop.ERROR, f"Your check returned a {type(verdict).__name__}. It must return {wanted}.")
