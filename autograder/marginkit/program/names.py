"""The names that one top-level statement sets and needs."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field

Function = ast.FunctionDef | ast.AsyncFunctionDef
Import = ast.Import | ast.ImportFrom
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


@dataclass
class Needs:
    names: set[str] = field(default_factory=set)  # read from the module's globals
    shared: set[str] = field(default_factory=set)  # declared global
    words: set[str] = field(default_factory=set)  # attributes and strings, which may name things
    imports: list[Import] = field(default_factory=list)


@dataclass
class _Scope:
    outer_reads: set[str]
    nodes: list[ast.AST]
    reads: set[str] = field(default_factory=set)
    own: set[str] = field(default_factory=set)


def needs(statement: ast.AST, with_annotations: bool = False) -> Needs:
    """A local X is not the global X, which scratch work may take minutes to make.

    A worker never evaluates a function's annotations, but plain Python does.
    """
    found = Needs()
    scopes = [_Scope(found.names, [statement])]
    if with_annotations:
        for node in ast.walk(statement):
            if isinstance(node, ast.arg) and node.annotation:
                scopes[0].nodes.append(node.annotation)
            elif isinstance(node, Function) and node.returns:
                scopes[0].nodes.append(node.returns)
    for scope in scopes:  # it grows as inner scopes are met
        while scope.nodes:
            if inner := _visit(scope.nodes.pop(), scope, found):
                scopes.append(inner)
    scopes[0].own.clear()
    for scope in reversed(scopes):
        scope.outer_reads |= scope.reads - scope.own
    found.names |= found.shared
    return found


def _visit(node: ast.AST, scope: _Scope, found: Needs) -> _Scope | None:
    """Record a node and queue its children. Returns the scope that it opens, if any."""
    if type(node) is ast.Name:
        (scope.own if type(node.ctx) is ast.Store else scope.reads).add(node.id)
    elif type(node) is ast.Constant:
        if isinstance(node.value, str) and len(node.value) < 200:
            found.words.add(node.value)
    elif type(node) is ast.Attribute:
        found.words.add(node.attr)
        scope.nodes.append(node.value)
    elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)):
        given = node.args
        scope.nodes += [*given.defaults, *filter(None, given.kw_defaults)]
        listed = [*given.posonlyargs, *given.args, *given.kwonlyargs, given.vararg, given.kwarg]
        parameters = {parameter.arg for parameter in listed if parameter}
        if isinstance(node, ast.Lambda):
            return _Scope(scope.reads, [node.body], own=parameters)
        scope.own.add(node.name)
        scope.nodes += node.decorator_list
        return _Scope(scope.reads, [*node.body], own=parameters)
    elif isinstance(node, _COMPREHENSIONS):
        scope.nodes.append(first := node.generators[0].iter)
        parts = [part for each in node.generators for part in (each.target, each.iter, *each.ifs)]
        results = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        return _Scope(scope.reads, [part for part in parts + results if part is not first])
    elif isinstance(node, (ast.Import, ast.ImportFrom)):
        found.imports.append(node)
        scope.own.update(binds(node))
    elif type(node) is ast.Global:
        found.shared.update(node.names)
    else:
        scope.nodes.extend(ast.iter_child_nodes(node))
    return None


def binds(statement: ast.AST) -> Iterator[str]:
    """The names that a statement sets in its own scope."""
    stack = [statement]
    while stack:
        node = stack.pop()
        if isinstance(node, ast.Name):
            if isinstance(node.ctx, ast.Store):
                yield node.id
        elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            yield node.name
        elif isinstance(node, ast.alias):
            yield node.asname or node.name.partition(".")[0]
        elif not isinstance(node, ast.expr) or isinstance(node, (ast.Tuple, ast.List, ast.Starred)):
            stack.extend(ast.iter_child_nodes(node))
