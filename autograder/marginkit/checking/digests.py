"""A digest of each check, which changes whenever it might judge differently.

It is taken of the collected checks, and not of their files: the cases as they were built, the code
that judges them, and every function and constant of the checks package which that code reaches.
Whatever lies outside the package is only named, since a change to it regrades every task.
"""

import ast
import dis
import functools
import hashlib
import inspect
import pickle
import sys
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

from marginkit.checking.suite import Check, Suite

PACKAGE = "checks"
UNKNOWN = "?"
# With these, code can reach what it does not name.
_UNTRACEABLE = {
    "globals", "eval", "exec", "__import__", "import_module", "modules", "__globals__",
    "_getframe", "currentframe", "__subclasses__", "__file__",
}  # fmt: skip
_PLAIN = {str, bytes, int, float, bool, tuple, list, dict, type(None)}
_DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)


class _Untraceable(Exception):
    pass


def check_digests(suite: Suite) -> dict[str, list[str]]:
    """By task, in the order of its checks. UNKNOWN where there is no telling what one rests on."""
    modules = [sys.modules[name] for name in sorted(sys.modules) if _is_own(name)]
    effects = _Digester().digest([effect for m in modules for effect in _side_effects(m)])
    definitions: dict[int, tuple[object, str]] = {}

    def digest(check: Check) -> str:
        try:
            return _Digester(definitions).digest([effects, check])
        except Exception:  # whatever an author's own objects raise when they are pickled
            return UNKNOWN

    return {task: list(map(digest, checks)) for task, checks in suite.items()}


class _Digester(pickle.Pickler):
    """Pickles into a hash, with the package's definitions by their content and not their name."""

    def __init__(self, definitions: dict[int, tuple[object, str]] | None = None) -> None:
        """Many checks share a function. `definitions` keeps each with its digest, by its id."""
        self._hash = hashlib.sha256()
        super().__init__(SimpleNamespace(write=self._hash.update), protocol=5)
        self.fast = True  # equal values must pickle alike, whether or not they are one object
        self._definitions = definitions
        self._met: list[Any] = []
        self._numbers: dict[int, int] = {}

    def digest(self, value: object) -> str:
        self.dump(value)
        for definition in self._met:  # it grows as they are followed
            self.dump(_content(definition))
        return self._hash.hexdigest()[:16]

    def persistent_id(self, item: Any) -> object:
        if type(item) in _PLAIN:
            return None
        if type(item) in (set, frozenset):
            return [type(item).__name__, sorted(item, key=repr)]
        if isinstance(item, CodeType):
            return _code_digest(item)
        if isinstance(item, ModuleType) and not _is_own(item.__name__):
            return item.__name__
        if not _is_definition(item):
            return None
        if self._definitions is not None:
            if id(item) not in self._definitions:
                self._definitions[id(item)] = item, _Digester().digest(item)
            return self._definitions[id(item)][1]
        if id(item) not in self._numbers:
            self._numbers[id(item)] = len(self._met)
            self._met.append(item)
        return self._numbers[id(item)]


@functools.cache
def _code_digest(code: CodeType) -> str:
    """Without its file and its lines, which move with any edit."""
    names = code.co_names, code.co_varnames, code.co_freevars, code.co_cellvars
    counts = code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount
    steps = code.co_code, code.co_exceptiontable, code.co_consts, code.co_flags
    return _Digester().digest([names, counts, steps])


def _is_own(module: str) -> bool:
    return module.partition(".")[0] == PACKAGE


def _is_definition(item: object) -> bool:
    """A library's lambdas and wrappers count too: they have no name, and may hold our functions."""
    if isinstance(item, FunctionType) and "<" in item.__code__.co_qualname:
        return True
    if isinstance(item, ModuleType):
        return True
    is_defined = isinstance(item, FunctionType | type | functools._lru_cache_wrapper)
    return is_defined and _is_own(item.__module__ or "")


def _content(item: Any) -> object:
    if isinstance(item, ModuleType):
        return {name: value for name, value in vars(item).items() if not name.startswith("__")}
    if isinstance(item, type):
        source = inspect.getsource(item)
        members = {
            name: _unwrapped(value)
            for name, value in vars(item).items()
            if not name.startswith("__") or isinstance(value, FunctionType)
        }
        members.pop("_abc_impl", None)
        return [source, item.__bases__, members]
    if not isinstance(item, FunctionType):
        return item.__wrapped__
    is_own = _is_own(item.__globals__.get("__name__", ""))
    reached = list(_globals_reached(item)) if is_own else []
    cells = [cell.cell_contents for cell in item.__closure__ or ()]
    attributes = {name: value for name, value in vars(item).items() if name != "pytestmark"}
    return [item.__code__, item.__defaults__, item.__kwdefaults__, cells, attributes, reached]


def _unwrapped(member: object) -> object:
    if isinstance(member, property):
        return member.fget, member.fset
    return member.__func__ if isinstance(member, staticmethod | classmethod) else member


def _globals_reached(function: FunctionType) -> Iterator[tuple[str, object]]:
    """Of one of the package's modules, only the attribute that is asked for."""
    for name, attribute in _globals_named(function.__code__):
        if name in function.__globals__:
            value = function.__globals__[name]
            if attribute and isinstance(value, ModuleType) and _is_own(value.__name__):
                value = getattr(value, attribute)
            yield name, value


@functools.cache
def _globals_named(code: CodeType) -> list[tuple[str, str]]:
    """Each global that the code loads, with the attribute that it then takes of it, if any."""
    if _UNTRACEABLE.intersection(code.co_names):
        raise _Untraceable
    named = []
    for step, following in pairwise(dis.get_instructions(code)):
        if step.opname in ("IMPORT_NAME", "STORE_GLOBAL", "DELETE_GLOBAL"):
            raise _Untraceable
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            takes_attribute = following.opname in ("LOAD_ATTR", "LOAD_METHOD")
            named.append((step.argval, following.argval if takes_attribute else ""))
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            named += _globals_named(constant)
    return list(dict.fromkeys(named))


def _side_effects(module: ModuleType) -> Iterator[str]:
    """The top-level statements that do more than define a name, and so may bear on any task."""
    if file := getattr(module, "__file__", None):
        for node in ast.parse(Path(file).read_bytes()).body:
            if not _only_defines(node):
                yield ast.dump(node)


def _only_defines(node: ast.stmt) -> bool:
    match node:
        case ast.Expr(ast.Constant()) | ast.AnnAssign(ast.Name()):
            return True
        case ast.Assign(targets):
            parts = [part for target in targets for part in ast.walk(target)]
            return not any(isinstance(part, ast.Attribute | ast.Subscript) for part in parts)
    return isinstance(node, _DEFINITIONS)
