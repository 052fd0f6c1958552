"""Adjusting the libraries in a worker: ban some, and keep untidy code that uses others working."""

import concurrent.futures
import importlib
import importlib.abc
import importlib.machinery
import multiprocessing.context
import multiprocessing.pool
import shutil
import sys
import threading
import warnings
from collections.abc import Callable
from contextlib import suppress
from types import ModuleType
from typing import Any

import numpy as np

from marginkit.sandbox.policy import Policy
from marginkit.sandbox.worker import shortcuts
from marginkit.sandbox.worker.bans import Bans

REMOVED_FROM_NUMPY = {
    "int": int, "float": float, "object": object, "str": str, "float_": np.float64,
    "Inf": np.inf, "Infinity": np.inf, "infty": np.inf, "PINF": np.inf, "NINF": -np.inf,
    "NaN": np.nan, "NAN": np.nan, "mat": np.asmatrix, "product": np.prod, "round_": np.round,
    "alltrue": np.all, "sometrue": np.any, "in1d": np.isin, "row_stack": np.vstack,
    "asfarray": lambda values: np.asarray(values, dtype=float),
}  # fmt: skip


def prepare(policy: Policy, notes: list[str]) -> None:
    """Import and adjust the libraries. `notes` collects what is later repaired for the student."""
    warnings.simplefilter("ignore")
    for name in policy.preload:
        with suppress(ImportError):  # whoever needs it will be told
            importlib.import_module(name)
    shortcuts.install()
    with suppress(ImportError):  # the proof of the set-up names the library
        exec(policy.warm_up, {})
    np.ones((64, 64)) @ np.ones((64, 64))  # BLAS takes its buffers now, outside the memory limit
    Bans(policy.forbidden, policy.allowed).install()
    _restore_numpy_names(notes)
    _use_threads_for_pools()
    _hide_progress_bars()
    # A confined worker may not set permissions or times, which shutil's copies do in passing.
    vars(shutil).update(dict.fromkeys(["copymode", "copystat"], lambda *args, **kwargs: None))
    sys.setrecursionlimit(5000)
    _ignore_breakpoints(notes)


def _ignore_breakpoints(notes: list[str]) -> None:
    def ignore(*args: Any, **kwargs: Any) -> None:
        note = "A breakpoint() was ignored. To stop there, run `python -m marginkit check --debug`."
        if note not in notes:
            notes.append(note)

    sys.breakpointhook = ignore
    vars(importlib.import_module("pdb"))["set_trace"] = ignore


def _restore_numpy_names(notes: list[str]) -> None:
    refuse = np.__dict__["__getattr__"]

    def lookup(name: str) -> Any:
        if name not in REMOVED_FROM_NUMPY or "__student__" not in sys._getframe(1).f_globals:
            return refuse(name)
        note = f"NumPy no longer has np.{name}. It was put back for grading; please replace it."
        if note not in notes:
            notes.append(note)
        return REMOVED_FROM_NUMPY[name]

    np.__dict__["__getattr__"] = lookup


def _use_threads_for_pools() -> None:
    """A worker cannot start processes, but a grid search that asks for a pool is still right."""

    def pool(
        processes: Any = None, initializer: Any = None, initargs: Any = (), *_: Any, **__: Any
    ) -> Any:
        return multiprocessing.pool.ThreadPool(1, initializer, initargs)

    def executor(
        max_workers: Any = None, mp_context: Any = None, initializer: Any = None, initargs: Any = ()
    ) -> Any:
        return concurrent.futures.ThreadPoolExecutor(1, "", initializer, initargs)

    replacements: list[tuple[Any, str, Any]] = [
        (multiprocessing, "Pool", pool),
        (multiprocessing.context.BaseContext, "Pool", staticmethod(pool)),
        (multiprocessing.context.BaseContext, "Lock", staticmethod(threading.Lock)),
        (concurrent.futures, "ProcessPoolExecutor", executor),
    ]
    for owner, name, replacement in replacements:
        setattr(owner, name, replacement)


class _ProgressBar:
    """Passes its items on, and takes any other request in silence."""

    def __init__(self, iterable: Any = (), *args: Any, **kwargs: Any) -> None:
        self.iterable = iterable

    def __iter__(self) -> Any:
        return iter(self.iterable)

    def __enter__(self) -> "_ProgressBar":
        return self

    def __exit__(self, *args: Any) -> None:
        return None

    def __getattr__(self, name: str) -> Callable[..., None]:
        return lambda *args, **kwargs: None

    @staticmethod
    def write(text: str = "", *args: Any, **kwargs: Any) -> None:
        print(text)


def _hide_progress_bars() -> None:
    """Students wrap their loops in tqdm, and no grade may depend on whether the grader has it."""
    module = ModuleType("tqdm")
    module.__spec__ = importlib.machinery.ModuleSpec("tqdm", None)
    variants = ("auto", "autonotebook", "notebook", "std")
    vars(module).update(
        dict.fromkeys(variants, module),
        tqdm=_ProgressBar,
        tqdm_notebook=_ProgressBar,
        trange=lambda *args, **kwargs: _ProgressBar(range(*args)),
    )
    sys.modules.update(dict.fromkeys(["tqdm", *(f"tqdm.{name}" for name in variants)], module))
