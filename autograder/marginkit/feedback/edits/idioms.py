"""Whole expressions that learners write for others which look much the same."""

import ast

from marginkit.feedback.edits.edit import Options
from marginkit.feedback.edits.names import can_index
from marginkit.feedback.edits.scope import Scope, called_name, is_a, is_numeric


def labels(node: ast.expr, scope: Scope) -> Options:
    """Ways of taking a sign that differ only at 0."""
    text = scope.text
    match node:
        case ast.Call(args=[value]) if called_name(node) == "sign":
            yield 1.3, f"np.where({text(value)} >= 0, 1, -1)"
            yield 1.4, f"np.where({text(value)} > 0, 1, -1)"
        case ast.Call(ast.Attribute(value, "astype")) if is_a(scope.note(value), "array", "b"):
            yield 1.5, f"np.where({text(value)}, 1, -1)"
        case ast.Call(args=[ast.Compare() as test, _, _]) if called_name(node) == "where":
            yield from _factor_taken_out(test, scope)
    match node:
        case ast.Compare(product, [ast.Lt() | ast.LtE()], [ast.Constant(0)]):
            if isinstance(product, ast.Name):
                product = _only_value(product.id, scope) or product
            if isinstance(product, ast.BinOp) and isinstance(product.op, ast.Mult):
                for one, other in ((product.left, product.right), (product.right, product.left)):
                    yield 1.8, f"np.where({text(one)} >= 0, 1, -1) != {text(other)}"
        case ast.Compare(left, [ast.Eq() | ast.NotEq() as sign], [right]):
            if is_numeric(scope.note(left), "f") or is_numeric(scope.note(right), "f"):
                negation = "~" if isinstance(sign, ast.NotEq) else ""
                yield 2.4, f"{negation}np.isclose({text(left)}, {text(right)}, 0, 1e-12)"
        case ast.Call(args=[left, right, *_]) if called_name(node) == "isclose":
            yield 1.6, f"{text(left)} == {text(right)}"


def _factor_taken_out(test: ast.Compare, scope: Scope) -> Options:
    """A comparison with a sign multiplied in treats equal values alike for either sign."""
    for part in ast.walk(test.left):
        if isinstance(part, ast.BinOp) and isinstance(part.op, ast.Mult):
            sign = scope.text(part.left)
            sides = (
                f"{sign} * {scope.text(test.left)}",
                f"{sign} * {scope.text(test.comparators[0])}",
            )
            yield 2.0, f"np.where({sides[0]} >= {sides[1]}, {sign}, -{sign})"
            return


def _only_value(name: str, scope: Scope) -> ast.expr | None:
    values = [
        node.value
        for node in scope.nodes
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == name
    ]
    return values[0] if len(values) == 1 else None


def collections(node: ast.expr, scope: Scope) -> Options:
    text, names = scope.text, scope.names_at(node)
    match node:
        case ast.BinOp(ast.List([row]), ast.Mult(), count):  # every row is the same list
            yield 1.4, f"[{text(row)} for _ in range({text(count)})]"
        case ast.List([only]) | ast.Tuple([only]) if isinstance(only, ast.Constant | ast.UnaryOp):
            yield 1.5, f"({text(only)}, -{text(only)})"
        case ast.UnaryOp(ast.Invert() | ast.USub(), rows) if is_a(scope.note(rows), "array", "iu"):
            for name, kind in names.items():  # ~ works on a mask, and not on indices
                if is_a(kind, "array", "f"):
                    yield 1.7, f"np.delete(np.arange(len({name})), {text(rows)})"
                    break
        case ast.Subscript(whole, ast.Slice(lower, upper, None)) if lower and upper:
            counts = [name for name, kind in names.items() if is_a(kind, "number", "iu")]
            for step in filter(counts.__contains__, scope.parameters):
                for start in counts:
                    yield 2.4, f"{text(whole)}[{start}::{step}]"
        case ast.Call(ast.Attribute(whole, "reshape"), [ast.Tuple([m, n])] | [m, n]):
            yield 1.8, f"{text(whole)}.reshape({text(n)}, {text(m)}).T"
        case ast.Call(ast.Name("len"), [rows]) if can_index(scope.note(rows)):
            yield 2.2, f"len(set({text(rows)}))"
        case ast.BinOp(ast.Call() as total, ast.Div()) if called_name(total) == "sum":
            yield 1.9, "mean".join(text(total).split("sum", 1))  # divided by the wrong count
        case ast.ListComp(_, [ast.comprehension(ast.Tuple([ast.Name(index), _]), _, [])]):
            for name, kind in names.items():  # every item but one
                if is_a(kind, "number", "iu") and name != index:
                    yield 1.9, f"{scope.piece.text_of(node)[:-1]} if {index} != {name}]"
    if isinstance(scope.parent.get(node), ast.If | ast.IfExp):
        yield from _counts_of_distinct_values(node, scope)
    if called_name(node) in ("linspace", "arange", "percentile", "quantile"):
        for part in _arrays_within(node, scope):  # a fixed grid, for the values themselves
            yield 2.2, f"np.unique({text(part)})"


def _counts_of_distinct_values(test: ast.expr, scope: Scope) -> Options:
    """A test for no rows, where it should be for rows that are all alike."""
    for part in ast.walk(test):
        match part:
            case ast.Call(ast.Name("len"), [rows]) | ast.Attribute(rows, "size"):
                for name in scope.parameters if can_index(scope.note(rows)) else []:
                    if (kind := scope.names_at(test).get(name)) and len(kind.shape) == 1:
                        count = f"len(set({name}[{scope.text(rows)}]))"
                        yield from ((1.9, f"{count} {than}") for than in ("< 2", "> 1"))


def _arrays_within(node: ast.expr, scope: Scope) -> list[ast.expr]:
    inside = [part for part in ast.walk(node) if isinstance(part, ast.expr) and part is not node]
    named = [_only_value(part.id, scope) for part in inside if isinstance(part, ast.Name)]
    inside += [p for value in named if value for p in ast.walk(value) if isinstance(p, ast.expr)]
    return [part for part in inside if is_a(scope.note(part), "array", "f")][:4]


def weighted(node: ast.expr, scope: Scope) -> Options:
    """A count or a mean, where a weighted sum was meant."""
    if not isinstance(node, ast.Call) or called_name(node) not in ("mean", "sum", "count_nonzero"):
        return
    for operand in [*node.args[:1], getattr(node.func, "value", None)]:
        if operand and is_a(note := scope.note(operand), "array") and note:
            for name, kind in scope.names_at(node).items():
                if kind and is_a(kind, "array", "f") and kind.shape == note.shape:
                    yield 2.2, f"np.sum({name} * {scope.text(operand)})"
