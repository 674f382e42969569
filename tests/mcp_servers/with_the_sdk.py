"""An MCP server as its SDK's users write one."""

import datetime
import os

from mcp.server import MCPServer
from mcp.server.mcpserver import Image
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import BaseModel

server = MCPServer("test")


class Line(BaseModel):
    item: str
    quantity: int = 1


@server.tool(name="maths.add")
def add(a: int, b: int = 41) -> int:
    """Add two
    numbers."""
    return a + b


@server.tool()
def order(line: Line, at: datetime.time | None = None) -> str:
    return f"{line.quantity} x {line.item}"


@server.tool()
def refuse() -> str:
    raise ToolError("Not today.")


@server.tool()
def picture():
    return ["A cat.", Image(data=b"cat", format="png")]


@server.tool()
def setting(name: str) -> str:
    return os.environ.get(name, "unset")


server.run()
