"""A statement that is missing, one too many, in the wrong block, or of the wrong kind."""

import ast
import textwrap
from collections.abc import Iterator

from marginkit.feedback.edits.edit import SmallEdit, Splice
from marginkit.feedback.edits.scope import Scope, called_name, is_a
from marginkit.feedback.edits.tokens import common_slips, other_operators

_LOOPS = (ast.For, ast.While)
_COMPOUND = (*_LOOPS, ast.If, ast.With, ast.Try)


def rewritten(node: ast.stmt, scope: Scope) -> Iterator[SmallEdit]:
    for cost, text in _rewritings(node, scope):
        yield SmallEdit(scope.piece, node.lineno, cost, (Splice(*scope.piece.span(node), text),))


def _rewritings(node: ast.stmt, scope: Scope) -> Iterator[tuple[float, str]]:
    text, own = scope.text, scope.piece.text_of(node)
    yield from ((1.7, ast.unparse(other)) for other in common_slips(node))
    match node:
        case ast.Assign([ast.Name() | ast.Subscript() as target], value):
            if isinstance(target, ast.Subscript) or target.id in scope.names_at(node):
                cost = 1.3 if scope.loop_around(node) else 2.3
                yield from ((cost, f"{text(target)} {sign}= {text(value)}") for sign in "+-*")
                yield 1.8, "pass"
                if is_a(scope.note(target), "list") or _starts_as_list(target, scope):
                    yield 1.8, f"{text(target)}.append({text(value)})"
        case ast.AugAssign(target, operator, value):
            for cost, other in other_operators(operator):
                assert isinstance(other, ast.operator)
                yield cost, ast.unparse(ast.AugAssign(target, other, value))
            yield 1.9, f"{text(target)} = {text(value)}"
            # The same, but for making a new array.
            yield 1.2, f"{text(target)} = {ast.unparse(ast.BinOp(target, operator, value))}"
        case ast.Break():
            yield 1.4, "continue"
        case ast.Continue():
            yield from ((1.6, other) for other in ("break", "pass"))
        case ast.Expr(value):
            has_result = not is_a(scope.note(value), "NoneType")
            if has_result and node is scope.block_of(node)[-1]:
                yield 1.3, f"return {own}"
            mentioned = {part.id for part in ast.walk(value) if isinstance(part, ast.Name)}
            for name in scope.names_at(node) if has_result else ():  # its result is thrown away
                yield 1.2 if name in mentioned else 2.2, f"{name} = {own}"
            match value:
                case ast.Call(ast.Attribute(ast.Name(name), "sort")):
                    yield 1.4, f"{name} = np.sort({name})"
                case ast.Call(ast.Attribute(owner, "shuffle"), [ast.Name(name)]):
                    yield 1.4, f"{name} = {text(owner)}.permutation({name})"
        case ast.Return() if node is not scope.block_of(node)[-1] or scope.loop_around(node):
            yield 1.9, "pass"
        case ast.If(orelse=[]) if node.body[-1].__class__ in (ast.Return, ast.Break, ast.Continue):
            yield 1.7, "pass"
    if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
        for name in scope.names_at(node):  # the result goes to a name that is never read
            if scope.is_unused(node.targets[0].id):
                yield 1.4, f"{name} = {text(node.value)}"


def _starts_as_list(target: ast.expr, scope: Scope) -> bool:
    return f"{scope.text(target)} = []".encode() in scope.piece.text


def moved(node: ast.stmt, scope: Scope) -> Iterator[SmallEdit]:
    block, parent = scope.block_of(node), scope.parent.get(node)
    if not block or not _has_own_lines(node, scope):
        return
    at = block.index(node)
    if isinstance(parent, _COMPOUND) and _has_own_lines(parent, scope):
        if len(block) > 1 or node is parent.body[-1]:
            yield _move([node], parent, 1.3 if node is block[-1] else 2.0, scope, is_after=True)
        if 0 < at < len(block) - 1:
            yield _move(block[at:], parent, 1.6, scope, is_after=True)
        for outer in scope.ancestors(node):  # it starts afresh on every pass
            if isinstance(outer, _LOOPS) and isinstance(node, ast.Assign):
                yield _move([node], outer, 1.5, scope, is_after=False)
                starts = block[at : at + 3]
                starts = [start for start in starts if isinstance(start, ast.Assign)]
                if len(starts) > 1 and starts[1] is block[at + 1]:
                    yield _move(starts[:2], outer, 1.9, scope, is_after=False)
    above = block[at - 1] if at else None
    while isinstance(above, _COMPOUND) and _has_own_lines(above.body[-1], scope):
        above = above.body[-1]
        yield _move(
            [node], above, 2.2 if isinstance(node, _COMPOUND) else 1.4, scope, is_after=True
        )
        if at + 1 < len(block) and not isinstance(block[at + 1], ast.Return):
            yield _move(block[at : at + 2], above, 1.8, scope, is_after=True)
    for distance, later in enumerate(block[at + 1 : at + 6]):
        if not isinstance(later, ast.Return):
            yield _move([node], later, 1.9 + distance / 20, scope, is_after=True)
        if isinstance(later, _LOOPS) and isinstance(node, ast.Assign):  # it should start afresh
            yield _move([node], later.body[0], 1.6, scope, is_after=False)
    for distance, earlier in enumerate(reversed(block[max(at - 4, 0) : max(at - 1, 0)])):
        if not isinstance(node, ast.Return):
            yield _move([node], earlier, 2.0 + distance / 20, scope, is_after=False)


def _has_own_lines(node: ast.stmt, scope: Scope) -> bool:
    piece = scope.piece
    return not piece.text[piece.line_start(node.lineno) : piece.span(node)[0]].strip()


def _indent(node: ast.stmt, scope: Scope) -> str:
    start = scope.piece.line_start(node.lineno)
    return scope.piece.text[start : start + node.col_offset].decode()


def _line_after(node: ast.stmt, scope: Scope) -> int:
    return scope.piece.line_start((node.end_lineno or node.lineno) + 1)


def _move(
    nodes: list[ast.stmt], beside: ast.stmt, cost: float, scope: Scope, is_after: bool
) -> SmallEdit:
    piece = scope.piece
    start, end = piece.line_start(nodes[0].lineno), _line_after(nodes[-1], scope)
    lines = textwrap.dedent(piece.text[start:end].decode())
    to = _line_after(beside, scope) if is_after else piece.line_start(beside.lineno)
    is_all = len(nodes) == len(scope.block_of(nodes[0]))
    splices = (
        Splice(start, end, f"{_indent(nodes[0], scope)}pass\n" if is_all else ""),
        Splice(to, to, textwrap.indent(lines, _indent(beside, scope))),
    )
    return SmallEdit(piece, nodes[0].lineno, cost, splices)


def kept_with_the_best(node: ast.stmt, scope: Scope) -> Iterator[SmallEdit]:
    """A name is read after its loop, and so has the last pass's value, and not the best one's."""
    if not isinstance(node, ast.Assign | ast.Return) or not node.value:
        return
    piece = scope.piece
    for use in ast.walk(node.value):
        if not isinstance(use, ast.Name) or not scope.is_left_over(use.id, node):
            continue
        for test in scope.nodes:
            if isinstance(test, ast.If) and test.lineno < node.lineno and scope.loop_around(test):
                last, kept = test.body[-1], f"best_{use.id}"
                at = _line_after(last, scope)
                keeping = Splice(at, at, f"{_indent(last, scope)}{kept} = {use.id}\n")
                yield SmallEdit(piece, use.lineno, 1.45, (keeping, Splice(*piece.span(use), kept)))


def added(node: ast.stmt, scope: Scope) -> Iterator[SmallEdit]:
    """A new statement straight after this one, or at the end of its block."""
    if node is scope.root or not _has_own_lines(node, scope):
        return
    for cost, beside, text in _missing_after(node, scope):
        at = _line_after(beside, scope)
        splice = Splice(at, at, f"{_indent(beside, scope)}{text}\n")
        yield SmallEdit(scope.piece, node.lineno, cost, (splice,))


def _missing_after(node: ast.stmt, scope: Scope) -> Iterator[tuple[float, ast.stmt, str]]:
    block = scope.block_of(node)
    is_last = bool(block) and node is block[-1]
    ends_function = is_last and isinstance(scope.parent[node], ast.FunctionDef)
    if ends_function and not isinstance(node, ast.Return):
        mentioned = [part.id for part in ast.walk(node) if isinstance(part, ast.Name)]
        for name in filter(scope.is_local, dict.fromkeys([*mentioned, *scope.names_at(node)])):
            yield 1.3, node, f"return {name}"
    match node:
        case ast.If(ast.Compare(left, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()], [right])):
            for best, value in ((left, right), (right, left)):  # the best so far is never updated
                if isinstance(best, ast.Name) and _has_own_lines(node.body[-1], scope):
                    yield 1.5, node.body[-1], f"{best.id} = {scope.text(value)}"
            for name, kind in scope.names_at(node).items():  # a sign should turn over with it
                if is_a(kind, "number", "i") and _has_own_lines(node.body[-1], scope):
                    yield 2.1, node.body[-1], f"{name} = -{name}"
        case ast.AugAssign(ast.Name(name)) if is_a(scope.note(node), "array", "f"):
            yield 2.0, node, f"{name} = {name} / {name}.sum()"
        case ast.While(test) if _has_own_lines(node.body[-1], scope):
            for part in ast.walk(test):
                if isinstance(part, ast.Name) and is_a(scope.note(part), "number", "iu"):
                    yield 1.5, node.body[-1], f"{part.id} += 1"
        case ast.Assign([ast.Name(name)], value) if called_name(value) == "argsort":
            for other, kind in scope.names_at(node).items():  # one array stays unsorted
                if is_a(kind, "array") and other != name:
                    yield 2.4, node, f"{other} = {other}[{name}]"
