"""Stopping accidents in a student's process, on every system. Code that sets out to get past these can.

Run as a script, it starts an MCP server under the same guards. So it imports only the standard library.
"""

import multiprocessing.process
import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any, NoReturn

LARGEST_FILE_MB = 200
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
_CHANGES = {  # Python's audit events, each with the places of its paths and of the folders that they start from.
    **dict.fromkeys(["os.remove", "os.rmdir", "shutil.rmtree"], ((0, 1),)),
    **dict.fromkeys(["os.mkdir", "os.chmod"], ((0, 2),)),
    **dict.fromkeys(["os.chown", "os.utime"], ((0, 3),)),
    **dict.fromkeys(["os.rename", "os.link"], ((0, 2), (1, 3))),
    **dict.fromkeys(["os.truncate", "os.chflags", "os.setxattr", "os.removexattr", "sqlite3.connect"], ((0, None),)),
    **dict.fromkeys(["_winapi.CopyFile2", "_winapi.CreateJunction"], ((1, None),)),
    "os.symlink": ((1, 2),),
}
_NEW_PROCESS = {"os.system", "os.exec", "os.fork", "os.forkpty", "os.spawn", "os.posix_spawn", "os.startfile"}
_NETWORK = {f"socket.{name}" for name in ("bind", "connect", "sendto", "sendmsg", "getaddrinfo", "gethostbyname")}


def limit(memory_mb: int) -> None:
    """The marker watches memory everywhere. Linux can also refuse it at once."""
    if sys.platform == "linux":
        import resource

        sizes = {resource.RLIMIT_DATA: memory_mb, resource.RLIMIT_FSIZE: LARGEST_FILE_MB, resource.RLIMIT_CORE: 0}
        for kind, megabytes in sizes.items():
            if not 0 <= resource.getrlimit(kind)[1] < megabytes * 2**20:
                resource.setrlimit(kind, (megabytes * 2**20,) * 2)


def install(scratch: str) -> None:
    def check_path(path: Any, folder: int | None = None) -> None:
        """A path from an open folder is how `rmtree` works, and its own start has been checked."""
        if isinstance(path, int) or (folder not in (None, -1) and not os.path.isabs(path)):
            return
        name = os.fsdecode(path)
        if name != os.devnull and not Path(os.path.realpath(name.removeprefix("file:"))).is_relative_to(scratch):
            _refuse(f"write outside its own folder, as to {name}")

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open":
            if arguments[2] & _WRITING:
                check_path(arguments[0])
        elif event in _CHANGES:
            for path, folder in _CHANGES[event]:
                check_path(arguments[path], folder and arguments[folder])
        elif event in _NEW_PROCESS and sys._getframe(1).f_globals is not vars(subprocess):
            _refuse("start another program")
        elif event in _NETWORK and "socketpair" not in sys._getframe(1).f_code.co_name:  # asyncio's, on Windows.
            _refuse("use the network. Use the client from connect()")

    popen = subprocess.Popen.__init__

    def start(self: Any, args: Any, *more: Any, **options: Any) -> None:
        words = [] if isinstance(args, str | bytes | os.PathLike) else list(map(os.fsdecode, args))
        if options.get("shell") or options.get("executable") or not _is_mcp_server(words, options.get("cwd")):
            _refuse("start another program")
        imports = {name: value for name, value in os.environ.items() if name.startswith(("PYTHON", "COMPANION_"))}
        options["env"] = {**(options.get("env") or os.environ), **imports}
        popen(self, [sys.executable, "-P", __file__, scratch, *words[1:]], *more, **options)

    subprocess.Popen.__init__ = start  # type: ignore[method-assign]
    multiprocessing.process.BaseProcess.start = lambda self: _refuse("start another program")  # type: ignore[method-assign]
    sys.addaudithook(audit)


def _is_mcp_server(words: list[str], folder: Any) -> bool:
    """Lesson 18 starts one, as a Python file. Lesson 16's sandbox is started by compiled code, which is not seen."""
    if len(words) < 2 or not Path(shutil.which(words[0]) or words[0]).name.lower().startswith("python"):
        return False
    script = Path(folder or "", words[1])
    return script.suffix == ".py" and script.is_file() and b"mcp" in script.read_bytes()


def _refuse(action: str) -> NoReturn:
    raise PermissionError(f"While it is marked, a notebook cannot {action}.")


if __name__ == "__main__":
    install(sys.argv[1])
    del sys.argv[:2]
    sys.path.insert(0, str(Path(sys.argv[0]).resolve().parent))
    runpy.run_path(sys.argv[0], run_name="__main__")
