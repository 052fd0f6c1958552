"""One wrong token: an operator, a comparison, a constant or a function's name."""

import ast
import builtins
import copy
from collections.abc import Iterator

from marginkit.feedback.edits.edit import Options
from marginkit.feedback.edits.scope import Scope, is_a

Operators = dict[type[ast.AST], tuple[type[ast.AST], ...]]

# The commonest slips. `verify --mutate` makes these in the solutions, to try the checks.
_COMMON_OPERATORS: Operators = {
    ast.Add: (ast.Sub,), ast.Sub: (ast.Add,), ast.Mult: (ast.Div,), ast.Div: (ast.Mult,),
    ast.FloorDiv: (ast.Mult,), ast.Pow: (ast.Mult,), ast.And: (ast.Or,), ast.Or: (ast.And,),
    ast.Lt: (ast.LtE, ast.Gt), ast.LtE: (ast.Lt, ast.GtE), ast.Gt: (ast.GtE, ast.Lt),
    ast.GtE: (ast.Gt, ast.LtE), ast.Eq: (ast.NotEq,), ast.NotEq: (ast.Eq,), ast.USub: (ast.UAdd,),
}  # fmt: skip
_OPPOSITES = {"min": "max", "argmin": "argmax", "sum": "mean", "any": "all"}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}

_RARER_OPERATORS: Operators = {
    ast.Add: (ast.Mult,), ast.Mult: (ast.Add, ast.Pow, ast.MatMult), ast.MatMult: (ast.Mult,),
    ast.Div: (ast.FloorDiv,), ast.FloorDiv: (ast.Div, ast.Mod), ast.Mod: (ast.FloorDiv,),
    ast.BitAnd: (ast.BitOr,), ast.BitOr: (ast.BitAnd,), ast.BitXor: (ast.Pow,),
    ast.Lt: (ast.GtE, ast.NotEq), ast.LtE: (ast.Gt,), ast.Gt: (ast.LtE, ast.NotEq),
    ast.GtE: (ast.Lt,), ast.Eq: (ast.LtE, ast.GtE), ast.NotEq: (ast.Gt, ast.Lt),
    ast.In: (ast.NotIn,), ast.NotIn: (ast.In,), ast.Is: (ast.IsNot, ast.Eq),
    ast.IsNot: (ast.Is, ast.NotEq), ast.USub: (ast.Invert,),
}  # fmt: skip
# Any name in a group may have been written for another.
_CONFUSED = [
    "sum cumsum", "cumsum cumprod", "mean median average", "sum count_nonzero", "min argmin",
    "max argmax", "minimum maximum", "min minimum", "max maximum", "log log2 log10 log1p",
    "exp log", "exp exp2", "zeros ones empty", "zeros_like ones_like empty_like", "floor ceil",
    "sort argsort", "split array_split", "shuffle permutation", "append extend", "abs square sqrt",
    "vstack hstack column_stack concatenate stack array", "logical_and logical_or", "tile repeat",
    "intersect1d setdiff1d union1d", "dot outer multiply", "predict decision_function",
    "unique sort", "asarray array", "int round float", "len sum", "integers choice",
]  # fmt: skip
_CONFUSED_TEXTS = [
    "euclidean sqeuclidean cityblock", "linear rbf poly sigmoid", "left right", "ij xy", "C F",
]  # fmt: skip


def common_slips(node: ast.AST) -> Iterator[ast.AST]:
    """What may be put in this node's place."""
    yield from (operator() for operator in _COMMON_OPERATORS.get(type(node), ()))
    match node:
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value) | float(value)):
            yield ast.Constant(value + 1)
            if value:
                yield ast.Constant(0)
        case ast.Name(name) if name in _OPPOSITES:
            yield ast.Name(_OPPOSITES[name])
        case ast.Attribute(owner, name) if name in _OPPOSITES:
            yield ast.Attribute(owner, _OPPOSITES[name])
        case ast.AugAssign() | ast.Break() | ast.Expr(ast.Call()) | ast.Assign([ast.Subscript()]):
            yield ast.Pass()


def other_operators(operator: ast.AST) -> Iterator[tuple[float, ast.AST]]:
    # Of two edits that both pass, reversing an inequality is the likelier to be the accident.
    for rank, other in enumerate(common_slips(operator)):
        yield 0.95 + rank / 10, other
    yield from ((1.3, other()) for other in _RARER_OPERATORS.get(type(operator), ()))


def operators(node: ast.expr, scope: Scope) -> Options:
    match node:
        case ast.UnaryOp(ast.USub() | ast.Not() | ast.Invert(), operand):
            yield 1.1, scope.text(operand)
            if isinstance(node.op, ast.Not) or is_a(scope.note(operand), "array", "b"):
                yield 1.3, f"~{scope.text(operand)}"
        case ast.BinOp(op=operator) | ast.BoolOp(op=operator):
            for cost, other in other_operators(operator):
                yield cost, _with(node, op=other)
        case ast.Compare(ops=[comparison, *rest]):
            for cost, other in other_operators(comparison):
                yield cost, _with(node, ops=[other, *rest])
    if isinstance(node, ast.BoolOp):
        sign = " & " if isinstance(node.op, ast.And) else " | "
        yield 1.5, sign.join(map(scope.text, node.values))


def constants(node: ast.expr, scope: Scope) -> Options:
    match node:
        case ast.Constant(bool(value)):
            yield 1.0, str(not value)
        case ast.Constant(str(text)):
            yield from ((1.0, repr(other)) for other in _confused_with(text, _CONFUSED_TEXTS))
        case ast.Constant(int(value) | float(value)):
            yield from ((1.1, ast.unparse(other)) for other in common_slips(node))
            if isinstance(value, int):
                yield 1.1, str(value - 1)
            others = [-value, 1, 2, value * 2, value // 2 if isinstance(value, int) else value / 2]
            yield from ((1.3, str(other)) for other in others if other != value)
            parent = scope.parent.get(node)
            if isinstance(parent, ast.Tuple):
                parent = scope.parent.get(parent)
            if isinstance(parent, ast.Assign):
                yield from ((1.3, other) for other in ("np.inf", "-np.inf"))
            if 0 < abs(value) < 1:
                yield from ((1.3, other) for other in ("1e-12", "0.5", "0.25"))
        case ast.Attribute(attr="inf") | ast.Call(ast.Name("float"), [ast.Constant("inf")]):
            yield from ((1.3, other) for other in (f"-{scope.text(node)}", "0", "1"))
            yield 1.6, "10.0"
        case ast.Name("int" | "bool") if isinstance(scope.parent.get(node), ast.keyword):
            yield 1.1, "float"


def functions(node: ast.expr, scope: Scope) -> Options:
    match node:
        case ast.Name(name) if not scope.is_local(name):
            yield from ((1.0, ast.unparse(other)) for other in common_slips(node))
            for other in _confused_with(name, _CONFUSED):
                yield 1.2, other if hasattr(builtins, other) else f"np.{other}"
            if name in ("min", "max", "abs"):
                yield 1.3, {"abs": "np.square"}.get(name, f"np.{name}imum")
        case ast.Attribute(owner, name):
            yield from ((1.0, ast.unparse(other)) for other in common_slips(node))
            for other in _confused_with(name, _CONFUSED):
                yield 1.2, f"{scope.text(owner)}.{other}"
            if scope.text(owner) == "math":
                yield 1.3, f"np.{name}"


def _confused_with(name: str, groups: list[str]) -> list[str]:
    lists = [group.split() for group in groups if name in group]
    return [other for names in lists if name in names for other in names if other != name]


def _with(node: ast.expr, **fields: object) -> str:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return ast.unparse(changed)
