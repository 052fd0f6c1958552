"""Whether one call to a program could leave something behind that a later call notices.

The answer is no only for code of the plainest kind: constants and functions, on known libraries.
"""

import ast
import re
from collections.abc import Collection

from marginkit.program.names import Import, binds
from marginkit.program.reader import Program

_PLAIN_LIBRARIES = {
    "__future__", "bisect", "collections", "copy", "dataclasses", "fractions", "functools", "heapq",
    "itertools", "math", "numpy", "operator", "statistics", "typing",
}  # fmt: skip
_DRAWS_AT_RANDOM = re.compile(r"random(?!\.Generator$)|\.(utils|datasets)\b")
_PLAIN_CALLS = {"float", "int", "finfo", "iinfo", "sqrt", "log", "exp", "itemgetter"}
_PLAIN_DECORATORS = {"dataclass", "property", "staticmethod"}
# Names by which code reaches files, a library's settings, or its own modules and functions.
_REACHES_STATE = re.compile(
    r"open|exec|eval|globals|vars|delattr|save\w*|tofile|dump|memmap|seed|rvs"
    r"|__(?!init__|getitem__|len__|name__)\w+__"
    r"|set(?!$|default$|diff1d$|xor1d$|_params$)(attr|err\w*|bufsize|_\w+)"
)
_CONSTANT_PARTS = (
    ast.Constant, ast.Name, ast.Attribute, ast.Subscript, ast.Tuple, ast.BinOp, ast.UnaryOp,
    ast.operator, ast.unaryop, ast.expr_context,
)  # fmt: skip


def may_keep_state(program: Program, libraries: Collection[str]) -> bool:
    """`libraries` are further modules whose packages are known to keep none."""
    if program.data_files:
        return True
    statements: dict[ast.stmt, list[ast.AST]] = {}  # each with all its nodes
    for path, module in program.modules.items():
        lines = {step.line for step in module.steps}
        kept = [s for s in program.sources.read[path].outline.statements if s.lineno in lines]
        statements |= {statement: list(ast.walk(statement)) for statement in kept}
    used = {node.id for nodes in statements.values() for node in nodes if type(node) is ast.Name}
    known = _PLAIN_LIBRARIES | {
        name.partition(".")[0] for name in (*libraries, *program.import_names)
    }
    for statement, nodes in statements.items():
        if isinstance(statement, ast.Import) and used.isdisjoint(binds(statement)):
            continue
        if _holds_state(statement) or _changes_state(nodes):
            return True
        for name in (name for node in nodes if isinstance(node, Import) for name in _paths(node)):
            if name.partition(".")[0] not in known or _DRAWS_AT_RANDOM.search(name):
                return True
    return False


def _paths(node: Import) -> list[str]:
    module = node.module if isinstance(node, ast.ImportFrom) else None
    return [f"{module}.{alias.name}" if module else alias.name for alias in node.names]


def _holds_state(node: ast.stmt) -> bool:
    """Whether running this statement makes an object that could be changed later."""
    match node:
        case ast.ImportFrom("numpy", [ast.alias("*")]):  # it brings `random` with it
            return True
        case ast.Import() | ast.ImportFrom() | ast.Pass() | ast.Expr(ast.Constant()):
            return False
        case ast.Assign(value=value) | ast.AnnAssign(value=value):
            return not _is_constant(value)
        case ast.FunctionDef(args=args):
            defaults = [*args.defaults, *args.kw_defaults]
            return _is_decorated(node) or not all(map(_is_constant, defaults))
        case ast.ClassDef(body=body):
            return _is_decorated(node) or any(map(_holds_state, body))
    return True


def _is_decorated(node: ast.FunctionDef | ast.ClassDef) -> bool:
    names = {ast.unparse(each).partition("(")[0].rpartition(".")[2] for each in node.decorator_list}
    return not names <= _PLAIN_DECORATORS


def _is_constant(value: ast.expr | None) -> bool:
    if isinstance(value, ast.Lambda):
        return all(map(_is_constant, [*value.args.defaults, *value.args.kw_defaults]))
    if isinstance(value, ast.Subscript):  # a type, such as Callable[[Array], Array]
        return all(isinstance(part, (*_CONSTANT_PARTS, ast.List)) for part in ast.walk(value))
    return value is None or all(map(_is_constant_part, ast.walk(value)))


def _is_constant_part(part: ast.AST) -> bool:
    match part:
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name), [ast.Name() | ast.Constant()]):
            return name in _PLAIN_CALLS
    return isinstance(part, _CONSTANT_PARTS)


def _changes_state(nodes: list[ast.AST]) -> bool:
    attributes = [node for node in nodes if type(node) is ast.Attribute]
    called = [node for node in nodes if type(node) is ast.Call]
    names = {node.attr for node in attributes}
    if "utils" in names:  # scikit-learn's can draw on the shared generator
        return True
    names |= {node.name for node in nodes if type(node) is ast.alias}
    names |= {call.func.id for call in called if isinstance(call.func, ast.Name)}
    if ast.Global in map(type, nodes) or any(map(_REACHES_STATE.fullmatch, names)):
        return True
    written = [node.value for node in attributes if not isinstance(node.ctx, ast.Load)]
    if any(ast.unparse(owner) != "self" for owner in written):
        return True
    return "random" in names and _shares_randomness(nodes)


def _shares_randomness(nodes: list[ast.AST]) -> bool:
    """Whether `random` is ever named but for its type, a fixed seed, or a generator's method."""
    uses = harmless = 0
    for node in nodes:
        match node:
            case ast.Attribute(ast.Attribute(attr="random"), "Generator"):
                harmless += 1
            case ast.Call(ast.Attribute(ast.Attribute(attr="random"), "default_rng"), [seed]):
                harmless += isinstance(seed, ast.Constant) and seed.value is not None
            case ast.Call(ast.Attribute(attr="random")):
                harmless += 1
            case ast.Attribute(attr="random") | ast.alias("random"):
                uses += 1
    return uses > harmless
