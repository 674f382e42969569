"""Running a notebook one cell at a time, so that a command can watch it and stop it."""

import asyncio
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from subprocess import DEVNULL
from typing import Any

from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError
from nbformat import NotebookNode

from companion.cli.notebooks import notebook_client
from companion.errors import CompanionError, SetupError

START_SECONDS = 120
START_TRIES = 3


class KernelLost(CompanionError):
    """A cell ran out of time or ended the kernel, which cannot be used again."""


@asynccontextmanager
async def running(
    notebook: NotebookNode, folder: Path, environment: Mapping[str, str], **options: Any
) -> AsyncIterator[NotebookClient]:
    """A kernel in `folder` that has `environment` and nobody at the keyboard. It is killed at the end."""
    for _ in range(START_TRIES):  # A kernel dies at once if another program takes a port that was picked for it.
        client = notebook_client(
            notebook, folder, startup_timeout=START_SECONDS, shutdown_kernel="immediate", **options
        )
        try:
            await client.async_start_new_kernel(env=dict(environment), stdout=DEVNULL, stderr=DEVNULL)
            try:
                await client.async_start_new_kernel_client()
            except RuntimeError:
                continue
            yield client
            return
        finally:
            if client.km is not None and client.km.has_kernel:
                await client._async_cleanup_kernel()
    raise SetupError("Python's notebook kernel does not start. Run `companion doctor` to find out why.")


async def run_cell(client: NotebookClient, index: int, seconds: float | None) -> str:
    """Run one cell of the client's notebook. Returns the error that it raised, or "" if there was none."""
    cell = asyncio.ensure_future(
        client.async_execute_cell(client.nb.cells[index], index, client.code_cells_executed + 1)
    )
    try:
        # nbclient reports being cancelled as a dead kernel, so Ctrl-C has to arrive here and not in there.
        await asyncio.wait([cell], timeout=seconds)
        if not cell.done():
            raise KernelLost(f"It was still running after {seconds:g} s. Look for a loop that never ends.")
        cell.result()
    except CellExecutionError as error:
        return f"{error.ename}: {error.evalue}"
    except DeadKernelError:
        raise KernelLost("It ended Python. Look for code that exits, or that uses up the memory.") from None
    finally:
        if not cell.done() and client.km and client.km.provisioner:
            await client.km.provisioner.kill()  # nbclient then ends its own tasks, which cancelling leaves behind.
        await asyncio.gather(cell, return_exceptions=True)
    return ""
