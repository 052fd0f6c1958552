"""Code as a list of operations, with names, comments and layout set aside.

An operation is a call, a piece of arithmetic, an index, a branch or the like. Its hash covers what
it does, its operands, and their operands. A variable stands for the operation that last gave it a
value. So it changes nothing to rename variables, reorder independent lines or name a subexpression.
"""

import ast
import zlib
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

MAX_DEPTH = 100  # code that is nested more deeply is passed over

# Hashes of an expression: of its top alone, of its top two levels, and of all of it as it is
# written, with every variable alike. A plain tuple, since a class makes millions of them.
Value = tuple[int, int, int]

_COMMUTATIVE = (ast.Add, ast.Mult, ast.BitAnd, ast.BitOr, ast.BitXor, ast.Eq, ast.NotEq)
_MIRRORED: dict[type, type] = {ast.Gt: ast.Lt, ast.GtE: ast.LtE}


class Operation(NamedTuple):
    hash: int
    line: int


@lru_cache(maxsize=10_000)
def hash_of(text: str) -> int:
    """Python's own hash of a string differs between processes. That of a tuple of ints does not."""
    return zlib.crc32(text.encode(errors="replace"))


def leaf(text: str) -> Value:
    label = hash_of(text)
    return label, label, label


VARIABLE, HELPER, MODULE, NOTHING = map(leaf, ["a variable", "a helper", "a module", "nothing"])


def imported_names(node: ast.Import | ast.ImportFrom) -> dict[str, Value]:
    """What an import gives is known by its own name, whatever the student calls it."""
    if isinstance(node, ast.Import):
        return {alias.asname or alias.name.partition(".")[0]: MODULE for alias in node.names}
    return {alias.asname or alias.name: leaf(alias.name) for alias in node.names}


class OperationReader:
    """Reads one definition. `known` are the values of its module's names."""

    def __init__(
        self, known: Mapping[str, Value], helpers: Collection[str], handed_out: Collection[int]
    ) -> None:
        self.operations: list[Operation] = []
        self.shapes: set[int] = set()  # of its statements
        self.mentions: set[str] = set()  # the helpers that it uses
        self._values = dict(known)
        self._locals: set[str] = set()
        self._helpers = helpers
        self._handed_out = handed_out  # the shapes of statements that count for nothing
        self._depth = 0

    def statement(self, node: ast.stmt, inside: Value = NOTHING) -> None:
        """`inside` is the head of the loop or the branch that holds it."""
        if self._depth > MAX_DEPTH:
            return
        start = len(self.operations)
        head = self._head(node, inside)
        shape = hash((hash_of(type(node).__name__.removeprefix("Aug")), head[2]))
        self.shapes.add(shape)
        if shape in self._handed_out:
            del self.operations[start:]
        if not hasattr(node, "body") and not isinstance(node, ast.Match):
            return
        self._depth += 1
        for block in (node, *getattr(node, "handlers", ()), *getattr(node, "cases", ())):
            for field in ("body", "orelse", "finalbody"):
                for inner in getattr(block, field, ()):
                    self.statement(inner, head)
        self._depth -= 1

    def _head(self, node: ast.stmt, inside: Value) -> Value:
        """A statement, without the blocks that it holds."""
        match node:
            case ast.Assign(targets, value):
                return self._assign(targets, value)
            case ast.Expr(ast.Constant()):
                return NOTHING
            case ast.Expr(value) | ast.Return(ast.expr() as value):
                return self.expression(value)
            case ast.AnnAssign(target, _, value):
                return self._assign([target], value) if value else NOTHING
            case ast.AugAssign(target, operator, value):
                spelt_out = ast.copy_location(ast.BinOp(target, operator, value), node)
                return self._assign([target], spelt_out)
            case ast.For(target, items):
                return self._each(target, items)
            case ast.If(test) | ast.While(test) | ast.Assert(test):
                return self._record(type(node).__name__, [self.expression(test)], node)
            case ast.FunctionDef(name, parameters) | ast.AsyncFunctionDef(name, parameters):
                self._values[name] = HELPER
                self._bind_parameters(parameters)
                return NOTHING
            case ast.Import() | ast.ImportFrom():
                self._values |= imported_names(node)
                return NOTHING
            case ast.With(items):
                opened = [self.expression(item.context_expr) for item in items]
                return self._record("With", opened, node)
            case ast.ClassDef() | ast.Pass() | ast.Global() | ast.Nonlocal():
                return NOTHING
            case ast.Raise(ast.expr() as error):
                return self.expression(error)
        return self._record(type(node).__name__, [inside], node)

    def _assign(self, targets: list[ast.expr], node: ast.expr) -> Value:
        match targets, node:
            case [ast.Tuple(names)], ast.Tuple(items) if len(names) == len(items):
                values = [self.expression(item) for item in items]
                for name, value in zip(names, values, strict=True):
                    self._bind(name, value)
                return _combined("Tuple", values)
        value = self.expression(node)
        for target in targets:
            self._bind(target, value)
        return value

    def _bind(self, target: ast.expr, value: Value) -> None:
        if isinstance(target, ast.Name):
            self._locals.add(target.id)
            self._values[target.id] = value[0], value[1], VARIABLE[2]
        elif isinstance(target, ast.Tuple | ast.List):
            for position, item in enumerate(target.elts):
                self._bind(item, _combined(f"item {position}", [value]))
        else:
            self._record("Store", [self.expression(target), value], target)

    def _bind_parameters(self, parameters: ast.arguments) -> None:
        for parameter in (*parameters.posonlyargs, *parameters.args, *parameters.kwonlyargs):
            self._locals.add(parameter.arg)
            self._values[parameter.arg] = VARIABLE

    def _each(self, target: ast.expr, items: ast.expr) -> Value:
        item = self._record("For", [self.expression(items)], items)
        self._bind(target, item)
        return item

    def expression(self, node: ast.expr | None) -> Value:
        if type(node) is ast.Name:
            return self._name(node.id, VARIABLE)
        if type(node) is ast.Constant:
            return _constant(node.value)
        if node is None or self._depth > MAX_DEPTH:
            return NOTHING
        self._depth += 1
        value = self._compound(node)
        self._depth -= 1
        return value

    def _name(self, name: str, otherwise: Value) -> Value:
        if name in self._helpers and name not in self._locals:
            self.mentions.add(name)
            return HELPER
        return self._values.get(name, otherwise)

    def _compound(self, node: ast.expr) -> Value:
        read = self.expression
        match node:
            case ast.Call():
                return self._call(node)
            case ast.Subscript(value, ast.Tuple(indices)):
                return self._record("Index", [read(value), *map(read, indices)], node)
            case ast.Subscript(value, index):
                return self._record("Index", [read(value), read(index)], node)
            case ast.BinOp(left, operator, right) | ast.Compare(left, [operator], [right]):
                return self._binary(type(operator), read(left), read(right), node)
            case ast.Attribute(value, name):
                owner = read(value)
                if owner[0] == MODULE[0]:
                    return self._of_module(name)
                return _combined(f".{name}", [owner])
            case ast.UnaryOp(operator, ast.Constant(value)):
                return _combined(type(operator).__name__, [_constant(value)], is_leaf=True)
            case ast.UnaryOp(operator, operand):
                return _combined(type(operator).__name__, [read(operand)])
            case ast.Slice(lower, upper, step):
                return _combined("Slice", [read(lower), read(upper), read(step)])
            case ast.BoolOp(operator, values):
                return self._record(type(operator).__name__, sorted(map(read, values)), node)
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
                return self._comprehension(node)
            case ast.Lambda(parameters, body):
                self._bind_parameters(parameters)
                return self._record("Lambda", [read(body)], node)
            case ast.NamedExpr(target, value):
                return self._assign([target], value)
        operands = [read(part) for part in ast.iter_child_nodes(node) if isinstance(part, ast.expr)]
        return self._record(type(node).__name__, operands, node)

    def _of_module(self, name: str) -> Value:
        if name in self._helpers:
            self.mentions.add(name)
            return HELPER
        return leaf(name)

    def _call(self, node: ast.Call) -> Value:
        operands = []
        match node.func:
            case ast.Name(name):
                called = self._name(name, leaf(name))[0]
            case ast.Attribute(value, name):
                owner = self.expression(value)
                if owner[0] == MODULE[0]:
                    called = self._of_module(name)[0]
                else:
                    called, operands = hash_of(f".{name}"), [owner]
            case other:
                called, operands = NOTHING[0], [self.expression(other)]
        operands += map(self.expression, node.args)
        if called == HELPER[0]:  # the names of its parameters are the student's own
            operands += [self.expression(keyword.value) for keyword in node.keywords]
        else:
            for keyword in sorted(node.keywords, key=lambda keyword: keyword.arg or ""):
                operands += [leaf(f"{keyword.arg}="), self.expression(keyword.value)]
        return self._record(f"Call {called}", operands, node)

    def _binary(self, operator: type, left: Value, right: Value, node: ast.expr) -> Value:
        if operator in _MIRRORED:
            operator, left, right = _MIRRORED[operator], right, left
        is_unordered = operator in _COMMUTATIVE
        return self._record(operator.__name__, [left, right], node, is_unordered)

    def _comprehension(
        self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp
    ) -> Value:
        operands = []
        for loop in node.generators:
            operands.append(self._each(loop.target, loop.iter))
            operands += map(self.expression, loop.ifs)
        results = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        return self._record("Comprehension", [*operands, *map(self.expression, results)], node)

    def _record(
        self,
        kind: str,
        operands: Sequence[Value],
        node: ast.expr | ast.stmt,
        is_unordered: bool = False,
    ) -> Value:
        label = hash_of(kind)
        tops, upper_levels, shapes = _by_level(operands, is_unordered)
        self.operations.append(Operation(hash((label, upper_levels)), node.lineno))
        return label, hash((label, tops)), hash((label, shapes))


def _by_level(operands: Sequence[Value], is_unordered: bool = False) -> list[tuple[int, ...]]:
    levels = list(zip(*operands, strict=True)) or [(), (), ()]
    return [tuple(sorted(level)) for level in levels] if is_unordered else levels


def _combined(kind: str, operands: Sequence[Value], is_leaf: bool = False) -> Value:
    """A value that is too slight to count as an operation of its own."""
    label = hash_of(kind)
    tops, _, shapes = _by_level(operands)
    upper_levels = hash((label, tops))
    return upper_levels if is_leaf else label, upper_levels, hash((label, shapes))


def _constant(value: object) -> Value:
    if isinstance(value, int) and not isinstance(value, bool):
        return leaf(f"{value:x}")  # repr refuses a very long integer
    return leaf(repr(value)[:100])
