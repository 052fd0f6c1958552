"""Something left out: a sign, a factor, a term, an index, a keyword, a copy or a guard."""

import ast
from itertools import permutations

from marginkit.feedback.edits.edit import Options
from marginkit.feedback.edits.names import can_index
from marginkit.feedback.edits.scope import Scope, called_name, is_a, is_numeric

_REDUCTIONS = ("sum", "mean", "min", "max", "argmin", "argmax", "cumsum", "norm", "any", "all")
_CONVERSIONS = ("array", "asarray", "astype", "copy", "float")
_KEYWORDS = {
    **dict.fromkeys((*_REDUCTIONS, "count_nonzero", "delete", "concatenate", "stack", "append"),
                    ("axis=0", "axis=1")),
    **dict.fromkeys(("zeros", "ones", "empty", "full", "array", "zeros_like", "ones_like",
                     "empty_like", "full_like"), ("dtype=float", "dtype=int", "dtype=bool")),
    "choice": ("replace=False",), "cdist": ("metric='sqeuclidean'",), "sorted": ("reverse=True",),
    "searchsorted": ("side='right'",), "meshgrid": ("indexing='ij'",),
}  # fmt: skip


def factors(node: ast.expr, scope: Scope) -> Options:
    note, text = scope.note(node), scope.text(node)
    if isinstance(node, ast.Constant) or note is None:
        return
    # The same change can be made to a value wherever it is passed on. Its source is the place.
    extra = 0.2 if isinstance(node, ast.Name) else 0.0
    if called_name(node) in _CONVERSIONS:
        extra = 0.3
    if is_a(note, "number", "iu"):
        yield from ((1.9 + extra, f"{text} {step}") for step in ("+ 1", "- 1"))
        cost = 2.0 if called_name(node) == "len" else 2.4 + extra
        yield from ((cost, f"{text} {step}") for step in ("- 2", "// 2", "// 4", "* 2"))
    if is_numeric(note, "b"):
        yield 2.0 + extra, f"np.logical_not({text})"
        yield 2.0 + extra, f"np.where({text}, 1, -1)"
    elif is_numeric(note) and not _is_index(node, scope):
        is_exponent = called_name(scope.parent[node]) in ("exp", "expit")
        yield 0.9 if is_exponent else 1.9 + extra, f"-{text}"
        if note.dtype == "f":
            for template in ("2 * {}", "{} / 2", "{} ** 2", "1 - {}"):
                yield 2.1 + extra, template.format(text)
            for template in ("1 / {}", "np.sqrt({})", "abs({})", "np.exp({})"):
                yield 2.8 + extra, template.format(text)
    if is_a(note, "array", "iu") and _is_whole(node, scope):  # 0 and 1, for -1 and +1
        yield from ((2.3 + extra, form.format(text)) for form in ("2 * {} - 1", "1 - 2 * {}"))
    if is_a(note, "array", "if") and _is_whole(node, scope):
        extra = -0.05 if _is_returned(node, scope) else extra  # these are last steps
        yield 2.0 + extra, f"{text} / {text}.sum()"
        yield 2.1 + extra, f"{text} / len({text})"
        yield 2.1 + extra, f"np.where({text} >= 0, 1, -1)"


def terms(node: ast.expr, scope: Scope) -> Options:
    """Another value of the function's own, brought in. One that it never uses is a likely one."""
    note, text = scope.note(node), scope.text(node)
    if not is_numeric(note) or _is_index(node, scope):
        return
    assert note
    is_whole = _is_whole(node, scope)
    for value, kind in scope.values_at(node).items():
        cost = 2.6 if is_whole else 3.2
        cost -= 0.05 if _is_returned(node, scope) else 0
        is_fit = kind is None or is_a(kind, "number") or kind.shape[-1:] == note.shape[-1:]
        if (kind is None or is_numeric(kind)) and is_fit and (is_whole or scope.is_unused(value)):
            yield from ((cost, f"{text} {sign} {value}") for sign in "*+")
            yield from ((cost + 0.3, f"{text} {sign} {value}") for sign in "/-")
        is_count = is_a(note, "number", "iu") and is_whole  # it may be more than there are
        if is_count and kind and (kind.shape or is_a(kind, "number", "iu")):
            yield 2.2, f"min({text}, {f'len({value})' if kind.shape else value})"
        if kind and kind.shape and is_whole and not isinstance(node, ast.Compare):
            yield 2.5, f"{text} / len({value})"
            yield 2.9, f"{text} * len({value})"


def shapes(node: ast.expr, scope: Scope) -> Options:
    note, text = scope.note(node), scope.text(node)
    if note is None or not note.shape:
        return
    extra = 0.2 if isinstance(node, ast.Name) else 0.0
    if note.kind == "list":
        yield 2.0 + extra, f"np.array({text})"
    elif len(note.shape) == 1:
        yield 2.1 + extra, f"{text}[:, None]"
    else:
        yield 1.8 + extra, f"{text}.T"
        if 1 in note.shape:
            yield 1.8 + extra, f"{text}.ravel()"
        yield from ((2.2 + extra, f"{text}[{index}]") for index in (-1, 0))
    if _is_whole(node, scope):
        if isinstance(node, ast.Name | ast.Subscript | ast.Attribute):
            yield 1.9, f"{text}.copy()"
        yield 1.9 if _is_returned(node, scope) else 2.6 + extra, f"{text}[::-1]"
        if is_a(note, "array", "f") and len(note.shape) == 1:  # an end is left out
            yield 2.3 + extra, f"np.append({text}, np.inf)"
            yield 2.3 + extra, f"np.append(0, {text}[:-1])"
        yield 2.6 + extra, f"np.cumsum({text}, axis=0)"
        yield from ((2.6 + extra, f"np.sum({text}{axis})") for axis in ("", ", axis=-1"))
        if note.shape == [1] or called_name(node) in ("where", "nonzero"):
            yield 1.8 + extra, f"{text}[0]"
        if is_a(note, "array", "biu"):
            yield 2.4 + extra, f"{text}.astype(float)"
    for name, kind in scope.names_at(node).items():
        if name == text:
            continue
        if is_a(kind, "rng") and can_index(note):
            yield 1.9 + extra, f"{name}.permutation({text})"
        elif note.kind == "array" and can_index(kind) and isinstance(node, ast.Name | ast.Call):
            yield 2.2, f"{text}[{name}]"
        elif is_a(kind, "number", "iu") and isinstance(node, ast.Name):
            yield 2.7, f"{text}[{name}]"
            if len(note.shape) == 2:
                yield 2.7, f"{text}[:, {name}]"


def lookups(node: ast.expr, scope: Scope) -> Options:
    """A position, where the item at that position was meant."""
    if isinstance(node, ast.Tuple) and len(node.elts) == 2:
        lists = [name for name, kind in scope.names_at(node).items() if can_index(kind)]
        if all(is_a(scope.note(part), "number", "iu") for part in node.elts):
            first, second = map(scope.text, node.elts)
            for one, other in permutations(lists[:4], 2):
                yield 2.1, f"{one}[{first}], {other}[{second}]"
    if is_numeric(scope.note(node), "iu") and not isinstance(node, ast.Constant):
        for name, kind in scope.names_at(node).items():
            if kind and kind.shape and (_is_whole(node, scope) or _is_index(node, scope)):
                yield 2.5, f"{name}[{scope.text(node)}]"


def keywords(node: ast.expr, scope: Scope) -> Options:
    if not isinstance(node, ast.Call):
        return
    name, given = called_name(node), {keyword.arg for keyword in node.keywords}
    options = [(1.5, option) for option in _KEYWORDS.get(name, ())]
    if isinstance(node.func, ast.Name) and name in ("min", "max", "sorted"):
        options += [(1.6, f"key=lambda item: item[{index}]") for index in (0, -1)]
    if name in _REDUCTIONS and "axis" in given:
        options.append((1.8, "keepdims=True"))
    if name[:1].isupper() and not node.args:  # a setting that is never passed on
        options += [(1.6, f"{parameter}={parameter}") for parameter in scope.parameters]
    start = ", ".join(map(ast.unparse, [*node.args, *node.keywords]))
    for cost, option in options:
        if option.partition("=")[0] not in given:
            yield cost, f"{scope.text(node.func)}({start}{', ' if start else ''}{option})"


def guards(node: ast.expr, scope: Scope) -> Options:
    """Keeping a value away from 0, or from overflow."""
    note, text, parent = scope.note(node), scope.text(node), scope.parent.get(node)
    if isinstance(node, ast.Constant) or not is_numeric(note, "iuf"):
        return
    is_divisor = isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.Div)
    is_divisor = is_divisor and node is getattr(parent, "right", None)
    if is_a(note, "number", "iu") and (is_divisor or not isinstance(node, ast.Name)):
        is_quotient = isinstance(node, ast.BinOp) or called_name(node) in ("int", "round")
        yield 1.8 if is_divisor or is_quotient else 2.3, f"max({text}, 1)"
    elif is_divisor or (parent and called_name(parent) == "log"):
        yield 1.9, f"np.maximum({text}, 1e-12)"
    elif parent and called_name(parent) == "exp":
        yield 2.0, f"np.clip({text}, -700, 700)"


def _is_index(node: ast.expr, scope: Scope) -> bool:
    parent = scope.parent.get(node)
    if isinstance(parent, ast.Tuple):
        return _is_index(parent, scope)
    return isinstance(parent, ast.Subscript) and node is parent.slice


def _is_returned(node: ast.expr, scope: Scope) -> bool:
    return isinstance(scope.parent.get(node), ast.Return)


def _is_whole(node: ast.expr, scope: Scope) -> bool:
    """Whether it is all that is assigned, returned or passed, and not part of a formula."""
    wholes = (ast.stmt, ast.Call, ast.keyword, ast.Tuple, ast.List, ast.ListComp, ast.GeneratorExp)
    return isinstance(scope.parent.get(node), wholes)
