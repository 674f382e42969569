"""Starting an MCP server, and turning what it lists into tools."""

import functools
import json
import os
import re
import shutil
import sys
import weakref
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from companion.agent.guards import PARENT
from companion.agent.tool import Tool
from companion.errors import CompanionError, SetupError
from companion.mcp.checks import check_by_schema
from companion.mcp.connection import Connection
from companion.text import count
from companion.wire import Json

LONGEST_NAME = 64


class ToolError(CompanionError):
    """A server ran a tool, and says that it failed."""


def start_server(
    program: str | Path,
    *arguments: str | Path,
    env: Mapping[str, str] | None = None,
    cwd: str | Path | None = None,
    prefix: str = "",
    timeout: float = 30,
) -> "Server":
    """Start an MCP server as a child process, as in `start_server("shop.py")` or `start_server("uvx", "a-server")`.

    Args:
        program: A Python file, which runs on this Python, or any other program.
        arguments: The words that follow it.
        env: Variables for the server. Of your own it gets only a few, such as PATH and HOME, and no key.
        cwd: The folder in which it runs.
        prefix: Put before each tool's name, to tell two servers' tools apart.
        timeout: Seconds to wait for its start, and for a call of your own. An agent's call has `tool_timeout`.
    """
    if not all(isinstance(word, str | os.PathLike) for word in (program, *arguments)):
        raise SetupError('Give the program and each of its words as text, as in start_server("uvx", "a-server").')
    if not (isinstance(timeout, int | float) and timeout > 0):
        raise SetupError(f"timeout must be a number of seconds above 0, but it is {timeout!r}.")
    if unset := [name for name, value in (env or {}).items() if not isinstance(value, str)]:
        raise SetupError(f"Each value in env must be text, but that of {unset[0]} is not.")
    folder = None if cwd is None else Path(cwd).expanduser()
    if folder and not folder.is_dir():
        raise SetupError(f"There is no folder {folder}.")
    command = [*_command_for(os.path.expanduser(program), folder), *map(str, arguments)]
    return Server(Connection(Path(program).name, command, dict(env or {}), folder, timeout), prefix, timeout)


class Server:
    """A running server. It stops at `close()`, at the end of a `with`, or once neither it nor a tool of it is held."""

    def __init__(self, connection: Connection, prefix: str, timeout: float) -> None:
        self._connection, self._prefix, self._timeout = connection, prefix, timeout
        weakref.finalize(self, connection.begin_to_close)  # A cell that is run again leaves no server behind.

    @property
    def tools(self) -> list[Tool]:
        """The tools as they were listed at the start. A server cannot change a description after you have read it."""
        return [self._tool(listed) for listed in self._connection.listing]

    def tool(self, name: str) -> Tool:
        tools = {tool.name: tool for tool in self.tools}
        if name not in tools:
            raise SetupError(f"{self._connection.name} has no tool {name}. Its tools are: {', '.join(tools)}.")
        return tools[name]

    @property
    def messages(self) -> list[tuple[str, Json]]:
        """The latest messages on the wire, each after its sender: "client" or "server"."""
        return list(self._connection.messages)

    @property
    def log(self) -> str:
        """The end of what the server wrote to its standard error. No model is shown this."""
        return self._connection.log

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<MCP server {self._connection.name}, with {count(len(self._connection.listing), 'tool')}>"

    def _tool(self, listed: Any) -> Tool:
        name = re.sub(r"[^A-Za-z0-9_-]", "_", self._prefix + listed.name)[:LONGEST_NAME]  # MCP allows more than chat.
        description, schema = " ".join((listed.description or "").split()), listed.input_schema

        def call(**arguments: Any) -> str:
            parent = PARENT.get(None)  # The agent stops waiting first, and says so in its own words.
            result = self._connection.call(
                listed.name, arguments, parent.deadline.left + 1 if parent else self._timeout
            )
            if result.is_error:
                raise ToolError(_text_of(result))
            return _text_of(result)

        return Tool(name, description, schema, call, functools.partial(check_by_schema, schema))


def _command_for(program: str, folder: Path | None) -> list[str]:
    if re.match(r"https?://", program):
        raise SetupError("start_server starts a program on this computer. It cannot connect to an address.")
    path = (folder or Path()) / program
    if " " in program and not path.exists() and shutil.which(program.split()[0]):
        raise SetupError(f"Give each word apart: start_server({', '.join(map(json.dumps, program.split()))}).")
    if path.suffix != ".py":
        return [program]
    if not path.is_file():
        raise SetupError(f"There is no file {path}. Save the server first, or give its whole path.")
    return [sys.executable, str(path.resolve())]


def _text_of(result: Any) -> str:
    if not result.content and result.structured_content is not None:
        return json.dumps(result.structured_content, ensure_ascii=False)
    return "\n".join(map(_text_of_part, result.content))


def _text_of_part(part: Any) -> str:
    if part.type == "resource_link":
        return f"[A link to {part.uri}]"
    text = getattr(getattr(part, "resource", part), "text", None)
    return f"[A part that is not text was left out: {part.type}]" if text is None else str(text)
