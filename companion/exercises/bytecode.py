"""Two questions that running a function cannot answer. They read bytecode, since a cell's source may be gone."""

import dis
from itertools import pairwise
from textwrap import indent
from types import CodeType
from typing import Any


def has_body(code: CodeType, body: str) -> bool:
    """Is this the function's body, apart from its docstring, comments, layout, `...` and `pass`?"""
    namespace: dict[str, Any] = {}
    exec(f"def twin({', '.join(code.co_varnames[: code.co_argcount])}):\n{indent(body, '    ')}", namespace)
    return _operands(code) == _operands(namespace["twin"].__code__)


def lacks_return(code: CodeType) -> bool:
    """Can the function return nothing but None?"""
    return not any(
        (step.opname == "RETURN_VALUE" and (step.is_jump_target or before.argrepr != "None"))
        or (step.opname == "RETURN_CONST" and step.argval is not None)
        for before, step in pairwise(dis.get_instructions(code))
    )


def _operands(code: CodeType) -> list[Any]:
    """The names, values and operators, in order. Where a jump lands depends on the layout, so only its kind counts."""
    steps = (step for step in dis.get_instructions(code) if step.arg is not None and step.opname != "EXTENDED_ARG")
    values = (step.opname if step.opcode in dis.hasjrel else step.argval for step in steps)
    return [_operands(value) if isinstance(value, CodeType) else value for value in values]
