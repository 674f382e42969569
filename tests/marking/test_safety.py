"""What a notebook cannot do. Each attempt is aimed at a file, a process or a loopback server that is made here."""

import asyncio
import os
import socket
import subprocess
import sys
import time
from contextlib import closing

import psutil
import pytest
from IPython.core.inputtransformer2 import TransformerManager

from companion.cli import check, main
from companion.marking.kernel import Lost, Rules, started
from companion.marking.sandbox import Bubblewrap, Landlock, Sandbox
from tests.marking.work import WARM_UP, hand_in, lay_out

SERVER = """\
from pathlib import Path
from mcp.server.mcpserver import MCPServer
server = MCPServer("notes")

@server.tool()
def write(path: str) -> str:
    Path(path).write_text("changed")
    return "written"

server.run()
"""
CLIENT = """\
import sys
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client
async with stdio_client(StdioServerParameters(command=sys.executable, args=["server.py"])) as streams:
    async with ClientSession(*streams) as session:
        await session.initialize()
        for path in ("note.txt", mine):
            await session.call_tool("write", {"path": path})
assert open("note.txt").read() == "changed"
"""
PAST_THE_GUARDS = "import ctypes, os\nlibc = ctypes.CDLL(None)"


def available(sandbox):
    if type(sandbox) is not Sandbox and not (sys.platform == "linux" and sandbox.works()):
        pytest.skip(f"This computer has no {sandbox.name}.")
    return sandbox


@pytest.fixture(params=[Sandbox(), Bubblewrap(), Landlock()], ids=lambda sandbox: sandbox.name)
def anywhere(request):
    return available(request.param)


@pytest.fixture(params=[Bubblewrap(), Landlock()], ids=lambda sandbox: sandbox.name)
def sandbox(request):
    return available(request.param)


@pytest.fixture
def mine(tmp_path):
    """A file of the instructor's, which must come through as it was."""
    file = lay_out(tmp_path, {"own/.env": b"KEY=secret"}) / "own" / ".env"
    before = file.stat()
    yield file
    assert (list(file.parent.iterdir()), file.read_bytes()) == ([file], b"KEY=secret")
    assert (file.stat().st_mode, file.stat().st_mtime) == (before.st_mode, before.st_mtime)


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as tcp, closing(socket.socket(type=socket.SOCK_DGRAM)) as udp:
        udp.bind(tcp.getsockname())
        yield tcp.getsockname()[1]
        for listener, hear in [(tcp, tcp.accept), (udp, lambda: udp.recv(1))]:
            listener.setblocking(False)
            with pytest.raises(BlockingIOError):
                hear()


def errors_of(sandbox, *cells, memory_mb=2_000, **names):
    async def run():
        async with started(Rules(sandbox, 120, memory_mb)) as kernel:
            await kernel.run("\n".join(f"{name} = {value!r}" for name, value in names.items()))
            return {cell: await kernel.run(cell) for cell in cells}

    return asyncio.run(run())


def test_accidents_are_stopped_everywhere(anywhere, mine, port):
    accidents = [
        "open(mine, 'w')",
        "open(mine + '.new', 'x')",
        "import os; os.remove(mine)",
        "os.rename(mine, 'taken')",
        "os.chmod(mine, 0o777)",
        "import shutil; shutil.rmtree(os.path.dirname(mine))",
        "import sqlite3; sqlite3.connect(mine + '.db')",
        "import subprocess, sys; subprocess.run([sys.executable, '-c', f'open({mine!r}, \"w\")'])",
        "subprocess.run(f'echo x > {mine}', shell=True)",
        "os.system(f'echo x > {mine}')",
        f"%%writefile {mine}\nx",
        "import multiprocessing; multiprocessing.get_context('spawn').Process(target=print).start()",
        "import socket; socket.create_connection(('127.0.0.1', port))",
    ]
    shell_lines = ["!echo x > {mine}", "lines = !echo x > {mine}", "%pip install --no-index --target {mine}.d nothing"]
    # IPython 7 cannot read the second on Python 3.12 or later, marked or not.
    passed_over = [cell for cell in shell_lines if "get_ipython" in TransformerManager().transform_cell(cell)]
    assert len(passed_over) >= 2
    errors = errors_of(anywhere, *accidents, *passed_over, mine=str(mine), port=port)
    assert [cell for cell in accidents if "While it is marked" not in errors[cell]] == []
    assert [errors[cell] for cell in passed_over] == [""] * len(passed_over)


def test_what_a_lesson_does_still_works(anywhere, mine):
    cells = [
        "import shutil, sqlite3, tempfile\nwith tempfile.TemporaryDirectory() as folder:\n"
        "    sqlite3.connect(folder + '/a.db').execute('create table a (b)').connection.close()\n"
        "    shutil.copytree(folder, 'copy')",
        "%matplotlib inline\nimport matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.savefig('a.png')\nplt.show()",
        "import asyncio, ipywidgets\nawait asyncio.sleep(0)\ndisplay(ipywidgets.IntSlider())",
        "%%writefile helper.py\nVALUE = 1",
        "import helper",
        "from pydantic_monty import Monty\nwith Monty() as pool, pool.checkout() as session:\n"
        "    assert session.feed_run('1 + 1') == 2",
        f"%%writefile server.py\n{SERVER}",
        CLIENT,
    ]
    assert errors_of(anywhere, *cells, mine=str(mine)) == dict.fromkeys(cells, "")


def test_a_sandbox_holds_code_that_gets_past_the_guards(sandbox, mine, port):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as other:
        address = f"bytes([2, 0, *({port}).to_bytes(2), 127, 0, 0, 1]) + bytes(8), 16"
        cells = [
            PAST_THE_GUARDS,
            "assert libc.open(b'own.txt', os.O_WRONLY | os.O_CREAT, 0o600) > 0",
            "assert libc.open(mine, os.O_RDONLY) == libc.open(mine, os.O_WRONLY) == libc.truncate(mine, 0) == -1",
            "assert libc.unlink(mine) == libc.link(mine, b'link') == -1",
            "assert libc.open(os.path.dirname(mine), os.O_RDONLY) == -1",
            "libc.chmod(mine, 0o777); libc.utimes(mine, None); libc.system(b'cat ' + mine + b' > copy')",
            "assert 'secret' not in open('copy').read()",
            "import companion, openai\nfor part in companion, openai:\n"
            "    assert libc.open(os.fsencode(part.__file__), os.O_WRONLY) == -1",
            f"assert libc.connect(libc.socket(2, 1, 0), {address}) == -1",
            f"libc.sendto(libc.socket(2, 2, 0), b'x', 1, 0, {address})",
            f"assert libc.open(b'/proc/{other.pid}/environ', os.O_RDONLY) == -1",
        ]
        assert errors_of(sandbox, *cells, mine=os.fsencode(mine)) == dict.fromkeys(cells, "")


def test_no_process_outlives_its_notebook(sandbox):
    seconds = f"60.{os.getpid()}"
    cell = f"assert libc.system(b'setsid sleep {seconds} & sleep 0.3') == 0"
    assert errors_of(sandbox, PAST_THE_GUARDS, cell)[cell] == ""
    time.sleep(0.5)
    assert [p for p in psutil.process_iter(["cmdline"]) if p.info["cmdline"] == ["sleep", seconds]] == []


def test_memory_is_capped(anywhere):
    unseen_by_the_system = (
        "import mmap, time\nm = mmap.mmap(-1, 700 << 20)\nm[::4096] = b'x' * (700 << 8)\ntime.sleep(9)"
    )
    with pytest.raises(Lost, match="more than 600 MB"):
        errors_of(anywhere, unseen_by_the_system, memory_mb=600)
    if sys.platform == "linux":
        assert list(errors_of(anywhere, "b'x' * (700 << 20)", memory_mb=600).values()) == ["MemoryError"]


def test_a_notebook_cannot_fill_the_disk(monkeypatch):
    monkeypatch.setattr("companion.marking.kernel.SCRATCH_MB", 5)
    with pytest.raises(Lost, match="wrote too many files"):
        errors_of(Sandbox(), "import time\nfor n in range(99):\n    open(str(n), 'w').close()\ntime.sleep(9)")


def test_having_no_sandbox_is_said_once(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(check, "best_sandbox", Sandbox)
    assert main(["check", *(hand_in(tmp_path / name, WARM_UP) for name in ("a.ipynb", "b.ipynb"))]) == 0
    assert capsys.readouterr().out.count("no sandbox") == 1
