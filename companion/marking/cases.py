"""A private exercise's inputs, and what a function does with them. Both cross between processes as text."""

import ast
import functools
import inspect
import io
import textwrap
import traceback
from collections.abc import Callable, Mapping, Set
from contextlib import redirect_stdout, suppress
from dataclasses import asdict, dataclass, field
from numbers import Integral, Real
from typing import Any

from pydantic import TypeAdapter

from companion.errors import SetupError
from companion.models.scripted import Line, scripted

MOST_CALLS = 100
LONGEST_OUTCOME = 500_000


class Script:
    """In a case, stands for two arguments: a client and a model that give these replies in turn. The last repeats."""

    def __init__(self, *replies: Line) -> None:
        if not replies:
            raise SetupError('A Script needs a reply, as in Script("FINAL_ANSWER: 42").')
        self.replies = replies


@dataclass(frozen=True)
class Case:
    arguments: str
    """As they would be written in a call."""
    helpers: str = ""
    """The source of the functions among them."""
    raises: str = ""


def case(*arguments: Any, raises: type[Exception] | None = None) -> Case:
    """Arguments to try: plain data, a `Script`, or functions that need nothing from the rest of their file."""
    helpers: dict[str, str] = {}

    def write(value: Any) -> str:
        if isinstance(value, Script):
            return f"*Script({', '.join(map(write, value.replies))})"
        if hasattr(value, "private_exercise"):
            raise SetupError(f"{value.__name__} is a solution, so it cannot be given to a student's function.")
        if inspect.isfunction(value) and value.__name__.isidentifier():
            helpers[value.__name__] = textwrap.dedent(inspect.getsource(value))
            return value.__name__
        if isinstance(value, list):
            return f"[{', '.join(map(write, value))}]"
        if isinstance(value, dict):
            return f"{{{', '.join(f'{write(key)}: {write(item)}' for key, item in value.items())}}}"
        try:
            return repr(plain_data(value))
        except TypeError as error:
            raise SetupError(f"A case takes plain data, a Script or a function made with def. {error}") from None

    return Case(", ".join(map(write, arguments)), "\n".join(helpers.values()), raises.__name__ if raises else "")


def plain_data(value: Any) -> Any:
    """A copy in Python's own types, so that no method of a student's has a say in a comparison."""
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, Mapping):
        return {plain_data(key): plain_data(item) for key, item in value.items()}
    for kind, plain in ((list, list), (tuple, tuple), (Set, set)):
        if isinstance(value, kind):
            return plain(map(plain_data, value))
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, Real) and abs(float(value)) < float("inf"):
        return int(value) if isinstance(value, Integral) else float(value)
    raise TypeError(f"This {type(value).__name__} is not text, a finite number, or a list, tuple, set or dict of them.")


@dataclass
class Outcome:
    """What a function did with one case."""

    value: Any = None
    requests: list[list[dict[str, Any]]] = field(default_factory=list)
    """The messages of each call to the scripted model."""
    tool_calls: list[tuple[str, dict[str, Any]]] = field(default_factory=list)
    """The name and arguments of each call to a function that was passed in."""
    raised: list[str] = field(default_factory=list)
    """The kind of error, if there was one, and the kinds that it derives from."""
    error: str = ""
    used_an_agent: bool = False
    """One of the course's agents called the model."""
    missing: bool = False
    """The function is not defined, or is still the starter."""

    def write(self) -> str:
        text = ascii(asdict(self))
        return text if len(text) <= LONGEST_OUTCOME else Outcome(error="The result is far too long.").write()

    @staticmethod
    def read(text: str) -> "Outcome":
        with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            return _OUTCOME.validate_python(ast.literal_eval(text[:LONGEST_OUTCOME]))
        return Outcome(error="The result could not be read.")


_OUTCOME = TypeAdapter(Outcome)


class _Endless(BaseException):
    """It passes through the SDK, and through a student's `except Exception`."""


def attempt(function: Any, helpers: str, arguments: str) -> Outcome:
    """Call `function` with fresh arguments, and watch what it does with them."""
    if _is_starter(function):
        return Outcome(missing=True)
    outcome = Outcome()

    def script(*replies: Line) -> tuple[Any, str]:
        asked: list[None] = []

        def reply(messages: list[dict[str, Any]]) -> Line:
            if len(outcome.requests) >= MOST_CALLS:
                raise _Endless(f"It called the model {MOST_CALLS} times, so it was stopped.")
            outcome.requests.append(messages)
            asked.append(None)
            callers = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_stack(inspect.currentframe()))
            outcome.used_an_agent |= any(name.startswith("companion.agent.") for name in callers)
            return replies[min(len(asked), len(replies)) - 1]

        return scripted(reply)

    def watched(helper: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(helper)
        def call(*given: Any, **named: Any) -> Any:
            bound = inspect.signature(helper).bind(*given, **named)
            bound.apply_defaults()
            outcome.tool_calls.append((helper.__name__, plain_data(bound.arguments)))
            return helper(*given, **named)

        return call

    try:
        defined: dict[str, Any] = {}
        exec(compile(helpers, "<tools>", "exec", dont_inherit=True), defined)
        names = {name: watched(helper) for name, helper in defined.items() if inspect.isfunction(helper)}
        values = eval(f"[{arguments}]", names | {"Script": script})
        with redirect_stdout(io.StringIO()):
            outcome.value = plain_data(function(*values))
    except (Exception, SystemExit, _Endless) as error:
        outcome.raised = [kind.__name__ for kind in type(error).__mro__]
        outcome.error = (
            str(error) if isinstance(error, _Endless) else traceback.format_exception_only(error)[-1].strip()
        )
    return outcome


def _is_starter(function: Any) -> bool:
    try:
        definition = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    except (OSError, TypeError, SyntaxError):
        return False
    return isinstance(definition, ast.FunctionDef) and all(
        isinstance(part, ast.Pass) or (isinstance(part, ast.Expr) and isinstance(part.value, ast.Constant))
        for part in definition.body
    )
