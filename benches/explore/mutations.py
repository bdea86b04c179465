"""Small changes to Python source, of the kinds that people make by mistake."""

import ast
import copy
import re
from collections.abc import Iterator
from typing import Any

# A comparison is moved by one, or made one-sided.
COMPARISONS: dict[type[ast.cmpop], list[type[ast.cmpop]]] = {
    ast.Lt: [ast.LtE],
    ast.LtE: [ast.Lt],
    ast.Gt: [ast.GtE],
    ast.GtE: [ast.Gt],
    ast.Eq: [ast.LtE, ast.GtE],
    ast.NotEq: [ast.Lt, ast.Gt],
}
# A change within these alters at most a message.
IGNORED = (ast.Raise, ast.Assert, ast.JoinedStr, ast.Import, ast.ImportFrom)
IGNORED_FIELDS = ("annotation", "returns", "decorator_list", "bases")


def changed(node: ast.AST, **fields: Any) -> ast.AST:
    result = copy.copy(node)
    vars(result).update(fields)
    return result


def texts(text: str, is_pattern: bool) -> Iterator[str]:
    """A set of characters with one missing, or a regular expression with another range or count."""
    if is_pattern:
        for match in re.finditer(r"(?<!\\)[+*?]|(?<=\w-)\w|\w(?=-\w)", text):
            found = match.group()
            steps = [chr(ord(found) + 1), chr(ord(found) - 1)]
            for other in {"+": ["*"], "*": ["+", "?"], "?": ["", "*"]}.get(found, steps):
                yield text[: match.start()] + other + text[match.end() :]
    elif 2 <= len(text) == len(set(text)) and not (text.isidentifier() and len(text) < 16):
        yield from (text[:at] + text[at + 1 :] for at in sorted({0, len(text) // 2, len(text) - 1}))


def replacements(node: ast.AST, is_pattern: bool) -> Iterator[ast.AST]:
    match node:
        case ast.Compare(ops=ops):
            for at, op in enumerate(ops):
                for other in COMPARISONS.get(type(op), []):
                    yield changed(node, ops=[*ops[:at], other(), *ops[at + 1 :]])
        case ast.BoolOp(values=values):
            for at in range(len(values)):
                rest = values[:at] + values[at + 1 :]
                yield rest[0] if len(rest) == 1 else changed(node, values=rest)
        case ast.If() | ast.IfExp():
            yield changed(node, test=ast.copy_location(ast.Constant(False), node))
        case ast.BinOp(op=ast.Add() | ast.Sub() as op):
            yield changed(node, op=ast.Sub() if isinstance(op, ast.Add) else ast.Add())
        case ast.Constant(value=bool(value)):
            yield changed(node, value=not value)
        case ast.Constant(value=int(value)):
            yield from (changed(node, value=value + step) for step in (1, -1))
        case ast.Constant(value=str(value)):
            yield from (changed(node, value=text) for text in texts(value, is_pattern))
        case ast.Constant(value=bytes(value)):
            others = texts(value.decode("latin-1"), is_pattern)
            yield from (changed(node, value=text.encode("latin-1")) for text in others)
        case (
            ast.Tuple(elts=items, ctx=ast.Load()) | ast.List(elts=items, ctx=ast.Load()) | ast.Set(elts=items)
        ):
            for at in range(len(items) if len(items) > 1 else 0):
                yield changed(node, elts=items[:at] + items[at + 1 :])
        case ast.AugAssign() | ast.Break() | ast.Continue() | ast.Expr(value=ast.Call()):
            yield ast.Pass()


def sites(
    tree: ast.AST, function: str = "", is_pattern: bool = False
) -> Iterator[tuple[ast.AST, ast.AST, str]]:
    """Each node with a replacement for it, and the name of the function that it is in."""
    if isinstance(tree, ast.FunctionDef):
        function = tree.name
    is_pattern |= isinstance(tree, ast.Call) and ast.unparse(tree.func).startswith("re.")
    for field, value in ast.iter_fields(tree):
        for node in value if isinstance(value, list) else [value]:
            if field in IGNORED_FIELDS or not isinstance(node, ast.AST) or isinstance(node, IGNORED):
                continue
            is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
            if is_docstring or (
                isinstance(node, ast.Assign) and ast.unparse(node.targets[0]).startswith("__")
            ):
                continue
            yield from ((node, other, function) for other in replacements(node, is_pattern))
            yield from sites(node, function, is_pattern)
