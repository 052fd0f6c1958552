"""Which of a module's statements give a name the value that its author meant."""

import ast
import builtins
from collections import defaultdict
from collections.abc import Collection
from enum import IntEnum
from functools import cached_property

from marginkit.program.names import Function, Import, Needs, binds, needs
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


class Extent(IntEnum):
    """How much of a file is run. A task that loses points on one is tried on the next."""

    NEEDED = 0  # the statements that give a value to the names that the tasks use
    SET_UP = 1  # also what could change those values, unless it calls a task or replaces them
    IMPORTED = 2  # all that `import` would run
    SCRIPT = 3  # also the set-up that `if __name__ == "__main__"` guards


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
        self._guarded = [guarded for _, guarded in listed]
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
        is_aside = guarded or (is_loop and self._runs_tasks(index))
        counters = set(binds(node.target)) if isinstance(node, ast.For) else set()
        is_afterthought = index > self._last_definition and not isinstance(node, Import)
        for name in bound - counters:
            # Below the last function, `max = scores.max()` is scratch work too.
            if is_afterthought and (hasattr(builtins, name) or self._is_imported(name)):
                continue
            table = self._fallbacks if is_aside else self._binders
            table[name].append(index)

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

    @property
    def names(self) -> set[str]:
        return {*self._binders, *self._fallbacks}

    def providers(self, name: str) -> list[int]:
        """The statements to run so that `name` has the value that its author meant."""
        if name not in self._providers:
            self._providers[name] = self._find_providers(name)
        return self._providers[name]

    def _find_providers(self, name: str) -> list[int]:
        binders = self._binders.get(name) or self._fallbacks.get(name, [])
        nodes = {index: self.statements[index] for index in binders}
        bodies = {i: body_of(node) for i, node in nodes.items() if isinstance(node, Definitions)}
        if not bodies:
            return binders
        first, best = min(bodies), max(bodies.values())
        return sorted(
            [index for index, body in bodies.items() if body == best]
            + [i for i, node in nodes.items() if i > first and _redefines(node, name, best)]
        )

    def within(self, extent: Extent, needed: set[str], own_modules: Collection[str]) -> list[int]:
        """The statements to run on top of the providers of the `needed` names."""
        indices = range(len(self.statements))
        allowed = [i for i in indices if extent is Extent.SCRIPT or not self._guarded[i]]
        chosen = self._set_up(allowed, needed, own_modules)
        if extent >= Extent.IMPORTED:
            chosen.update(index for index in indices if not self._guarded[index])
        return sorted(chosen)

    def _set_up(
        self, indices: list[int], needed: set[str], own_modules: Collection[str]
    ) -> set[int]:
        """The statements that touch the student's own objects, what those use, and cheap ones."""
        own = {name for name in needed if not self._is_imported(name)}
        harmless, touching = [], set()
        for index in indices:
            node = self.statements[index]
            if isinstance(node, Definitions) or imported_module(node) in own_modules:
                own.update(binds(node))
            if needed.intersection(binds(node)) or (is_scratch(node) and self._runs_tasks(index)):
                continue
            harmless.append(index)
            is_plain_definition = isinstance(node, Function) and not node.decorator_list
            if not is_plain_definition and not own.isdisjoint(self.needs(index).names):
                touching.add(index)
                own.update(binds(node))
        used: set[str] = set()
        for index in reversed(harmless):
            if index in touching or used.intersection(binds(self.statements[index])):
                touching.add(index)
                used |= self.needs(index).names
        return touching | {index for index in harmless if not is_scratch(self.statements[index])}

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


def is_scratch(node: ast.stmt) -> bool:
    """Whether it does work, as against defining or naming something."""
    if isinstance(node, Definitions | Import):
        return False
    return any(isinstance(inner, ast.Call | ast.While) for inner in ast.walk(node))


def imported_module(node: ast.stmt) -> str | None:
    """The first part of the name that an import asks for."""
    if not isinstance(node, Import):
        return None
    return (getattr(node, "module", None) or node.names[0].name).partition(".")[0]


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
        case ast.Assign(value=ast.Call(args=[ast.Name(wrapped), *_])) if wrapped == name:
            return True
    return current == Body.STUB and isinstance(node, ast.Assign) and not is_a_result(node, name)
