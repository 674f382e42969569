"""Every test, and every kernel that a test starts, replays the course's recordings and sees no key."""

import os

import pytest

for name in list(os.environ):
    if name.startswith(("COMPANION_", "OPENAI_")) or name.endswith("_API_KEY"):
        del os.environ[name]
os.environ["COMPANION_REPLAY_ONLY"] = "1"


def pytest_runtest_setup(item):
    """nbval compares nothing for a cell that was saved without being run, so a cleared lesson would pass."""
    cell = getattr(item, "cell", None)
    if cell is not None and cell.source.strip() and cell.execution_count is None:
        pytest.fail("This cell was saved without being run. Refresh its lesson with `companion record`.", pytrace=False)
