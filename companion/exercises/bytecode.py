"""Questions about how a function was written. They read bytecode, since a cell's source may be gone."""

import dis
import inspect
from collections.abc import Iterator
from itertools import pairwise
from types import CodeType
from typing import Any


def is_starter(function: Any) -> bool:
    """Is the body nothing but a docstring, comments, `...` or `pass`?"""
    code = _code_of(function)
    idle = ("RESUME", "NOP", "RETURN_VALUE")
    return code is not None and all(step.opname in idle or _is_none(step) for step in dis.get_instructions(code))


def lacks_return(function: Any) -> bool:
    """Can the function return nothing but None?"""
    code = _code_of(function)
    return code is not None and not any(
        (step.opname == "RETURN_VALUE" and (step.is_jump_target or not _is_none(before)))
        or (step.opname == "RETURN_CONST" and not _is_none(step))
        for before, step in pairwise(dis.get_instructions(code))
    )


def names_used(function: Any) -> set[str]:
    """The globals and attributes that the function mentions."""
    code = _code_of(function)
    return {name for part in _with_inner(code) for name in part.co_names} if code else set()


def _code_of(function: Any) -> CodeType | None:
    return getattr(inspect.unwrap(function), "__code__", None)


def _with_inner(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _with_inner(constant)


def _is_none(step: dis.Instruction) -> bool:
    return step.opname in ("LOAD_CONST", "RETURN_CONST") and step.argval is None
