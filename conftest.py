"""Every test, and every kernel that a test starts, replays the course's recordings and sees no key."""

import os
import sys
from tempfile import TemporaryDirectory, mkdtemp

import pytest
from jupyter_client.manager import KernelManager

for name in list(os.environ):
    if name.startswith(("COMPANION_", "OPENAI_")) or name.endswith("_API_KEY"):
        del os.environ[name]
os.environ["COMPANION_REPLAY_ONLY"] = "1"


def pytest_configure(config):
    """Kernels talk through socket files. A port is picked before its kernel starts, so another test could take it."""
    if sys.platform == "win32":
        return
    sockets, set_up = TemporaryDirectory(prefix="kernels-"), KernelManager.__init__
    config.add_cleanup(sockets.cleanup)

    def with_socket_files(manager, *arguments, **options):
        set_up(manager, *arguments, **options, transport="ipc", ip=os.path.join(mkdtemp(dir=sockets.name), "k"))

    KernelManager.__init__ = with_socket_files


def pytest_runtest_setup(item):
    """nbval compares nothing for a cell that was saved without being run, so a cleared lesson would pass."""
    cell = getattr(item, "cell", None)
    if cell is not None and cell.source.strip() and cell.execution_count is None:
        pytest.fail("This cell was saved without being run. Refresh its lesson with `companion record`.", pytrace=False)
