"""The fuse on a live client, so that a forgotten `while True` cannot run up a bill."""

import threading
from collections.abc import Callable
from numbers import Real

from companion.errors import FuseError, SetupError
from companion.text import count
from companion.usage import Price, Usage

MAX_CALLS = 500
MAX_SPEND = 2.0
MAX_TOKENS = 1_000_000


class Fuse:
    def __init__(
        self, max_calls: int, max_spend: float, max_tokens: int, price_of: Callable[[str], Price | None]
    ) -> None:
        for name, limit in {"max_calls": max_calls, "max_spend": max_spend, "max_tokens": max_tokens}.items():
            if not (isinstance(limit, Real) and limit > 0):
                raise SetupError(f"{name} must be a number above 0, but it is {limit!r}.")
        self.max_calls, self.max_spend, self.max_tokens = max_calls, max_spend, max_tokens
        self.price_of = price_of
        self.calls, self.spent, self.unpriced_tokens = 0, 0.0, 0
        self.lock = threading.RLock()

    def limits_for(self, model: str) -> str:
        """The limits that really apply: dollars can be counted only at a known price."""
        other = f"${self.max_spend:.2f}" if self.max_spend >= 0.01 else f"${self.max_spend:g}"
        return (
            f"{count(self.max_calls, 'call')} or {other if self.price_of(model) else count(self.max_tokens, 'token')}"
        )

    def admit(self, model: str, guess: Usage) -> None:
        """Refuse a request, or count it as it leaves. If no reply ever comes, it may be billed all the same."""
        with self.lock:
            if self.calls >= self.max_calls:
                raise _blown(f"made {count(self.calls, 'call')}", f"max_calls={self.max_calls * 2}")
            if self.spent >= self.max_spend:
                raise _blown(f"spent about ${self.spent:.2f}", f"max_spend={self.max_spend * 2:g}")
            if self.unpriced_tokens >= self.max_tokens:
                raise _blown(f"used {self.unpriced_tokens:,} tokens", f"max_tokens={self.max_tokens * 2}")
            self.calls += 1
            self.settle(model, Usage(), guess)

    def settle(self, model: str, guess: Usage, usage: Usage) -> None:
        """Count what a request really used, in place of the guess that it was admitted with."""
        with self.lock:
            if price := self.price_of(model):
                self.spent += price(usage) - price(guess)
            else:
                self.unpriced_tokens += usage.total_tokens - guess.total_tokens


def _blown(what: str, higher: str) -> FuseError:
    return FuseError(
        f"This client has {what}, so its fuse stopped it. Look for a loop that never ends. "
        f"To start a fresh count, run connect(...) again; to raise the limit, add {higher} to it."
    )
