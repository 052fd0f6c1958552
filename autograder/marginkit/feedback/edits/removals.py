"""Something too many, or a bracket in the wrong place."""

import ast

from marginkit.feedback.edits.edit import Options
from marginkit.feedback.edits.scope import Scope, called_name

_MULTIPLYING = {ast.Mult: "*", ast.Div: "/", ast.MatMult: "@", ast.FloorDiv: "//", ast.Pow: "**"}
_SIGNS = _MULTIPLYING | {ast.Add: "+", ast.Sub: "-"}


def parts(node: ast.expr, scope: Scope) -> Options:
    """A part of the expression in place of the whole."""
    text = scope.text
    match node:
        case ast.BinOp(left, _, right):
            yield 1.4, text(left)
            yield 1.5, text(right)
            yield from _simpler_operand(node, scope)
        case ast.BoolOp(operator, values):
            word = " and " if isinstance(operator, ast.And) else " or "
            for dropped in values:
                yield 1.5, word.join(text(value) for value in values if value is not dropped)
        case ast.IfExp(_, body, otherwise):
            yield from ((1.7, text(part)) for part in (body, otherwise))
        case ast.Subscript(value, index):
            yield 1.4 if isinstance(index, ast.Slice) else 1.7, text(value)
            if isinstance(index, ast.Constant | ast.UnaryOp | ast.Name):  # one, in place of all
                yield from ((2.0, f"np.{how}({text(value)}, axis=0)") for how in ("mean", "sum"))
            if isinstance(index, ast.Name):
                yield 2.0, index.id
        case ast.Attribute(value, "T"):
            yield 1.3, text(value)
        case ast.Call():
            yield from _parts_of_call(node, scope)
    if called_name(node) == "where" and isinstance(node, ast.Call) and node.args:
        match node.args[0]:
            case ast.Compare(left):
                yield 1.7, text(left)


def _simpler_operand(node: ast.BinOp, scope: Scope) -> Options:
    """Another formula in the same names, as d / (2 * g ** 2) is for d * g."""
    if isinstance(node.op, ast.Mult | ast.Div):
        for kept, formula in ((node.left, node.right), (node.right, node.left)):
            if isinstance(formula, ast.BinOp):
                names = {n.id for n in ast.walk(formula) if isinstance(n, ast.Name)}
                for name in sorted(filter(scope.is_local, names))[:2]:
                    yield from ((2.0, f"{scope.text(kept)} {sign} {name}") for sign in "*/")


def _parts_of_call(node: ast.Call, scope: Scope) -> Options:
    arguments = [part for part in node.args if not isinstance(part, ast.Starred)]
    is_one_of_them = called_name(node) in ("min", "max", "minimum", "maximum")
    for argument in arguments[: 2 if is_one_of_them else 1]:
        yield 1.1 if called_name(node) in ("sorted", "sort") else 1.5, scope.text(argument)
        if isinstance(argument, ast.List | ast.Tuple) and len(argument.elts) == 2:
            yield from ((1.8, scope.text(part)) for part in argument.elts)
    if isinstance(node.func, ast.Attribute) and scope.note(node.func.value):
        yield 1.5, scope.text(node.func.value)
    for keyword in node.keywords:
        kept = [other for other in node.keywords if other is not keyword]
        yield 1.4, ast.unparse(ast.Call(node.func, node.args, kept))
    if len(node.args) > 1:
        yield 1.8, ast.unparse(ast.Call(node.func, node.args[:-1], node.keywords))
        if called_name(node) in ("range", "arange"):
            yield 1.4, ast.unparse(ast.Call(node.func, node.args[1:], node.keywords))


def brackets(node: ast.expr, scope: Scope) -> Options:
    """The same operators, applied in another order."""
    if not isinstance(node, ast.BinOp) or not (outer := _SIGNS.get(type(node.op))):
        return
    text, left, right = scope.text, node.left, node.right
    if isinstance(left, ast.BinOp) and (inner := _SIGNS.get(type(left.op))):
        yield 1.6, f"{text(left.left)} {inner} ({text(left.right)} {outer} {text(right)})"
        # a ** 2 - b ** 2 for (a - b) ** 2.
        if isinstance(right, ast.BinOp) and text(left.right) == text(right.right):
            yield 1.8, f"({text(left.left)} {outer} {text(right.left)}) {inner} {text(left.right)}"
    if isinstance(right, ast.BinOp) and (inner := _SIGNS.get(type(right.op))):
        yield 1.6, f"({text(left)} {outer} {text(right.left)}) {inner} {text(right.right)}"


def into_a_call(node: ast.expr, scope: Scope) -> Options:
    """f(x) ** 2 for f(x ** 2), 2 * f(x) for f(2 * x), and -f(x) for f(-x)."""
    text = scope.text
    match node:
        case ast.BinOp(left, operator, right) if sign := _SIGNS.get(type(operator)):
            if isinstance(left, ast.Call) and (x := _operand(left, scope)):
                yield 1.8, _with_operand(left, x, f"{text(x)} {sign} {text(right)}", scope)
            if isinstance(right, ast.Call) and (x := _operand(right, scope)):
                yield 1.8, _with_operand(right, x, f"{text(left)} {sign} {text(x)}", scope)
        case ast.UnaryOp(ast.USub(), ast.Call() as call) if x := _operand(call, scope):
            yield 1.8, _with_operand(call, x, f"-{text(x)}", scope)


def out_of_a_call(node: ast.expr, scope: Scope) -> Options:
    """The reverse of those, and f(g(x)) for g(f(x))."""
    if not isinstance(node, ast.Call) or not (operand := _operand(node, scope)):
        return
    text, inner, minus = scope.text, operand, ""
    match operand:
        case ast.BinOp(left, operator, right) if sign := _SIGNS.get(type(operator)):
            yield 1.8, f"{_with_operand(node, operand, text(left), scope)} {sign} {text(right)}"
            yield 1.8, f"{text(left)} {sign} {_with_operand(node, operand, text(right), scope)}"
        case ast.UnaryOp(ast.USub(), negated):
            inner, minus = negated, "-"
            yield 1.8, f"-{_with_operand(node, operand, text(negated), scope)}"
    if isinstance(inner, ast.Call) and (x := _operand(inner, scope)):
        inside = _with_operand(node, operand, f"{minus}{text(x)}", scope)
        yield 2.0, _with_operand(inner, x, inside, scope)


def _operand(call: ast.Call, scope: Scope) -> ast.expr | None:
    """The x of np.sum(x) and of x.sum()."""
    if isinstance(call.func, ast.Attribute):
        note = scope.note(call.func.value)
        if note and note.kind == "array":
            return call.func.value
    is_plain = call.args and not isinstance(call.args[0], ast.Starred | ast.GeneratorExp)
    return call.args[0] if is_plain else None


def _with_operand(call: ast.Call, operand: ast.expr, new: str, scope: Scope) -> str:
    text = scope.piece.text
    (start, end), (inner_start, inner_end) = scope.piece.span(call), scope.piece.span(operand)
    return f"{text[start:inner_start].decode()}({new}){text[inner_end:end].decode()}"
