"""The tools that every contender is given. smolagents requires the return types and the `Args:` sections."""

import functools
import time

NAP_SECONDS = 0.2
ran = []


def add(a: int, b: int) -> int:
    """Add two numbers.

    Args:
        a: The first number.
        b: The second number.
    """
    ran.append(["add", a, b])
    return a + b


def nap(number: int) -> str:
    """Wait for a slow service.

    Args:
        number: Which service.
    """
    time.sleep(NAP_SECONDS)
    ran.append(["nap", number])
    return f"Service {number} is up."


def think(thought: str) -> str:
    """Write down a thought.

    Args:
        thought: The thought.
    """
    return "Noted."


def now() -> str:
    """Tell the time."""
    ran.append(["now"])
    return str(time.time_ns())


def fail() -> str:
    """Save the work."""
    raise OSError("disk is full")


def hang() -> str:
    """Ask a service that does not answer."""
    time.sleep(20)
    return "At last."


def flood() -> str:
    """Fetch a huge page."""
    return "x" * 5_000_000


def as_async(tool):
    """For a framework whose tool timeout takes only `async def` tools."""
    import asyncio

    @functools.wraps(tool)
    async def in_a_thread(*values, **named):
        return await asyncio.to_thread(tool, *values, **named)

    return in_a_thread
