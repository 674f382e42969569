"""Running the calls that a model asks for. Whatever goes wrong becomes a result that the model can read."""

import asyncio
import inspect
import json
import re
from collections.abc import Awaitable, Callable, Iterable
from concurrent.futures import Future
from functools import partial
from typing import Any

from pydantic_core import to_jsonable_python

from companion.agent.background import Deadline, finishes, start
from companion.agent.options import ToolOptions
from companion.agent.progress import Progress
from companion.agent.run import GiveUp, ToolCall
from companion.agent.tool import BadArguments, Tool, tool_name
from companion.errors import RecordingError, SetupError
from companion.text import one_line, printable
from companion.wire import Json, parse_json


def give_up(reason: str) -> str:
    """Stop and hand the task to a person. Call this if the task cannot be done, or a person must decide."""
    raise GiveUp(reason)


def ask_at_the_keyboard(call: ToolCall) -> bool:
    return input(printable(f"Allow {call}? [y/N] ")).strip().lower() in ("y", "yes")


class Toolbox:
    NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
    MOST_CALLS = 64
    """How many calls of one reply are run. Each takes a thread."""

    def __init__(self, functions: Iterable[Callable[..., Any]], options: ToolOptions) -> None:
        if isinstance(functions, str | dict) or not isinstance(functions, Iterable):
            raise SetupError("tools must be a list of functions, such as [get_weather].")
        self.options = options
        self.by_name: dict[str, Tool] = {}
        for tool in map(Tool, [*functions, *([give_up] if options.can_give_up else [])]):
            if not self.NAME.fullmatch(tool.name):
                raise SetupError(f"A tool cannot be called {tool.name}. Use def, and up to 64 of a-z, 0-9 and _.")
            if tool.name in self.by_name:
                raise SetupError(f"Two tools are called {tool.name}, so a model cannot choose. Rename one.")
            self.by_name[tool.name] = tool
        self.guarded = {tool if isinstance(tool, str) else tool_name(tool) for tool in options.needs_approval}
        if unknown := self.guarded - self.by_name.keys():
            raise SetupError(f"needs_approval names {min(unknown)}, which is not a tool. {self._listing()}")
        if options.approve and not self.guarded:  # An approver that is never asked would be a silent hole.
            self.guarded = self.by_name.keys() - {give_up.__name__}

    def call_from(self, name: str, values: list[Any], named: Json) -> ToolCall:
        """A call whose arguments were written by position, by name or both."""
        names = [parameter.name for parameter in self.by_name[name].parameters] if name in self.by_name else []
        try:
            arguments = parse_json(json.dumps(dict(zip(names, values, strict=False)) | named))
        except (TypeError, ValueError):
            arguments = None
        if arguments is None:
            return ToolCall(name, {}, problem="arguments must be text, numbers, lists or dicts.")
        if name in self.by_name and len(arguments) < len(values) + len(named):
            return ToolCall(name, arguments, problem=f"too many arguments. Use {self.by_name[name].as_text()}")
        return ToolCall(name, arguments)

    def run(self, calls: list[ToolCall], deadline: Deadline, progress: Progress, clean: Callable[[str], str]) -> None:
        """Run the calls side by side, and fill in their results in the order asked."""
        jobs = []
        for call in calls:
            progress.tool_starts(call)
            jobs.append(self._prepare(call))
        deadline.check()  # A person may have taken a long time to approve.
        patience = Deadline(self.options.tool_timeout)
        futures = [start(job) for job in jobs]
        try:
            for call, future in zip(calls, futures, strict=True):
                if not finishes(future, patience, deadline):
                    deadline.check()
                self._settle(call, future, clean)
                progress.tool_ends(call)
        except BaseException:  # The run is over, but the record must show what did happen.
            for call, future in zip(calls, futures, strict=True):
                if future.done():
                    self._settle(call, future, clean)
            raise
        for future in futures:  # Neither of these is a fault that the model could work round.
            if future.done() and isinstance(error := future.exception(), GiveUp | RecordingError):
                raise error

    def _prepare(self, call: ToolCall) -> Callable[[], str]:
        """Check the call and get it approved, here in the main thread, where `input` works."""
        try:
            if call.problem:
                raise BadArguments(call.problem)
            if call.name not in self.by_name:
                raise BadArguments(f"there is no tool called {one_line(call.name, 64)!r}. {self._listing()}")
            bound = self.by_name[call.name].bind(call.arguments)
            # The person is shown the checked values, which are the ones that the tool will get.
            checked = ToolCall(call.name, call.arguments | to_jsonable_python(bound.keywords, fallback=str))
            if call.name in self.guarded and (self.options.approve or ask_at_the_keyboard)(checked) is not True:
                raise BadArguments("a person declined this call, so it was not run. Do not try it again.")
        except Exception as error:
            return partial(_raise, error)
        return partial(self._call, bound)

    def _call(self, bound: Callable[[], Any]) -> str:
        value = bound()
        if inspect.isawaitable(value):  # This thread has no event loop yet, unlike a kernel's own.
            value = asyncio.run(self._awaited(value))
        if isinstance(value, str):
            return value
        return json.dumps(to_jsonable_python(value, fallback=str, bytes_mode="base64"), ensure_ascii=False)

    async def _awaited(self, value: Awaitable[Any]) -> Any:
        return await asyncio.wait_for(value, self.options.tool_timeout + 1)  # Cancelled once nobody waits.

    def _settle(self, call: ToolCall, future: Future[str], clean: Callable[[str], str]) -> None:
        if not future.done():
            result = f"Error: no result after {self.options.tool_timeout:g} s. The call may still take effect."
        elif (error := future.exception()) is None:
            result, call.failed = future.result() or "(no output)", False
        elif isinstance(error, GiveUp):
            result, call.failed = "Handed to a person.", False
        else:
            result = f"Error: {error}" if isinstance(error, BadArguments) else f"Error: {type(error).__name__}: {error}"
        result, cap = clean(result), self.options.max_result_chars
        call.result = result if len(result) <= cap else f"{result[:cap]}\n[Cut: {cap:,} of {len(result):,} characters.]"

    def _listing(self) -> str:
        return f"The tools are: {', '.join(self.by_name) or 'none'}."


def _raise(error: Exception) -> str:
    raise error
