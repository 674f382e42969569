"""Tokens and what they cost. A run's budgets and a client's fuse both count with these."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

CHARACTERS_PER_TOKEN = 4
LOCAL_HOSTS = {"localhost", "127.0.0.1", "::1"}


@dataclass(frozen=True)
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0
    estimated: bool = False
    """True if a count was worked out from the length of the text, because the server gave none."""

    @property
    def total_tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.estimated or other.estimated,
        )

    def __str__(self) -> str:
        return f"about {self.total_tokens:,} tokens (estimated)" if self.estimated else f"{self.total_tokens:,} tokens"

    def for_sdk(self) -> dict[str, Any]:
        counts = {
            "prompt_tokens": self.input_tokens,
            "completion_tokens": self.output_tokens,
            "total_tokens": self.total_tokens,
        }
        return counts | ({"estimated": True} if self.estimated else {})


def measure(reported: Any, request: dict[str, Any], message: Any) -> Usage:
    """Take the server's counts, and estimate any that are missing, so that no call counts as free."""
    reported = reported if isinstance(reported, dict) else {}
    sent, written, total = (
        value if isinstance(value := reported.get(name), int) and value > 0 else 0
        for name in ("prompt_tokens", "completion_tokens", "total_tokens")
    )
    if sent and (written or total):
        # Some servers count hidden reasoning in the total alone. It is billed as output.
        return Usage(sent, max(written, total - sent), reported.get("estimated") is True)
    written = written or min(_estimate(message), total or _estimate(message))
    sent = sent or (max(total - written, 0) if total else _estimate([request.get("messages"), request.get("tools")]))
    return Usage(sent, written, estimated=True)


def _estimate(value: Any) -> int:
    return len(json.dumps(value, ensure_ascii=False).encode("utf-8", "replace")) // CHARACTERS_PER_TOKEN + 1


Price = Callable[[Usage], float]
"""Dollars for one call."""


def fixed_price(per_million_in: float, per_million_out: float) -> Price:
    return lambda usage: (usage.input_tokens * per_million_in + usage.output_tokens * per_million_out) / 1e6


def published_price(model: str, url: str) -> Price | None:
    """The model's list price at that address, or else its maker's. None means unknown, never free."""
    import genai_prices  # Slow to import, so only when a price is needed.

    def price_at(**provider: Any) -> Price:
        def price(usage: Usage) -> float:
            tokens = genai_prices.Usage(input_tokens=usage.input_tokens, output_tokens=usage.output_tokens)
            return float(genai_prices.calc_price(tokens, model, **provider).total_price)

        return price

    for price in (price_at(provider_api_url=url), price_at()):
        try:
            price(Usage(1, 1))
        except LookupError:
            continue
        return price
    return None
