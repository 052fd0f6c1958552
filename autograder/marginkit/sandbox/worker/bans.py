"""Making what the manifest forbids refuse to run. Importing it stays harmless."""

import functools
import importlib.abc
import importlib.machinery
import inspect
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from types import ModuleType
from typing import Any

Refusal = Callable[[str, Any], Callable[..., Any]]  # from a full name and what it names


class Forbidden(BaseException):
    """Not an Exception, so that a library cannot catch it and carry on."""


class Bans(importlib.abc.MetaPathFinder):
    """A forbidden name is a module, or a function, class or method within one."""

    def __init__(self, forbidden: Sequence[str], allowed: Sequence[str]) -> None:
        self._forbidden, self._allowed = forbidden, allowed
        self._watched = set(forbidden)  # and each package that holds one
        for name in forbidden:
            while "." in name:
                name = name.rpartition(".")[0]
                self._watched.add(name)

    def install(self) -> None:
        sys.meta_path.insert(0, self)
        for name in sorted(self._watched & set(sys.modules)):
            self._apply_to(sys.modules[name])

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if name not in self._watched:
            return None
        spec = importlib.machinery.PathFinder.find_spec(name, path)
        if not spec or not spec.loader:
            return None
        execute = spec.loader.exec_module

        def execute_and_ban(module: ModuleType) -> None:
            execute(module)
            self._apply_to(module)

        vars(spec.loader)["exec_module"] = execute_and_ban
        return spec

    def _apply_to(self, module: ModuleType) -> None:
        for name in self._forbidden:
            if name == module.__name__:
                self._ban_module(module)
            elif name.startswith(f"{module.__name__}."):
                self._ban_member(module, name)

    def _ban_module(self, module: ModuleType) -> None:
        public = [name for name in vars(module) if not name.startswith("_")]
        for name in getattr(module, "__all__", public):
            full_name = f"{module.__name__}.{name}"
            home = getattr(vars(module).get(name), "__module__", None) or ""
            if full_name not in self._allowed and home.startswith(module.__name__):
                _replace(module, name, full_name, _refuse_everyone)

    def _ban_member(self, module: ModuleType, full_name: str) -> None:
        *classes, name = full_name.removeprefix(f"{module.__name__}.").split(".")
        owner: Any = module
        for part in classes:
            owner = vars(owner).get(part)
            if not inspect.isclass(owner):
                return  # a submodule's members are banned once that is imported
        if callable(inspect.getattr_static(owner, name, None)):
            _replace(owner, name, full_name, _refuse_students)


def _replace(owner: Any, name: str, full_name: str, refusal: Refusal) -> None:
    item = inspect.getattr_static(owner, name)
    with suppress(TypeError):  # a class written in C cannot be changed
        if inspect.isclass(item):
            type.__setattr__(item, "__init__", refusal(full_name, item.__init__))
            return
        replacement = refusal(full_name, item)
        setattr(owner, name, replacement)
        home = sys.modules.get(getattr(item, "__module__", None) or "")
        if home and vars(home).get(name) is item:
            vars(home)[name] = replacement


def _refuse_everyone(full_name: str, original: Any) -> Callable[..., Any]:
    def refuse(*args: Any, **kwargs: Any) -> Any:
        raise Forbidden(full_name)

    return refuse


def _refuse_students(full_name: str, original: Any) -> Callable[..., Any]:
    """The rest of its library is allowed, and may well be built on it."""

    @functools.wraps(original)
    def refuse(*args: Any, **kwargs: Any) -> Any:
        is_library = os.path.isabs(sys._getframe(1).f_code.co_filename)  # noqa: PTH117
        if not is_library:
            raise Forbidden(full_name)
        return original(*args, **kwargs)

    return refuse
