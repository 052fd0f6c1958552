"""Statements compiled once, for any number of workers to run."""

import __future__

import ast
import marshal
import warnings
from typing import NamedTuple

from marginkit.program.names import Function, Import, binds


class Step(NamedTuple):
    line: int
    code: bytes  # marshalled
    binds: list[str]
    is_import: bool
    is_risky: bool  # it runs the student's code, so it could hang or crash
    is_optional: bool = False  # no task is known to need it


def compile_step(node: ast.stmt, path: str) -> Step:
    # Annotations are never evaluated, so a name that only they use need not exist.
    flags = __future__.annotations.compiler_flag
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            code = marshal.dumps(compile(ast.Module([node], []), path, "exec", flags, True))
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        code = marshal.dumps(compile(f"raise SyntaxError({str(error)!r})", path, "exec"))
    return Step(
        node.lineno, code, sorted(set(binds(node))), isinstance(node, Import), _is_risky(node)
    )


def _is_risky(node: ast.stmt) -> bool:
    if isinstance(node, Function):
        defaults = [*node.args.defaults, *filter(None, node.args.kw_defaults)]
        return bool(node.decorator_list) or not all(isinstance(d, ast.Constant) for d in defaults)
    match node:
        case ast.Expr(ast.Constant()) | ast.Assign([ast.Name()], ast.Constant()):
            return False
    # Libraries are imported beforehand, and a student's module has steps of its own.
    return not isinstance(node, Import)
