"""What can be told about a lesson's cell without running it."""

import ast
import hashlib
import re
import symtable
import warnings
from collections.abc import Iterator

from nbformat import NotebookNode

CHECK = re.compile(r"""\bcheck\(\s*["'](?P<id>\d+\.\d+)["']\s*,\s*(?P<name>\w+)""")


def fingerprint(cell: NotebookNode) -> str:
    return hashlib.sha256(ascii((cell.cell_type, cell.source.strip())).encode()).hexdigest()[:10]


def is_exercise(cell: NotebookNode) -> bool:
    return cell.cell_type == "code" and "exercise" in cell.metadata.get("tags", [])


def exercises_in(cell: NotebookNode) -> dict[str, str]:
    """The id of each exercise that this cell sets, with the name of its function."""
    return dict(CHECK.findall(cell.source)) if is_exercise(cell) else {}


def statements(cell: NotebookNode) -> list[ast.stmt]:
    """There are none in prose, or in code that Python cannot read."""
    from IPython.core.inputtransformer2 import TransformerManager

    if cell.cell_type != "code":
        return []
    try:
        with warnings.catch_warnings(action="ignore"):
            source = TransformerManager().transform_cell(cell.source)
            symtable.symtable(source, "cell", "exec")  # It refuses some code that parses.
            return ast.parse(source).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []


def names_made(code: list[ast.stmt]) -> set[str]:
    return {symbol.get_name() for symbol in _table(code).get_symbols() if symbol.is_assigned() or symbol.is_imported()}


def names_used(code: list[ast.stmt]) -> set[str]:
    """The notebook's names that this code reads, also from inside its functions."""
    return {symbol.get_name() for symbol in _symbols(_table(code)) if symbol.is_global() and symbol.is_referenced()}


def _table(code: list[ast.stmt]) -> symtable.SymbolTable:
    return symtable.symtable("\n".join(map(ast.unparse, code)), "cell", "exec")


def _symbols(table: symtable.SymbolTable) -> Iterator[symtable.Symbol]:
    yield from table.get_symbols()
    for inner in table.get_children():
        yield from _symbols(inner)
