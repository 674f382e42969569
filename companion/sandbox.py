"""Running a model's Python where it can do no harm: in Monty, a separate interpreter in a process of its own."""

import ast
import asyncio
import contextlib
import inspect
import re
import warnings
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from companion.agent.background import start
from companion.agent.tool import BadArguments, Tool, as_tool
from companion.errors import CompanionError, SetupError
from companion.text import one_line

if TYPE_CHECKING:
    from pydantic_monty import MontyError

LONGEST_CODE = 100_000
MOST_CALLS_OUT = 10_000
"""Calls of the functions, and uses of the files, that were handed in."""
MOST_VALUES_OUT = 100_000
"""Values in the arguments of one such call."""
NOTHING_PRINTED = "The code ran, but printed nothing."
_FENCED = re.compile(r"\s*```[a-z3]*[ \t]*\r?\n(.*)```\s*", re.DOTALL)


class CodeError(CompanionError):
    """The code failed or met a limit. The message is for whoever wrote the code."""


class Sandbox:
    """Runs code that can reach only what is handed in here. Each run starts afresh.

    Args:
        variables: Plain data by name. The code gets a copy.
        functions: Tools that the code may call. They run outside the sandbox, and nobody is asked for approval.
        folder: A folder that the code may read, and not change. It is the code's working folder.
        seconds: How long the code may compute. It may sleep for as long again.
        megabytes: How much memory it may use.
        characters: How much of what it prints is kept.
    """

    def __init__(
        self,
        variables: Mapping[str, Any] | None = None,
        *,
        functions: Iterable[Callable[..., Any]] = (),
        folder: str | Path | None = None,
        seconds: float = 5,
        megabytes: float = 200,
        characters: int = 5_000,
    ) -> None:
        if not isinstance(variables, Mapping | None) or not all(str(name).isidentifier() for name in variables or ()):
            raise SetupError('variables must map names to values, as in Sandbox({"orders": orders}).')
        for name, limit in {"seconds": seconds, "megabytes": megabytes, "characters": characters}.items():
            if not (isinstance(limit, int | float) and 0 < limit <= 10**9):
                raise SetupError(f"{name} must be a number above 0, but it is {limit!r}.")
        self.folder = None if folder is None else Path(folder).expanduser().resolve()
        if self.folder and not self.folder.is_dir():
            raise SetupError(f"There is no folder {self.folder}.")
        self.variables, self.functions = dict(variables or {}), [as_tool(function) for function in functions]
        self.seconds, self.megabytes, self.characters = seconds, megabytes, int(characters)

    @property
    def tool(self) -> Tool:
        """A tool called run_python, whose description tells the model what was handed in."""
        self.run("")  # A sandbox that cannot start is the user's to mend, so fail before any model is asked.

        def run_python(code: str) -> str:
            return self.run(code) or NOTHING_PRINTED

        told = ["Run Python and get what it prints. Nothing is kept between calls. There is no pandas or numpy."]
        told += [
            f"Use the variable {name}, which holds the real data: {_in_outline(value)}."
            for name, value in self.variables.items()
        ]
        told += [f"You can call {tool.as_text()}" for tool in self.functions]
        told += ["You can read the files that os.listdir() names."] if self.folder else []
        run_python.__doc__ = " ".join(told)
        return as_tool(run_python)

    def run(self, code: str) -> str:
        """What the code prints, followed by the value of its last line, as in a notebook. Or else a `CodeError`."""
        monty = _import_monty()
        if not isinstance(code, str) or len(code) > LONGEST_CODE:
            raise CodeError(f"The code must be text, of at most {LONGEST_CODE:,} characters.")
        code = fenced[1] if (fenced := _FENCED.fullmatch(code)) else code
        printed = _Printed(self.characters)
        limits = {
            "max_feed_duration_secs": self.seconds,
            "max_total_sleep_secs": self.seconds,
            "max_memory": int(self.megabytes * 1_000_000),
            "max_suspensions": MOST_CALLS_OUT,
        }
        with contextlib.ExitStack() as stack:
            pool = stack.enter_context(monty.Monty(max_processes=1, max_checkouts_per_worker=1, min_processes=0))
            session = stack.enter_context(pool.checkout(limits=limits, os_policy={"sleep_system_max": float("inf")}))
            try:
                session.feed_run("pass", inputs=self.variables)
            except (monty.MontyError, TypeError, ValueError) as error:
                raise SetupError(
                    f"The variables cannot be copied into the sandbox ({error}). Hand in numbers, text, dates, lists "
                    'and dicts, such as table.to_dict("records"), and raise megabytes= if they are large.'
                ) from None
            mount = self.folder and monty.MountDir(host_path=self.folder, virtual_path="/data", mode="read-only")
            try:
                session.feed_run(
                    _printing_its_last_line(code),
                    external_lookup={tool.name: _callable_from_code(tool) for tool in self.functions},
                    print_callback=printed.add,
                    mount=mount and stack.enter_context(mount),
                    cwd=mount and "/data",
                )
            except monty.MontyError as error:
                before = f"\nBefore that, it printed:\n{printed}" if printed.size and not _is_limit(error) else ""
                raise CodeError(self._explain(error, code) + before) from None
        return str(printed)

    def _explain(self, error: "MontyError", code: str) -> str:
        """A limit is told in our own words, since Monty's hold figures that differ in every run."""
        cause = error.exception()
        if isinstance(cause, TimeoutError) or getattr(error, "timed_out", False):
            return f"The code was stopped at its time limit of {self.seconds:g} s."
        if isinstance(cause, MemoryError):
            return f"The code was stopped at its memory limit of {self.megabytes:g} MB."
        said, lines = f"{type(cause).__name__}: {one_line(str(cause), 500)}", re.split(r"\r\n?|\n", code)
        numbers = [frame.line for frame in getattr(error, "traceback", list)() if 0 < frame.line <= len(lines)]
        return f"{said}\nin line {numbers[-1]}: {one_line(lines[numbers[-1] - 1], 200)}" if numbers else said


class _Printed:
    def __init__(self, limit: int) -> None:
        self.limit, self.kept, self.size = limit, "", 0

    def add(self, _stream: str, text: str) -> None:
        self.kept += text[: self.limit - len(self.kept)]
        self.size += len(text)

    def __str__(self) -> str:
        cut = f"\n[Cut: {self.limit:,} of {self.size:,} characters. Print less.]" if self.size > self.limit else ""
        return self.kept.rstrip("\n") + cut


def _import_monty() -> Any:
    try:
        import pydantic_monty
    except ImportError:
        raise SetupError(
            "The sandbox needs a package that is not installed. Run: pip install pydantic-monty "
            "(It has no build for Windows on Arm. There, use Colab or WSL.)"
        ) from None
    return pydantic_monty


def _is_limit(error: "MontyError") -> bool:
    """How much was printed before a limit depends on the machine."""
    return isinstance(error.exception(), TimeoutError | MemoryError) or not hasattr(error, "traceback")


def _printing_its_last_line(code: str) -> str:
    """The value is made text in the sandbox, under its limits: a small value can have an endless text."""
    try:
        with warnings.catch_warnings(action="ignore"):
            last = ast.parse(code).body[-1]
    except (SyntaxError, ValueError, IndexError, RecursionError, MemoryError):
        return code
    if not isinstance(last, ast.Expr):
        return code
    lines = code.encode().splitlines(keepends=True)  # The parser counts columns in bytes.
    line = lines[last.lineno - 1]
    lines[last.lineno - 1] = line[: last.col_offset] + b"_last_ = " + line[last.col_offset :]
    return b"".join(lines).decode() + "\nif _last_ is not None: print(_last_)"


def _callable_from_code(tool: Tool) -> Callable[..., Any]:
    """The tool with its usual checks, taking arguments by position too."""
    names = list(tool.arguments_schema["properties"])

    def call(*by_position: Any, **by_name: Any) -> Any:
        arguments = dict(zip(names, by_position, strict=False)) | by_name
        if len(arguments) < len(by_position) + len(by_name):
            raise TypeError(f"too many arguments. Use {tool.as_text()}")
        if _too_many_values(arguments):
            raise ValueError(f"the arguments hold more than {MOST_VALUES_OUT:,} values.")
        try:
            result = tool(**arguments)
        except BadArguments as error:
            raise TypeError(str(error)) from None
        # In a thread of its own, since a kernel's event loop is busy with the cell.
        return start(lambda: asyncio.run(result)).result() if inspect.iscoroutine(result) else result

    return call


def _too_many_values(value: Any) -> bool:
    """Each use of a shared list counts, since lists of shared lists are small in the sandbox and huge as JSON."""
    values = [value]
    for part in values:
        if isinstance(part, Iterable) and not isinstance(part, str | bytes):
            values += part.items() if isinstance(part, dict) else part
        if len(values) > MOST_VALUES_OUT:
            return True
    return False


def _in_outline(value: Any) -> str:
    """The shape of a value, with none of its data: that is for the code to see, and not the model's provider."""
    if isinstance(value, list | tuple) and value and isinstance(value[0], dict):
        fields = ", ".join(f"{key} ({type(item).__name__})" for key, item in value[0].items())
        return f"a list of dicts with the keys {one_line(fields, 1000)}"
    return f"a value of type {type(value).__name__}"
