"""A server's process and the SDK's client, kept in a thread of their own.

The SDK is asynchronous, and a kernel's event loop is busy with the cell. So this thread has another.
"""

import asyncio
import atexit
import contextlib
import tempfile
from collections import deque
from collections.abc import AsyncIterator
from concurrent.futures import Future, InvalidStateError
from pathlib import Path
from typing import Any

import anyio
from anyio.abc import ObjectReceiveStream, ObjectSendStream

from companion.agent.background import Deadline, finishes, start
from companion.errors import CompanionError
from companion.text import printable
from companion.wire import Json

MESSAGES_KEPT = 200
LOG_BYTES_KEPT = 2_000
SECONDS_TO_STOP = 10  # The SDK asks the server to end, then insists, then kills it, with a wait after each.


class ServerError(CompanionError):
    """An MCP server did not start, has stopped, or did not answer in time."""


class Connection:
    def __init__(self, name: str, command: list[str], env: dict[str, str], cwd: Path | None, timeout: float) -> None:
        import mcp  # It takes half a second.

        self.name = name
        self.messages: deque[tuple[str, Json]] = deque(maxlen=MESSAGES_KEPT)
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115  A kernel's own stderr cannot be handed to a process.
        self._last_words = ""
        self._stopping: Future[None] = Future()
        self._ready: Future[list[Any]] = Future()
        parameters = mcp.StdioServerParameters(command=command[0], args=command[1:], env=env, cwd=cwd)
        self._thread = start(lambda: asyncio.run(self._serve(parameters)))
        atexit.register(self.close)
        try:
            if not finishes(self._ready, Deadline(timeout)):
                raise TimeoutError(f"it did not answer in {timeout:g} s. If it is only slow, raise timeout=")
            self.listing = self._ready.result()
        except BaseException as error:
            self.close()
            if not isinstance(error, Exception):
                raise
            wrote = f" It wrote:\n{self.log}" if self.log else ""
            raise ServerError(f"The MCP server {name} did not start: {_cause(error, command[0])}.{wrote}") from None

    def call(self, tool: str, arguments: Json, seconds: float) -> Any:
        import mcp.shared.exceptions as errors

        stopped = ServerError(f"The MCP server {self.name} has stopped. See server.log, and start it again.")
        if self._stopping.done():
            raise stopped
        future = asyncio.run_coroutine_threadsafe(self._client.call_tool(tool, arguments), self._loop)
        try:
            if not finishes(future, Deadline(seconds)):
                raise ServerError(f"The MCP server {self.name} did not answer in time. The call may still take effect.")
            if future.cancelled() or isinstance(future.exception(), errors.ConnectionClosedError):
                self.close()
                raise stopped
            return future.result()
        finally:
            future.cancel()  # If it is still at work, the SDK tells the server.

    @property
    def log(self) -> str:
        if not self._errors.closed:
            self._errors.seek(max(self._errors.seek(0, 2) - LOG_BYTES_KEPT, 0))
            self._last_words = printable(self._errors.read().decode("utf-8", "replace")).strip()
        return self._last_words

    def begin_to_close(self) -> None:
        with contextlib.suppress(InvalidStateError):
            self._stopping.set_result(None)

    def close(self) -> None:
        self.begin_to_close()
        finishes(self._thread, Deadline(SECONDS_TO_STOP))

    async def _serve(self, parameters: Any) -> None:
        self._loop = asyncio.get_running_loop()
        try:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(self._connect, parameters)
                await asyncio.wrap_future(self._stopping)
                tasks.cancel_scope.cancel()
        except Exception as error:
            if not self._ready.done():
                self._ready.set_exception(error)
        finally:
            self.begin_to_close()
            self._last_words = self.log
            self._errors.close()
            atexit.unregister(self.close)

    async def _connect(self, parameters: Any) -> None:
        import mcp

        # A model reads only a result's text, and checking the rest would import jsonschema.
        async with mcp.Client(self._overheard(parameters), validate_tool_results=False) as self._client:
            page = await self._client.list_tools()
            listing = list(page.tools)
            while page.next_cursor:
                page = await self._client.list_tools(cursor=page.next_cursor)
                listing += page.tools
            self._ready.set_result(listing)
            await anyio.sleep_forever()

    @contextlib.asynccontextmanager
    async def _overheard(self, parameters: Any) -> AsyncIterator[Any]:
        import mcp

        errors: Any = self._errors
        async with mcp.stdio_client(parameters, errlog=errors) as (incoming, outgoing):
            yield _Overheard(incoming, self.messages), _Overheard(outgoing, self.messages)


class _Overheard(ObjectReceiveStream[Any], ObjectSendStream[Any]):
    """One of the SDK's two streams, which notes each message that passes."""

    def __init__(self, stream: Any, notes: deque[tuple[str, Json]]) -> None:
        self.stream, self.notes = stream, notes

    async def receive(self) -> Any:
        item = await self.stream.receive()
        self._note("server", item)
        return item

    async def send(self, item: Any) -> None:
        self._note("client", item)
        await self.stream.send(item)

    async def aclose(self) -> None:
        await self.stream.aclose()

    def _note(self, sender: str, item: Any) -> None:
        if not isinstance(item, Exception):  # A line that was not JSON.
            self.notes.append((sender, item.message.model_dump(mode="json", by_alias=True, exclude_unset=True)))


def _cause(error: BaseException, program: str) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, FileNotFoundError):
        return f"there is no program called {program}. Install it, or give its whole path"
    if type(error).__name__ == "ConnectionClosedError":
        return "it ended before it answered. A Python server must finish by calling its run()"
    return str(error).rstrip(".") or type(error).__name__
