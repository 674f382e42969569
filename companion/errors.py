"""Errors that are written for a learner: the cause and the next step, with no long traceback."""

from typing import Any

from openai import OpenAIError


class CompanionError(OpenAIError):
    """The SDK lets an `OpenAIError` out of a transport as it is; anything else it retries and rewraps."""

    run: Any = None
    """If this came out of an agent: its `Run`, with the steps so far."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of twenty frames of SDK code."""
        return f"{type(self).__name__}: {self}".splitlines()


class SetupError(CompanionError, ValueError):
    """An argument, a key or a setting is wrong. No call was made."""


class RecordingError(CompanionError):
    """A request has no recording, or its recording cannot be read."""


class ProviderError(CompanionError):
    """A live server failed, or sent something that is not a reply."""


class FuseError(CompanionError):
    """A live client has used up its calls, tokens or dollars."""
