"""Wrong answers made mechanically: a solution with one small change."""

import ast
import copy
from collections.abc import Iterator

SWAPS = [
    (ast.Lt, ast.LtE), (ast.Gt, ast.GtE), (ast.Eq, ast.NotEq), (ast.In, ast.NotIn), (ast.Is, ast.IsNot),
    (ast.Add, ast.Sub), (ast.Mult, ast.Div), (ast.And, ast.Or), (ast.Break, ast.Continue),
]  # fmt: skip
OTHER = dict(SWAPS) | {second: first for first, second in SWAPS}
OTHER_NAME = {"min": "max", "max": "min", "any": "all", "all": "any", "find": "rfind", "rfind": "find"}


def mutants(cell: str) -> Iterator[tuple[str, str]]:
    """Each changed cell, with a name for it: the line as it has become, or `without` and the line that went."""
    tree = ast.parse(cell)
    before, seen = ast.unparse(tree), set()
    for function in [statement for statement in tree.body if isinstance(statement, ast.FunctionDef)]:
        for node, put in _places(function):
            for changed in _changes(node):
                put(changed)
                after = ast.unparse(tree)
                put(node)
                if after not in seen and after != before:
                    seen.add(after)
                    old, new = next(p for p in zip(before.split("\n"), after.split("\n"), strict=False) if p[0] != p[1])
                    yield f"without {old.strip()}" if new.strip() == "pass" else new.strip(), after


def _places(parent):
    """Every node below `parent`, but for type hints and docstrings, with a way to put another in its place."""
    for field, value in ast.iter_fields(parent):
        if field in ("annotation", "returns") or isinstance(value, ast.arguments):
            continue
        items = value if isinstance(value, list) else [value]
        for at, node in enumerate(items):
            if not isinstance(node, ast.AST) or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):
                continue
            if field == "slice" and ast.unparse(parent).endswith(".choices[0]"):
                continue  # There is only ever one.
            if isinstance(parent, ast.JoinedStr) and isinstance(node, ast.Constant):
                continue  # The wording of a message is the learner's own.

            def put(new, field=field, items=items, at=at, is_list=items is value):
                items.__setitem__(at, new) if is_list else setattr(parent, field, new)

            yield node, put
            yield from _places(node)


def _changes(node):
    if type(node) in OTHER:
        yield OTHER[type(node)]()
    match node:
        case ast.Expr() | ast.AugAssign() | ast.If() | ast.Break() | ast.Continue() | ast.Assign():
            yield ast.Pass()
        case ast.Return(value=value) if value and ast.unparse(value) != "None":
            yield ast.Return(ast.Constant(None))
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value) | float(value)):
            yield from [ast.Constant(value + 1), ast.Constant(value - 1)]
        case ast.Constant(value=str(value)) if value:
            yield ast.Constant("")
        case ast.FormattedValue():
            yield ast.Constant("")
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.BoolOp(values=[ast.Attribute(attr="content"), ast.Constant(value="")]):
            pass  # That is there for the type checker.
        case ast.BoolOp(values=values):
            yield from (_with(node, values=values[:at] + values[at + 1 :]) for at in range(len(values)))
        case ast.IfExp(body=body, orelse=otherwise):
            yield from [body, otherwise]
        case ast.Name(id=name) if name in OTHER_NAME:
            yield _with(node, id=OTHER_NAME[name])
        case ast.Attribute(attr=name) if name in OTHER_NAME:
            yield _with(node, attr=OTHER_NAME[name])
        case ast.Call(func=ast.Attribute(value=owner), args=[], keywords=[]):
            yield owner
        case ast.Call(keywords=keywords):
            yield from (_with(node, keywords=keywords[:at] + keywords[at + 1 :]) for at in range(len(keywords)))


def _with(node, **fields):
    changed = copy.copy(node)
    vars(changed).update(fields)
    return changed
