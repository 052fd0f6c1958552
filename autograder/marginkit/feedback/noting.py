"""Rewriting the student's functions so that they note what each line and expression produces."""

import ast
import copy
from typing import Any

from marginkit.feedback.own_code import Piece
from marginkit.sandbox.protocol import NOTE, Patch


def instrumented(pieces: list[Piece]) -> tuple[list[Patch], list[ast.AST]]:
    """Patches that take notes, and the pieces' nodes by the numbers that the notes will bear."""
    patches, nodes = [], list[ast.AST]()
    for piece in pieces:
        if isinstance(piece.node, ast.FunctionDef | ast.ClassDef):
            twin = copy.deepcopy(piece.node)
            numbers = {node: len(nodes) + index for index, node in enumerate(ast.walk(twin))}
            nodes += ast.walk(piece.node)
            noting = ast.fix_missing_locations(_Noting(numbers).visit(twin))
            patches.append(piece.patch(ast.increment_lineno(noting, piece.lines_above)))
    return patches, nodes


class _Noting(ast.NodeTransformer):
    def __init__(self, numbers: dict[ast.AST, int]) -> None:
        self._numbers = numbers

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.JoinedStr | ast.pattern | ast.arguments):
            return node
        if isinstance(node, ast.stmt):
            return self._statement(node)
        self.generic_visit(node)
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Call):
            node.func = _unnoted(node.func)  # super() must be called by its name
        return self._note(node, node) if isinstance(node, ast.expr) and _has_value(node) else node

    def _statement(self, node: ast.stmt) -> ast.stmt | list[ast.stmt]:
        shown, stored = _shown_after(node), _stored_names(node)
        self.generic_visit(node)
        kinds = [ast.Expr(self._note(name, _read(name.id))) for name in stored]
        reached = ast.copy_location(ast.Expr(self._note(node, ast.Constant(None))), node)
        match node:
            case ast.ClassDef() | ast.Global() | ast.Nonlocal():
                return node
            case ast.FunctionDef():
                given = [*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs]
                kinds = [ast.Expr(self._note(arg, _read(arg.arg))) for arg in given]
                node.body = [reached, *kinds, *node.body]
                return node
            case ast.Return():
                node.value = self._note(node, node.value or ast.Constant(None), is_shown=True)
            case ast.If() | ast.While():
                node.test = self._note(node, node.test, is_shown=True)
            case ast.For():
                node.body = [*kinds, ast.Expr(self._note(node, shown, is_shown=True)), *node.body]
            case ast.Assign() | ast.AugAssign() | ast.AnnAssign(value=ast.expr()) | ast.Expr():
                return [reached, node, *kinds, ast.Expr(self._note(node, shown, is_shown=True))]
            case ast.Break() | ast.Continue():
                return [ast.Expr(self._note(node, shown, is_shown=True)), node]
        return [reached, node]

    def _note(self, about: ast.AST, value: ast.expr, is_shown: bool = False) -> ast.expr:
        arguments = [ast.Constant(self._numbers[about]), value, ast.Constant(is_shown)]
        return ast.copy_location(ast.Call(_read(NOTE), arguments, []), about)


def _read(name: str) -> ast.expr:
    return ast.Name(name, ast.Load())


def _unnoted(call: ast.Call) -> ast.expr:
    match call:
        case ast.Call(ast.Name(name), [_, ast.Name() as function, _]) if name == NOTE:
            return function
    return call


def _has_value(node: ast.expr) -> bool:
    if isinstance(node, ast.Tuple) and any(isinstance(part, ast.Slice) for part in node.elts):
        return False
    is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
    return is_read and not isinstance(node, ast.Slice | ast.Starred)


def _targets(node: ast.stmt) -> list[ast.expr]:
    match node:
        case ast.Assign(targets):
            return targets[:1]
        case ast.AugAssign(target) | ast.AnnAssign(target) | ast.For(target):
            return [target]
    return []


def _stored_names(node: ast.stmt) -> list[ast.Name]:
    names = [n for target in _targets(node) for n in ast.walk(target) if isinstance(n, ast.Name)]
    return [name for name in names if isinstance(name.ctx, ast.Store)]


def _shown_after(node: ast.stmt) -> ast.expr:
    """What a statement gave a value to, or changed."""
    match node:
        case ast.Expr(ast.Call(ast.Attribute(attr="shuffle"), [changed])):
            return _holder(changed)
        case ast.Expr(ast.Call(ast.Attribute(changed))):
            return _holder(changed)
    return next(map(_holder, _targets(node)), ast.Constant(None))


def _holder(target: ast.expr) -> ast.expr:
    match target:
        case ast.Name(name):
            return _read(name)
        case ast.Attribute(ast.Name(name), attribute):
            return ast.Attribute(_read(name), attribute, ast.Load())
        case ast.Subscript(whole) | ast.Starred(whole):
            return _holder(whole)
        case ast.Tuple(parts) | ast.List(parts):
            return ast.Tuple([_holder(part) for part in parts], ast.Load())
    return ast.Constant(None)
