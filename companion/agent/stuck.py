"""Telling a model that goes round in circles from one that is making progress."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from numbers import Real

from companion.errors import SetupError

WINDOW = 8
"""How many earlier replies are compared, and so the longest cycle that is seen."""
LONGEST_FUZZY = 10_000
"""Likeness takes quadratic time, so longer replies count as repeats only if they are equal."""

_NUMBER_WORDS = "one two three four five six seven eight nine ten first second third fourth fifth sixth"
_NUMBER = rf"-?\d+(?:[.,]\d+)*|\b(?i:{_NUMBER_WORDS.replace(' ', '|')})\b"
_NAME = r"(?<=[a-z,] )[A-Z][a-z]+"  # A capital in mid-sentence: Tokyo, Tuesday.
_FACT = re.compile(f"{_NUMBER}|{_NAME}")
_USAGE = "is_stuck takes the text of a reply, a list of the texts of earlier replies, and a threshold from 0 to 1."


def is_stuck(reply: str, history: Sequence[str], threshold: float = 0.9) -> bool:
    """Is `reply` nearly the same as a recent one? `history` holds the earlier replies, oldest first.

    Likeness runs from 0 (nothing shared) to 1 (the same). A changed number or name counts as progress.
    """
    if isinstance(history, str) or not (isinstance(history, Iterable) and isinstance(threshold, Real)):
        raise SetupError(_USAGE)
    recent = list(history)[-WINDOW:]
    if not (0 <= threshold <= 1 and all(isinstance(text, str | None) for text in [reply, *recent])):
        raise SetupError(_USAGE)
    return any(_repeats(reply or "", earlier or "", threshold) for earlier in recent)


def _repeats(reply: str, earlier: str, threshold: float) -> bool:
    from rapidfuzz.distance import Indel  # Not needed before the second turn, so not at start-up.

    if max(len(reply), len(earlier)) > LONGEST_FUZZY:
        return reply == earlier
    now, before = _plain(reply), _plain(earlier)
    if now == before:
        return True
    # The cutoff lets it give up early. It is a little low, so that rounding cannot lose an exact match.
    likeness = Indel.normalized_similarity(now, before, score_cutoff=threshold * 0.999)
    return likeness >= threshold and _facts(reply) == _facts(earlier)


@lru_cache(maxsize=2 * WINDOW)  # Each reply is compared again in the next turns.
def _plain(reply: str) -> str:
    return " ".join(reply.lower().split())


@lru_cache(maxsize=2 * WINDOW)
def _facts(reply: str) -> set[str]:
    return set(_FACT.findall(reply))
