"""Every edit that is worth trying on a student's code, the most natural first."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace

from marginkit.feedback.edits import additions, idioms, names, removals, statements, tokens
from marginkit.feedback.edits.edit import SmallEdit, Splice, replacing
from marginkit.feedback.edits.scope import Scope
from marginkit.feedback.own_code import Piece
from marginkit.sandbox.protocol import Note

MAX_NODES = 2500  # of all the pieces together, which is some 150 lines of code
# A name that is never read is a sign of a slip. So is an edit that would leave one unread.
FOR_USING_A_NAME = -0.7
FOR_ORPHANING_A_NAME = 0.5
FOR_REPEATING = 0.15
FOR_ANOTHER_LINE = 0.25

_EXPRESSION_RULES = (
    tokens.operators, tokens.constants, tokens.functions, names.other_names, names.plain_values,
    removals.parts, removals.brackets, removals.into_a_call, removals.out_of_a_call,
    names.other_expressions, idioms.labels, idioms.collections, idioms.weighted,
    additions.factors, additions.terms, additions.shapes, additions.lookups, additions.keywords,
    additions.guards,
)  # fmt: skip
_STATEMENT_RULES = (
    statements.rewritten,
    statements.moved,
    statements.added,
    statements.kept_with_the_best,
)
_TOKEN = re.compile(r"\w+|[<>=!]=|[^\s()]")
_WORD = re.compile(r"[^\W\d]\w*(?:\.\w+)?")


def propose(pieces: list[Piece], notes: Mapping[ast.AST, Note]) -> list[SmallEdit]:
    """`notes` is a trace of the failing call. Code that it never reached is left alone."""
    cheapest: dict[tuple[Piece, tuple[Splice, ...]], SmallEdit] = {}
    room = MAX_NODES
    for scope in _scopes(pieces, notes):
        if (room := room - len(scope.nodes)) < 0:
            break
        for edit in _edits_in(scope):
            key = edit.piece, edit.splices
            if key not in cheapest or edit.cost < cheapest[key].cost:
                cheapest[key] = edit
    return sorted(cheapest.values(), key=lambda edit: (round(edit.cost, 2), edit.line))


def _scopes(pieces: list[Piece], notes: Mapping[ast.AST, Note]) -> Iterator[Scope]:
    for piece in pieces:
        for root in piece.node.body if isinstance(piece.node, ast.ClassDef) else [piece.node]:
            if root in notes or isinstance(root, ast.Assign | ast.AnnAssign):
                yield Scope(piece, root, notes)


def _edits_in(scope: Scope) -> Iterator[SmallEdit]:
    piece = scope.piece
    alike: dict[tuple[str, str], list[SmallEdit]] = defaultdict(list)
    for node in scope.nodes:
        if not scope.has_run(node):
            continue
        for edit in (*names.swaps(node, scope), *names.renamings(node, scope)):
            yield _weighed(edit, scope)
        if isinstance(node, ast.stmt) and node is not scope.root:
            for rule in _STATEMENT_RULES:
                yield from (_weighed(edit, scope) for edit in rule(node, scope))
        elif isinstance(node, ast.expr) and _is_replaceable(node):
            old = scope.text(node)
            for cost, text in (o for rule_ in _EXPRESSION_RULES for o in rule_(node, scope)):
                if text != old:
                    edit = SmallEdit(piece, node.lineno, cost, (replacing(piece, node, text),))
                    for key in dict.fromkeys([(old, text), _gist(old, text)]):
                        alike[key].append(edit)
                    yield _weighed(edit, scope)
    # The same slip is often made twice, on one line or throughout the function.
    for edits in alike.values():
        for group in _groups(edits):
            splices = tuple(edit.splices[0] for edit in group)
            line, *more = sorted({edit.line for edit in group})
            cost = max(edit.cost for edit in group) + FOR_REPEATING + len(more) * FOR_ANOTHER_LINE
            yield _weighed(SmallEdit(piece, line, cost, splices, tuple(more)), scope)


def _gist(old: str, new: str) -> tuple[str, str]:
    """What an edit changes, apart from the text around that."""
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    while before and after and before[0] == after[0]:
        del before[0], after[0]
    while before and after and before[-1] == after[-1]:
        del before[-1], after[-1]
    return " ".join(before), " ".join(after)


def _groups(edits: list[SmallEdit]) -> Iterator[list[SmallEdit]]:
    apart: list[SmallEdit] = []
    for edit in edits[:8]:
        if not any(map(edit.overlaps, apart)):
            apart.append(edit)
    edits = apart
    if 1 < len(edits) <= 4 and edits[0].cost < 1.9:
        yield edits
    if len(edits) > 1 and edits[0].cost < 2.3:
        for line in dict.fromkeys(edit.line for edit in edits):
            if len(group := [edit for edit in edits if edit.line == line]) > 1:
                yield group


def _is_replaceable(node: ast.expr) -> bool:
    is_target = isinstance(getattr(node, "ctx", None), ast.Store | ast.Del)
    is_slices = isinstance(node, ast.Tuple) and any(isinstance(n, ast.Slice) for n in node.elts)
    return not (is_target or is_slices or isinstance(node, ast.Slice | ast.Starred))


def _weighed(edit: SmallEdit, scope: Scope) -> SmallEdit:
    text = edit.piece.text
    before = _WORD.findall(" ".join(text[start:end].decode() for start, end, _ in edit.splices))
    after = set(_WORD.findall(" ".join(splice.text for splice in edit.splices)))
    owners_after = {word.partition(".")[0] for word in after}
    owners_before = [word.partition(".")[0] for word in before]
    cost = edit.cost
    if any(scope.is_forgotten(word) for word in after.difference(before)):
        cost += FOR_USING_A_NAME
    for name in set(owners_before) - owners_after:
        if scope.is_local(name) and 0 < scope.reads[name] <= owners_before.count(name):
            cost += FOR_ORPHANING_A_NAME
            break
    return edit if cost == edit.cost else replace(edit, cost=cost)
