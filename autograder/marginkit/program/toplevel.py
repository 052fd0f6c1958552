"""A module's statements, taken apart so that a part that fails cannot take the rest with it."""

import ast
from collections.abc import Iterator

from marginkit.program.names import Import, binds, needs
from marginkit.program.repair import parse


def top_level(tree: ast.Module) -> Iterator[tuple[ast.stmt, bool]]:
    """The statements in order, each with whether `__main__` guards it."""
    for outer in tree.body:
        match outer:
            case ast.If(test=ast.Compare(left=ast.Name("__name__"), ops=[ast.Eq()])):
                yield from ((part, False) for node in outer.orelse for part in _parts(node))
                body, guarded = outer.body, True
            case ast.Expr(
                ast.Call(
                    ast.Attribute(attr="run_cell_magic"),
                    [ast.Constant("time" | "capture"), _, ast.Constant(str(cell))],
                )
            ):
                body, guarded = _exported_cell(cell, outer), False
            case _:
                body, guarded = [outer], False
        for node in body:
            for part in _parts(node):
                yield part, guarded


def _exported_cell(cell: str, call: ast.stmt) -> list[ast.stmt]:
    """Jupyter exports a %%time cell as a string."""
    if isinstance(tree := parse(cell), SyntaxError):
        return [call]
    for node in ast.walk(tree):
        ast.copy_location(node, call)
    return tree.body


def _parts(node: ast.stmt) -> list[ast.stmt]:
    match node:
        case ast.Import() | ast.ImportFrom():
            return [*_single_imports(node)]
        case ast.FunctionDef():
            if any(isinstance(inner, Import) for inner in node.body):
                used = {inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)}
                node.body = [part for inner in node.body for part in _spared(inner, used)]
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
            is_plain = not any(isinstance(item, ast.Starred) for item in targets + values)
            if is_plain and needs(node).names.isdisjoint(binds(node)):
                pairs = zip(targets, values, strict=True)
                return [ast.copy_location(ast.Assign([a], b), node) for a, b in pairs]
    return [node]


def _single_imports(node: Import) -> list[Import]:
    """Relative imports become absolute, since a student's modules are found by name."""
    module = node.module if isinstance(node, ast.ImportFrom) else None
    return [
        ast.copy_location(ast.ImportFrom(module, [name], 0) if module else ast.Import([name]), node)
        for name in node.names
    ]


def _spared(node: ast.stmt, used: set[str]) -> Iterator[ast.stmt]:
    """A package that a function imports and never uses need not be installed."""
    if not isinstance(node, Import):
        yield node
        return
    for part in _single_imports(node):
        if used.intersection(binds(part)):
            yield part
        else:
            handler = ast.ExceptHandler(ast.Name("ImportError", ast.Load()), None, [ast.Pass()])
            guarded = ast.copy_location(ast.Try([part], [handler], [], []), node)
            yield ast.fix_missing_locations(guarded)
