"""What each top-level statement of a module binds, and what it needs."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum

from marginkit.intake.repair import SYNTAX_ERROR_MARK

Function = ast.FunctionDef | ast.AsyncFunctionDef
Import = ast.Import | ast.ImportFrom


class Body(IntEnum):
    """How much of an answer a definition is. The highest wins."""

    ABSENT = 0
    STUB = 1
    BROKEN = 2
    IMPORTED = 3
    REAL = 4


def _top_level(tree: ast.Module) -> list[tuple[ast.stmt, bool]]:
    """The statements in order, one name to an import, each with whether `__main__` guards it."""
    statements: list[tuple[ast.stmt, bool]] = []
    for outer in tree.body:
        match outer:
            case ast.If(test=ast.Compare(left=ast.Name("__name__"), ops=[ast.Eq()])):
                body, guarded = outer.body, True
            case _:
                body, guarded = [outer], False
        for node in body:
            parts = _single_imports(node) if isinstance(node, Import) else [node]
            statements += [(part, guarded) for part in parts]
    return statements


def _single_imports(node: Import) -> list[ast.stmt]:
    """Relative imports become absolute, since a student's modules are found by name."""
    module = node.module if isinstance(node, ast.ImportFrom) else None
    return [
        ast.copy_location(ast.ImportFrom(module, [name], 0) if module else ast.Import([name]), node)
        for name in node.names
    ]


@dataclass
class Needs:
    names: set[str] = field(default_factory=set)  # read from the module's globals
    words: set[str] = field(default_factory=set)  # attributes and strings, which may name things
    imports: list[Import] = field(default_factory=list)


def _needs(statement: ast.stmt) -> Needs:
    found = Needs()
    shared: set[str] = set()
    stack: list[ast.AST] = [statement]
    while stack:
        node = stack.pop()
        if isinstance(node, ast.Name):
            if isinstance(node.ctx, ast.Load):
                found.names.add(node.id)
        elif isinstance(node, ast.Constant):
            if isinstance(node.value, str) and len(node.value) < 200:
                found.words.add(node.value)
        elif isinstance(node, Import):
            found.imports.append(node)
        elif not isinstance(node, ast.arg):  # annotations are never evaluated
            if isinstance(node, ast.Attribute):
                found.words.add(node.attr)
            elif isinstance(node, ast.Global):
                shared.update(node.names)
            stack.extend(ast.iter_child_nodes(node))
    found.names |= shared
    if isinstance(statement, Function):
        found.names -= _own_locals(statement) - shared
    return found


def _own_locals(function: Function) -> set[str]:
    """Names that cannot mean a global anywhere in the function."""
    parameters = {arg.arg for arg in ast.walk(function.args) if isinstance(arg, ast.arg)}
    assigned = {name for node in function.body for name in binds(node)}
    outside = [*function.decorator_list, function.args]
    seen_outside = {n.id for part in outside for n in ast.walk(part) if isinstance(n, ast.Name)}
    return (parameters | assigned) - seen_outside


def binds(statement: ast.AST) -> Iterator[str]:
    """The names that a statement sets in its own scope."""
    stack = [statement]
    while stack:
        node = stack.pop()
        if isinstance(node, Function | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.alias):
            yield node.asname or node.name.partition(".")[0]
        elif isinstance(node, ast.Name):
            if isinstance(node.ctx, ast.Store):
                yield node.id
        elif not isinstance(node, ast.expr) or isinstance(node, ast.Tuple | ast.List | ast.Starred):
            stack.extend(ast.iter_child_nodes(node))


def _alters(statement: ast.stmt) -> Iterator[str]:
    """The names whose objects a statement may change, as `TABLE[0] = 1` or `TABLE.sort()` do."""
    for node in ast.walk(statement):
        target: ast.expr
        match node:
            case ast.Expr(value=ast.Call(func=target)):
                pass
            case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
                target = node
            case _:
                continue
        while isinstance(target, ast.Attribute | ast.Subscript):
            target = target.value
            if isinstance(target, ast.Name):
                yield target.id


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

    def __init__(self, tree: ast.Module) -> None:
        listed = _top_level(tree)
        self.statements = [node for node, _ in listed]
        self.stars = [i for i, (node, _) in enumerate(listed) if "*" in binds(node)]
        self._needs: dict[int, Needs] = {}
        self._binders: dict[str, list[int]] = defaultdict(list)
        self._fallbacks: dict[str, list[int]] = defaultdict(list)
        self._changers: dict[str, list[int]] = defaultdict(list)
        for index, (node, guarded) in enumerate(listed):
            # A loop variable or a script's main block is scratch work, unless nothing else binds.
            is_scratch = guarded or isinstance(node, ast.For | ast.While | ast.With)
            for name in set(binds(node)):
                (self._fallbacks if is_scratch else self._binders)[name].append(index)
            if not guarded and not isinstance(node, Function | ast.ClassDef | Import):
                for name in {*_alters(node), *self._globals_set_by(node)}:
                    self._changers[name].append(index)

    def _globals_set_by(self, node: ast.stmt) -> Iterator[str]:
        match node:
            case ast.Expr(ast.Call(ast.Name(called))) if self._binders.get(called):
                for inner in ast.walk(self.statements[self._binders[called][-1]]):
                    if isinstance(inner, ast.Global):
                        yield from inner.names

    def providers(self, name: str) -> list[int]:
        """The statements to run so that `name` has the value that its author meant."""
        binders = self._binders.get(name) or self._fallbacks.get(name, [])
        nodes = {index: self.statements[index] for index in binders}
        defined = [i for i, node in nodes.items() if isinstance(node, Function | ast.ClassDef)]
        changers = self._changers.get(name, [])
        if not defined:
            is_import = bool(nodes) and all(isinstance(node, Import) for node in nodes.values())
            return binders if is_import else sorted({*binders, *changers})
        best = max(body_of(nodes[index]) for index in defined)
        return sorted(
            [index for index in defined if body_of(nodes[index]) == best]
            + [i for i, node in nodes.items() if i > defined[0] and _redefines(node, name)]
            + [index for index in changers if isinstance(self.statements[index], ast.Assign)]
        )

    def needs(self, index: int) -> Needs:
        if index not in self._needs:
            self._needs[index] = _needs(self.statements[index])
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
        binders = [i for i in self.providers(name) if name in binds(self.statements[i])]
        return self.statements[binders[-1]] if binders else None


def _redefines(node: ast.stmt, name: str) -> bool:
    """True of `f = g` and `f = vectorize(f)`, but not of the scratch line `f = f(data)`."""
    match node:
        case ast.Assign(value=ast.Name() | ast.Attribute() | ast.Lambda()):
            return True
        case ast.Assign(value=ast.Call(args=[ast.Name(wrapped), *_])):
            return wrapped == name
    return False
