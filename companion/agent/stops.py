"""The reasons for which a run ends, and which of them an exception stands for."""

from enum import StrEnum
from typing import NamedTuple

from openai import OpenAIError

from companion.errors import FuseError, RecordingError, SetupError


class Stop(StrEnum):
    ANSWERED = "answered"
    MAX_TURNS = "max_turns"
    BUDGET = "budget"
    TIMEOUT = "timeout"
    STUCK = "stuck"
    CUT_OFF = "cut_off"
    REFUSED = "refused"
    GAVE_UP = "gave_up"
    ERROR = "error"
    INTERRUPTED = "interrupted"

    def __repr__(self) -> str:
        return repr(self.value)


class Ending(NamedTuple):
    stop: Stop
    reason: str


INTERRUPTED = Ending(Stop.INTERRUPTED, "You stopped the run.")


class Stopped(Exception):
    """Raised deep inside a turn, where a run turns out to be over."""

    def __init__(self, stop: Stop, reason: str) -> None:
        super().__init__(reason)
        self.stop, self.reason = stop, reason


class GiveUp(Stopped):
    """Raise this in a tool to end the run and hand the task to a person."""

    def __init__(self, why: str) -> None:
        super().__init__(*gave_up(why))


END_THE_RUN = (Stopped, RecordingError, FuseError)
"""These pass through the caller's own code, which may give up or ask a model itself. Any other error is its fault."""


def gave_up(why: str) -> Ending:
    return Ending(Stop.GAVE_UP, f"The agent gave up: {why.strip() or 'it gave no reason.'}")


def ending_for(error: BaseException) -> Ending | None:
    """None for a fault in the caller's own set-up. No model failed there, so it must not look as if one did."""
    match error:
        case Stopped():
            return Ending(error.stop, error.reason)
        case KeyboardInterrupt():
            return INTERRUPTED
        case FuseError():
            return Ending(Stop.BUDGET, str(error))
        case OpenAIError() if not isinstance(error, RecordingError | SetupError):
            return Ending(Stop.ERROR, str(error))
    return None
