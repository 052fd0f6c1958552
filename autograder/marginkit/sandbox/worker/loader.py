"""Turning a program's kept statements into live modules."""

import builtins
import importlib.abc
import importlib.machinery
import inspect
import linecache
import marshal
import sys
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

from marginkit.program.places import place
from marginkit.program.steps import Step
from marginkit.sandbox.plan import MAX_FAULTY_STEPS, Plan, records_in


class Unwritten(NotImplementedError):
    """A task's function was called, and no file has a body for it."""


class Loader(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Serves the student's modules to `import`. A statement that fails is noted, and passed over.

    `announce(step, is_import)` is told of each step that could hang or crash, before it runs.
    """

    def __init__(
        self,
        plan: Plan,
        stand_in: Callable[..., Any],
        announce: Callable[[str, bool], None] = lambda step, is_import: None,
    ) -> None:
        self.plan = plan
        self.notes: list[str] = []
        self.records: dict[str, Any] = {}
        self._stand_in = stand_in
        self._announce = announce
        self._modules: dict[str, ModuleType] = {}
        self._has_given_up = False  # on the scratch work, after the last load that is allowed
        self._imported: list[str] = []
        self._forwarders: list[Callable[..., Any]] = []
        # A helper named like a standard module hides it from the student's code alone.
        self._hiding = plan.import_names.keys() & sys.stdlib_module_names
        # Notebooks have `display` without importing it.
        self._builtins = {"display": print} | vars(builtins) | {"__import__": self._import}

    def load(self) -> None:
        sys.meta_path.insert(0, self)
        for name, content in self.plan.data_files.items():
            with suppress(OSError):
                Path(name).parent.mkdir(parents=True, exist_ok=True)
                Path(name).write_bytes(content)
        for library in self.plan.libraries:
            # Imported now, so that no call pays for it.
            if library not in sys.modules and f"import {library}" not in self.plan.skipped:
                self._announce(f"import {library}", True)
                with suppress(BaseException):
                    importlib.import_module(library)
        for path in self.plan.provided:
            self.records |= records_in(self._module(path))
        # Helpers too, even one that a function imports only when called: no step runs in a call.
        for path in [*filter(None, self.plan.homes.values()), *self.plan.modules]:
            self._module(path)

    def unload(self) -> None:
        sys.meta_path.remove(self)
        for name in self._imported:
            sys.modules.pop(name, None)

    def function(self, name: str) -> Callable[..., Any]:
        if name in self.plan.stand_ins:
            return self._forwarder(name, None)
        if not self.plan.homes[name]:
            raise Unwritten(f"{name} is not written yet")
        namespace = vars(self._module(self.plan.homes[name]))
        if name not in namespace:
            raise NameError(f"{name} could not be loaded. " + " ".join(self.notes[-3:]))
        found: Callable[..., Any] = namespace[name]
        return found

    def namespace(self, path: str) -> dict[str, Any]:
        return vars(self._module(path))

    def own_frames(self, error: BaseException) -> list[traceback.FrameSummary]:
        frames = traceback.extract_tb(error.__traceback__, limit=200)
        return [frame for frame in frames if frame.filename in self.plan.modules]

    def place(self, path: str, line: int | None) -> str:
        return place(path, self.plan.modules[path][1], line or 1)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if name not in self.plan.import_names or name in self._hiding:
            return None
        return importlib.machinery.ModuleSpec(name, self, is_package=True)

    def exec_module(self, module: ModuleType) -> None:
        # A file may answer to several names, and must run once: swap in its one module.
        self._imported.append(name := module.__name__)
        del sys.modules[name]
        sys.modules[name] = self._module(self.plan.import_names[name] or name)

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> Any:
        """The student's `import`. Their modules are found by name, so leading dots are ignored."""
        if level and not name:
            return SimpleNamespace(**{module: self._import(module) for module in fromlist})
        if name in self._hiding:
            return self._module(self.plan.import_names[name])
        return builtins.__import__(name, globals, locals, fromlist)

    def _module(self, path: str) -> ModuleType:
        if path not in self._modules:
            stem = Path(path).stem
            has_own_name = self.plan.import_names.get(stem) == path and stem not in self._hiding
            name = stem if has_own_name else f"submission_{len(self._modules)}"
            module = self._modules[path] = sys.modules[name] = ModuleType(name)
            self._imported.append(name)
            file = self.plan.modules[path][4] if path in self.plan.modules else Path(path).name
            vars(module).update(
                __file__=str(Path(file).absolute()),
                __path__=[],
                __student__=True,
                __builtins__=self._builtins,
                __getattr__=partial(self._missing_attribute, stem),
            )
            if path in self.plan.modules:
                self._run(path, vars(module))
        return self._modules[path]

    def _missing_attribute(self, module: str, name: str) -> Any:
        if name in self.plan.homes:  # `from stumps import f` finds f wherever the student put it
            return self._forwarder(name, None)
        if module in self._hiding and not name.startswith("__"):
            return getattr(importlib.import_module(module), name)
        raise AttributeError(f"module {module!r} has no attribute {name!r}")

    def _run(self, path: str, namespace: dict[str, Any]) -> None:
        text, _, listed, *_ = self.plan.modules[path]
        linecache.cache[path] = (len(text), None, [f"{x}\n" for x in text.split("\n")], path)
        unwritten = [name for name, home in self.plan.homes.items() if not home]
        namespace.update({name: self._forwarder(name, None) for name in unwritten})
        defined: dict[str, Any] = {}
        too_early = []
        for step in map(Step._make, listed):
            error = self._run_step(path, step, namespace)
            if isinstance(error, NameError):
                too_early.append((step, error))
            else:
                self._note(path, step, error)
            if "*" in step.binds:
                namespace.update(defined)  # a later star import must not hide the student's own
            elif not step.is_import:
                defined.update({name: namespace[name] for name in namespace.keys() & step.binds})
        # A notebook's cells may have been run in another order.
        for step, error in too_early:
            is_overtaken = any(name in namespace for name in step.binds)
            self._note(path, step, error if is_overtaken else self._run_step(path, step, namespace))

    def _run_step(self, path: str, step: Step, namespace: dict[str, Any]) -> BaseException | None:
        """Returns what the step raised."""
        where = self.place(path, step.line)
        is_skipped = where in self.plan.skipped
        self._has_given_up |= where in list(self.plan.skipped)[MAX_FAULTY_STEPS - 1 :]
        if step.is_optional and step.is_risky and self._has_given_up:
            return None
        if is_skipped:
            self.notes.append(f"{where} was skipped: it ran too long, or ended the process.")
        elif step.is_risky and path not in self.plan.provided:
            self._announce(where, False)
        try:
            if not is_skipped:
                exec(marshal.loads(step.code), namespace)
        except BaseException as error:
            return error
        finally:
            self._forward(path, step.binds, namespace)
        return None

    def _forward(self, path: str, names: list[str], namespace: dict[str, Any]) -> None:
        """Replace those of `names` that are stubs here, or that a stand-in answers for."""
        for name in {*self.plan.modules[path][3], *self.plan.stand_ins}.intersection(names):
            if not any(namespace.get(name) is known for known in self._forwarders):
                namespace[name] = self._forwarder(name, namespace.get(name))

    def _note(self, path: str, step: Step, error: BaseException | None) -> None:
        # Scratch work that uses a skipped experiment's results is bound to lack their names.
        if error is not None and not (step.is_optional and isinstance(error, NameError)):
            self.notes.append(f"{self.place(path, step.line)} could not be run: {describe(error)}")

    def _forwarder(self, name: str, original: Any) -> Callable[..., Any]:
        def forward(*args: Any, **kwargs: Any) -> Any:
            if kwargs:  # the student's parameter names may not be the reference's
                with suppress(TypeError, ValueError):
                    bound = inspect.signature(original).bind(*args, **kwargs)
                    args, kwargs = bound.args, bound.kwargs
            if name in self.plan.stand_ins:
                return self._stand_in(name, args, kwargs)
            return self.function(name)(*args, **kwargs)

        self._forwarders.append(forward)
        return forward


def describe(error: BaseException) -> str:
    kind = NotImplementedError if isinstance(error, Unwritten) else type(error)
    return f"{kind.__name__}: {error}"[:500].removesuffix(": ")
