"""The sandbox and MCP, at their usual size and far beyond it, beside the libraries that they wrap."""

import asyncio
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import mcp
import pydantic_monty

from companion import run_tool_agent, scripted, tool_call
from companion.mcp import start_server
from companion.sandbox import Sandbox
from tests.benchmark.processes import require, seconds_of
from tests.benchmark.report import Goal, Section, figure, table
from tests.benchmark.sizes import typical_milliseconds

CODE = "print(sum(order['total'] for order in orders))"
SERVER = """
import sys
from mcp.server import MCPServer

server = MCPServer("many")

def add(a: int, b: int) -> int:
    "Add two numbers."
    return a + b

for number in range(int(sys.argv[1])):
    server.add_tool(add, name=f"add_{number}")
server.run()
"""


def sandbox_row(rows: int) -> tuple[str, float, float]:
    variables = {"orders": [{"id": at, "customer": f"Customer {at}", "total": 2} for at in range(rows)]}

    def ours():
        require(Sandbox(variables).run(CODE) == str(2 * rows), "The sandbox gave a wrong sum.")

    def bare():
        with pydantic_monty.Monty() as pool, pool.checkout() as session:
            session.feed_run(CODE, inputs=variables, print_callback=pydantic_monty.CollectString())

    return f"Sum {rows:,} orders in the sandbox", typical_milliseconds(ours), typical_milliseconds(bare)


def server_rows(file: Path, tools: int) -> list[tuple[str, float, float | None]]:
    async def bare():
        parameters = mcp.StdioServerParameters(command=sys.executable, args=[str(file), str(tools)])
        async with mcp.Client(parameters) as client:
            await client.list_tools()

    def one_run():
        client, model = scripted([tool_call("add_0", a=2, b=3), "Done."])
        run = run_tool_agent("Add.", server.tools, client=client, model=model, show=False)
        require(run.calls[0].result == "5", f"The server's tool gave {run.calls[0].result}")

    ours = min(seconds_of(lambda: start_server(file, str(tools)).close()) for _ in range(3))
    theirs = min(seconds_of(lambda: asyncio.run(bare())) for _ in range(3))
    with start_server(file, str(tools)) as server:
        add = server.tool("add_0")
        return [
            (f"Start, list and stop a server of {tools} tools", 1000 * ours, 1000 * theirs),
            (f"One call, among {tools} tools", typical_milliseconds(lambda: add(a=2, b=3)), None),
            (f"A scripted run of two turns, with {tools} tools", typical_milliseconds(one_run), None),
        ]


def measure() -> Section:
    with TemporaryDirectory() as folder:
        (file := Path(folder, "many.py")).write_text(SERVER, encoding="utf-8")
        rows = [*map(sandbox_row, (200, 100_000)), *server_rows(file, 10), *server_rows(file, 100)]
    shown = [[name, figure(ours), figure(bare) if bare else ""] for name, ours, bare in rows]
    worst = max(ours / bare for _, ours, bare in rows if bare)
    return Section(
        [table(["Job", "companion, ms", "The library alone, ms"], shown)],
        [Goal("Slowest job, against the library alone", worst, 2, "x")],
        ["pydantic-monty", "mcp"],
    )
