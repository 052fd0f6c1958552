"""Which of a module's statements give a name the value that its author meant."""

import ast
import builtins
from collections import defaultdict
from collections.abc import Collection
from enum import IntEnum
from functools import cached_property

from marginkit.program.names import Function, Import, Needs, alters, binds, needs
from marginkit.program.repair import SYNTAX_ERROR_MARK
from marginkit.program.toplevel import top_level

Definitions = Function | ast.ClassDef


class Body(IntEnum):
    """How much of an answer a definition is. The highest wins."""

    ABSENT = 0
    STUB = 1
    BROKEN = 2
    IMPORTED = 3
    REAL = 4


def body_of(statement: ast.stmt) -> Body:
    if isinstance(statement, Import):
        return Body.IMPORTED
    if not isinstance(statement, Function):
        return Body.REAL
    if statement.args.kwarg and statement.args.kwarg.arg == SYNTAX_ERROR_MARK:
        return Body.BROKEN
    return Body.STUB if all(map(_does_nothing, statement.body)) else Body.REAL


def _does_nothing(node: ast.stmt) -> bool:
    match node:
        case ast.Pass() | ast.Expr(ast.Constant()) | ast.Return(None | ast.Constant(None)):
            return True
        case ast.Raise(exc=value) | ast.Return(value=value):
            name = value.func if isinstance(value, ast.Call) else value
            return isinstance(name, ast.Name) and name.id.startswith("NotImplemented")
    return False


class Outline:
    """One module's statements, indexed by the names that they give a value to."""

    def __init__(self, tree: ast.Module, functions: Collection[str]) -> None:
        listed = list(top_level(tree))
        self.statements = [node for node, _ in listed]
        self.stars: list[int] = []
        self._functions = functions
        self._needs: dict[int, Needs] = {}
        self._providers: dict[str, list[int]] = {}
        self._binders: dict[str, list[int]] = defaultdict(list)
        self._fallbacks: dict[str, list[int]] = defaultdict(list)  # used if nothing else binds
        self._changers: dict[str, list[int]] = defaultdict(list)
        self._called: set[str] = set()
        self._last_definition = max(
            (i for i, node in enumerate(self.statements) if isinstance(node, Definitions)),
            default=len(listed),
        )
        for index, (node, guarded) in enumerate(listed):
            self._index(index, node, guarded)

    def _index(self, index: int, node: ast.stmt, guarded: bool) -> None:
        bound = set(binds(node))
        if "*" in bound:
            self.stars.append(index)
        is_loop = isinstance(node, ast.For | ast.While)
        is_scratch = guarded or (is_loop and self._runs_tasks(index))
        counters = set(binds(node.target)) if isinstance(node, ast.For) else set()
        is_afterthought = index > self._last_definition and not isinstance(node, Import)
        for name in bound:
            # Below the last function, `max = scores.max()` is scratch work too.
            if is_afterthought and (hasattr(builtins, name) or self._is_imported(name)):
                continue
            table = self._fallbacks if is_scratch or name in counters else self._binders
            table[name].append(index)
        if not is_scratch and not isinstance(node, Definitions | Import):
            for name in {*alters(node), *self._globals_set_by(index)}:
                self._changers[name].append(index)

    def _is_imported(self, name: str) -> bool:
        binders = self._binders.get(name)
        return binders is not None and isinstance(self.statements[binders[0]], Import)

    def _runs_tasks(self, index: int) -> bool:
        return not self.needs(index).names.isdisjoint(self._task_runners)

    @cached_property
    def _task_runners(self) -> set[str]:
        """The task functions, and the student's own functions that call them."""
        runners = set(self._functions)
        for index, node in enumerate(self.statements):
            if isinstance(node, Definitions) and not self.needs(index).names.isdisjoint(runners):
                runners.add(node.name)
        return runners

    def _globals_set_by(self, index: int) -> set[str]:
        """What a first call such as `set_up()` initialises."""
        match self.statements[index]:
            case ast.Expr(ast.Call(ast.Name(called))) if called in self._binders:
                if called not in self._called and not self._runs_tasks(index):
                    self._called.add(called)
                    return self.needs(self._binders[called][-1]).shared
        return set()

    @property
    def names(self) -> set[str]:
        return {*self._binders, *self._fallbacks, *self._changers}

    def providers(self, name: str) -> list[int]:
        """The statements to run so that `name` has the value that its author meant."""
        if name not in self._providers:
            self._providers[name] = self._find_providers(name)
        return self._providers[name]

    def _find_providers(self, name: str) -> list[int]:
        binders = self._binders.get(name) or self._fallbacks.get(name, [])
        nodes = {index: self.statements[index] for index in binders}
        bodies = {i: body_of(node) for i, node in nodes.items() if isinstance(node, Definitions)}
        changers = self._changers.get(name, [])
        if not bodies:
            is_import = bool(nodes) and all(isinstance(node, Import) for node in nodes.values())
            return binders if is_import else sorted({*binders, *changers})
        first, best = min(bodies), max(bodies.values())
        return sorted(
            [index for index, body in bodies.items() if body == best]
            + [i for i, node in nodes.items() if i > first and _redefines(node, name, best)]
            + [index for index in changers if isinstance(self.statements[index], ast.Assign)]
        )

    def needs(self, index: int) -> Needs:
        if index not in self._needs:
            self._needs[index] = needs(self.statements[index])
        return self._needs[index]

    def parameters(self, name: str) -> list[str]:
        nodes = [self.statements[index] for index in self.providers(name)]
        signatures = [node.args for node in nodes if isinstance(node, Function)]
        return [arg.arg for args in signatures[-1:] for arg in args.posonlyargs + args.args]

    def passed_over(self, name: str) -> list[int]:
        """The lines of stubs and broken copies that Python would let hide a real definition."""
        kept = self.providers(name)
        later = [self.statements[i] for i in self._binders.get(name, []) if kept and i > kept[-1]]
        return [node.lineno for node in later if isinstance(node, Function)]

    def definition(self, name: str) -> ast.stmt | None:
        """The statement that has the last word on `name`."""
        binders = {*self._binders.get(name, []), *self._fallbacks.get(name, [])}
        last = max(binders.intersection(self.providers(name)), default=None)
        return None if last is None else self.statements[last]


def is_a_result(node: ast.stmt, function: str) -> bool:
    """True of the scratch line `posterior = boosting.posterior(scores)`."""
    match node:
        case ast.Assign(value=ast.Call(func=ast.Name(called) | ast.Attribute(attr=called))):
            return called == function
    return isinstance(node, ast.For | ast.While)


def _redefines(node: ast.stmt, name: str, current: Body) -> bool:
    """True of `f = g` and `f = vectorize(f)`, but not of the scratch line `f = f(data)`."""
    match node:
        case ast.Assign(value=ast.Name() | ast.Attribute() | ast.Lambda()):
            return True
        case ast.Assign(value=ast.Call(args=[ast.Name(wrapped), *_])):
            return (wrapped == name or current == Body.STUB) and not is_a_result(node, name)
    return False
