"""The tools that an agent is offered, and the check and approval of one call."""

import copy
import json
import re
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from typing import Any

from pydantic_core import to_jsonable_python

from companion.agent.check import callers
from companion.agent.options import ToolOptions
from companion.agent.run import ToolCall
from companion.agent.stops import GiveUp
from companion.agent.tool import BadArguments, Tool, as_tool, tool_name
from companion.errors import SetupError
from companion.text import one_line, printable
from companion.wire import Json, parse_json

NAME = re.compile(r"[A-Za-z0-9_-]{1,64}")
# What is left of "C:\temp", "data\new.txt" or "\frac" once its backslash has been read as an escape.
_LOST_BACKSLASH = re.compile(
    r"[\a\b\f\v][a-z]|[\x01-\x06]"
    r"|\A(?:[C-Zc-z]:|\.{1,2})(?:\\[^\t\n\r]{0,200})?(?:[\t\n\r][a-z]|[\x80-\x9f])"
    r"|\A[\w \\-]{1,200}[\t\r][a-z][\w\\\t\n\r-]{0,200}\.[a-z]{2,4}\Z"
)
_NAMES_A_PATH = re.compile(r"(?:path|file|file_?name|dir|directory|folder)s?\Z", re.IGNORECASE)
_ESCAPE_IN_A_PATH = re.compile(r"\A[^.]*[\x00-\x1f\x7f-\x9f]\S")


def give_up(reason: str) -> str:
    """Stop and hand the task to a person. Call this if the task cannot be done, or a person must decide."""
    raise GiveUp(reason)


def ask_at_the_keyboard(call: ToolCall) -> bool:
    return input(printable(f"Allow {call}? [y/N] ")).strip().lower() in ("y", "yes")


class Toolbox:
    def __init__(self, functions: Iterable[Callable[..., Any]], options: ToolOptions) -> None:
        if isinstance(functions, str | dict) or not isinstance(functions, Iterable):
            raise SetupError("tools must be a list of functions, such as [get_weather].")
        self.options = options
        self.by_name: dict[str, Tool] = {}
        for tool in map(as_tool, [*functions, *([give_up] if options.can_give_up else [])]):
            if not NAME.fullmatch(tool.name):
                raise SetupError(f"A tool cannot be called {tool.name}. Use def, and up to 64 of a-z, 0-9 and _.")
            if tool.name in self.by_name:
                raise SetupError(f"Two tools are called {tool.name}, so a model cannot choose. Rename one.")
            self.by_name[tool.name] = tool
        self.schemas = [tool.schema for tool in self.by_name.values()]
        self.parameters = {
            name: list(tool.arguments_schema.get("properties", ())) for name, tool in self.by_name.items()
        }
        self.guarded = {tool if isinstance(tool, str) else tool_name(tool) for tool in options.needs_approval}
        if unknown := self.guarded - self.by_name.keys():
            raise SetupError(f"needs_approval names {min(unknown)}, which is not a tool. {self._listing()}")
        if options.approve and not self.guarded:  # An approver that is never asked would be a silent hole.
            self.guarded = self.by_name.keys() - {give_up.__name__}

    def call_from(self, name: str, values: list[Any], named: Json) -> ToolCall:
        """A call whose arguments were written by position, by name or both."""
        try:
            arguments = parse_json(json.dumps(dict(zip(self.parameters.get(name, ()), values, strict=False)) | named))
        except (TypeError, ValueError):
            arguments = None
        if arguments is None:
            return ToolCall(name, {}, problem="arguments must be text, numbers, lists or dicts.")
        if name in self.by_name and len(arguments) < len(values) + len(named):
            return ToolCall(name, arguments, problem=f"too many arguments. Use {self.by_name[name].as_text()}")
        return ToolCall(name, arguments)

    def prepare(self, call: ToolCall) -> Callable[[], Any]:
        """The call, checked and approved, ready to run. Otherwise `BadArguments` says why not."""
        if call.problem:
            raise BadArguments(call.problem)
        if call.name not in self.by_name:
            raise BadArguments(f"there is no tool called {one_line(call.name, 64)!r}. {self._listing()}")
        for name, value in call.arguments.items():
            if _lost_a_backslash(name, value):
                raise BadArguments(f"a backslash in {name} was read as an escape. Write each one twice, as \\\\.")
        bound = self.by_name[call.name].bind(copy.deepcopy(call.arguments))  # The trace must keep what was sent.
        if call.name in self.guarded:
            # The person is shown the checked values, which are the ones that the tool will get.
            checked = ToolCall(call.name, call.arguments | to_jsonable_python(bound.keywords, fallback=str))
            with callers("approve") if self.options.approve else nullcontext():
                approved = (self.options.approve or ask_at_the_keyboard)(checked)
            if approved is not True:
                raise BadArguments("a person declined this call, so it was not run. Do not try it again.")
        return bound

    def _listing(self) -> str:
        return f"The tools are: {', '.join(self.by_name) or 'none'}."


def _lost_a_backslash(name: str, value: Any) -> bool:
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else ((name, item) for item in value)
        return any(_lost_a_backslash(*item) for item in items)
    if not isinstance(value, str):
        return False
    return bool(_LOST_BACKSLASH.search(value) or (_NAMES_A_PATH.search(name) and _ESCAPE_IN_A_PATH.search(value[:500])))
