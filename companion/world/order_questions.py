"""Questions about the shop's orders that none of its tools answers, with a way to work out each right answer."""

from collections import Counter
from collections.abc import Callable
from datetime import date
from typing import Any

Orders = list[dict[str, Any]]

TEST_ORDERS: Orders = [
    dict(zip(("id", "date", "customer", "product", "quantity", "total", "status"), row, strict=True))
    for row in [
        (1, "2026-02-28", "Ada", "lock", 2, 80, "delivered"),
        (2, "2026-03-02", "Ben", "pump", 3, 78, "refunded"),
        (3, "2026-03-07", "Ada", "helmet", 1, 48, "delivered"),
        (4, "2026-03-10", "Ben", "lock", 2, 80, "delivered"),
        (5, "2026-04-03", "Cleo", "helmet", 2, 96, "cancelled"),
    ]
]
"""A table that is small enough to answer each question in your head."""


def _largest(orders: Orders, group: str, amount: str) -> str:
    sums: Counter[str] = Counter()
    for order in orders:
        sums[order[group]] += order[amount]
    return sums.most_common(1)[0][0]


def _buyers(orders: Orders, product: str) -> set[str]:
    return {order["customer"] for order in orders if order["product"] == product}


ORDER_QUESTIONS: dict[str, Callable[[Orders], str | int]] = {
    "How many dollars did delivered orders bring in?": lambda orders: sum(
        order["total"] for order in orders if order["status"] == "delivered"
    ),
    "Which product sold the most units?": lambda orders: _largest(orders, "product", "quantity"),
    "Which customer has spent the most?": lambda orders: _largest(orders, "customer", "total"),
    "How many customers ordered more than once?": lambda orders: sum(
        times > 1 for times in Counter(order["customer"] for order in orders).values()
    ),
    "How many orders were placed on a Saturday?": lambda orders: sum(
        date.fromisoformat(order["date"]).weekday() == 5 for order in orders
    ),
    "How many customers bought both a helmet and a lock?": lambda orders: len(
        _buyers(orders, "helmet") & _buyers(orders, "lock")
    ),
}
"""Each question, and a function that answers it for any table. Every status counts, unless one is named."""
