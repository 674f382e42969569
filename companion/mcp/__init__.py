"""The tools of an MCP server, as ordinary tools."""

from companion.mcp.connection import ServerError
from companion.mcp.server import Server, ToolError, start_server

__all__ = ["Server", "ServerError", "ToolError", "start_server"]
