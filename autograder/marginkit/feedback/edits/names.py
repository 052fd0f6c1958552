"""The wrong name or field, and things in each other's place."""

import ast
import difflib
import math
import re
from collections.abc import Collection, Iterator
from itertools import combinations, permutations

from marginkit.feedback.edits.edit import Options, SmallEdit, replacing
from marginkit.feedback.edits.scope import MAX_FIELDS, Scope, called_name, is_a, is_numeric
from marginkit.sandbox.protocol import Note

_FORMULAS = (ast.Call, ast.Subscript, ast.BinOp, ast.UnaryOp, ast.Attribute)
_SIMPLE = (ast.Assign, ast.AugAssign, ast.Return, ast.Expr)


def other_names(node: ast.expr, scope: Scope) -> Options:
    note = scope.note(node)
    match node:
        case ast.Name(name) if scope.is_local(name):
            gaps = {v: _difference(note, kind) for v, kind in scope.values_at(node).items()}
            others = {v: gap for v, gap in gaps.items() if v != name and gap is not None}
            for other, gap in others.items():
                # The more there are to choose from, the less likely is each, unless it looks alike.
                gap += 0 if _looks_like(name, other) else 0.12 * math.log2(len(others))
                yield 1.3 + gap + (0.8 if scope.is_left_over(other, node) else 0), other
            if is_a(note, "number"):
                yield from ((2.4, constant) for constant in ("1", "0"))
        case ast.Name(name) if note is None:  # it may be misspelt
            for other in difflib.get_close_matches(name, scope.names_at(node), 4, 0.3):
                yield 1.2, other
        case ast.Attribute(ast.Name("np" | "numpy"), "random") | ast.Call() if _is_random(node):
            yield from ((1.0, name) for name in _generators(node, scope))
        case ast.Attribute(owner, name) if (of := scope.note(owner)) and of.attributes:
            for other in difflib.get_close_matches(name, of.attributes, MAX_FIELDS, 0):
                yield 1.3, f"{scope.text(owner)}.{other}"


def plain_values(node: ast.expr, scope: Scope) -> Options:
    """A name, or a length, in place of a constant or of a whole expression."""
    note = scope.note(node)
    if isinstance(node, ast.Constant) and type(node.value) in (int, float):
        is_count = isinstance(node.value, int)
        for other, kind in scope.values_at(node).items():
            if kind is None or is_a(kind, "number", "iuf" if is_count else "f"):
                yield 1.9, other
    elif isinstance(node, _FORMULAS) and note and note.kind in ("array", "number", "list"):
        for other, kind in scope.values_at(node).items():
            if kind and (gap := _difference(note, kind)) is not None and gap < 0.5:
                yield 2.3 + gap, other
    is_length = called_name(node) == "len" or ".shape[" in scope.text(node)[-10:]
    if is_a(note, "number", "iu") and (is_length or isinstance(node, ast.Name)):
        for other, kind in scope.names_at(node).items():
            if kind and kind.shape:
                yield 1.8 if is_length else 2.6, f"len({other})"


def other_expressions(node: ast.expr, scope: Scope) -> Options:
    """In a name's place, a short expression that the function already has."""
    note, names = scope.note(node), scope.names_at(node)
    if not isinstance(node, ast.Name) or not is_numeric(note) or not scope.is_local(node.id):
        return
    for text, other in scope.short_expressions.items():
        read = [part.id for part in ast.walk(other) if isinstance(part, ast.Name)]
        is_known = all(name in names or not scope.is_local(name) for name in read)
        gap = _difference(note, scope.note(other))
        if is_known and node.id not in read and gap is not None and gap < 0.5:
            yield 2.3 + gap, text


def _looks_like(name: str, other: str) -> bool:
    """As h1 and h2 do, or X and X_test, or err and best_err."""
    is_numbered_alike = re.sub(r"\d", "", name) == re.sub(r"\d", "", other)
    return is_numbered_alike or not set(name.split("_")).isdisjoint(other.split("_"))


def _is_random(node: ast.expr) -> bool:
    return not isinstance(node, ast.Call) or called_name(node) in ("default_rng", "RandomState")


def _generators(node: ast.expr, scope: Scope) -> list[str]:
    return [name for name, kind in scope.names_at(node).items() if is_a(kind, "rng")]


def _difference(one: Note | None, other: Note | None) -> float | None:
    """How unlike two values are, or None if one could not stand for the other."""
    if one is None or other is None:
        return 0.3
    if one.kind != other.kind:
        return 0.6 if {one.kind, other.kind} == {"array", "list"} else None
    if len(one.shape) != len(other.shape):
        return 0.9
    return 0.0 if one.dtype == other.dtype else 0.2


def swaps(node: ast.AST, scope: Scope) -> Iterator[SmallEdit]:
    parts: list[ast.expr] = []
    match node:
        case ast.Call(args=arguments, keywords=keywords):
            parts = [*arguments, *(keyword.value for keyword in keywords)]
        case ast.Tuple(elts) | ast.List(elts):
            parts = elts
        case ast.BinOp(left, ast.Sub() | ast.Div() | ast.MatMult() | ast.Pow(), right):
            parts = [left, right]
        case ast.IfExp(_, body, otherwise):
            parts = [body, otherwise]
    piece = scope.piece
    parts = [part for part in parts[:8] if not isinstance(part, ast.Starred | ast.GeneratorExp)]
    if any(isinstance(part, ast.Slice) for part in parts):
        assert isinstance(node, ast.Tuple)
        subscript = scope.parent[node]
        assert isinstance(subscript, ast.Subscript)
        text = f"{scope.text(subscript.value)}[{', '.join(map(ast.unparse, parts[::-1]))}]"
        yield SmallEdit(piece, node.lineno, 1.2, (replacing(piece, subscript, text),))
        return
    for one, other in combinations(parts, 2):
        gap = _difference(scope.note(one), scope.note(other))
        splices = (
            replacing(piece, one, scope.text(other)),
            replacing(piece, other, scope.text(one)),
        )
        # Neighbours are swapped most often, and then even if they are of different kinds.
        is_next = parts.index(other) == parts.index(one) + 1
        if gap is not None or is_next:
            is_target = isinstance(getattr(node, "ctx", None), ast.Store)
            cost = 1.2 + (0.7 if gap is None else gap / 2) + (0.05 if is_target else 0)
            yield SmallEdit(piece, one.lineno, cost, splices)


def renamings(node: ast.AST, scope: Scope) -> Iterator[SmallEdit]:
    """Two names changed together, as in X, y for X_test, y_test."""
    if not isinstance(node, _SIMPLE):
        return
    names, block = scope.names_at(node), scope.block_of(node)
    uses = _uses([node], names, scope)
    used = list(dict.fromkeys(use.id for use in uses))

    def renamed(cost: float, new: dict[str, str], among: list[ast.Name]) -> SmallEdit:
        changed = [use for use in among if use.id in new]
        splices = tuple(replacing(scope.piece, use, new[use.id]) for use in changed)
        return SmallEdit(scope.piece, min(use.lineno for use in changed), cost, splices)

    for one, other in combinations(used, 2):
        if _difference(names[one], names[other]) == 0:
            yield renamed(1.6, {one: other, other: one}, uses)
    arrays = [name for name in used if is_a(names[name], "array")]
    for one, other in combinations(arrays, 2):
        for index, kind in names.items():
            if index not in (one, other) and can_index(kind):
                yield renamed(2.1, {one: f"{one}[{index}]", other: f"{other}[{index}]"}, uses)
    # The second of the two may be in the next statement.
    further = _uses(block[block.index(node) :][:2], names, scope) if block else uses
    twins = [
        (a, b) for a, b in permutations(names, 2) if a[1:] == b[1:] and is_a(names[a], "array")
    ]
    for one, other in twins:
        if one in used and any(use.id == other for use in further):
            for first, second in twins:
                if first != one and (first[0], second[0]) == (one[0], other[0]):
                    among = uses if other in used else further
                    yield renamed(1.6, {one: first, other: second}, among)


def _uses(statements: list[ast.stmt], names: Collection[str], scope: Scope) -> list[ast.Name]:
    values = [node.value for node in statements if isinstance(node, _SIMPLE) and node.value]
    read = [part for value in values for part in ast.walk(value) if isinstance(part, ast.Name)]
    return [use for use in read if use.id in names and use in scope.parent]


def can_index(note: Note | None) -> bool:
    return is_a(note, "list") or (is_numeric(note, "biu") and bool(note and len(note.shape) == 1))
