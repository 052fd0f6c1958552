"""Importing an assignment's modules into this process, from its own files and from no others."""

import importlib.abc
import importlib.machinery
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import ModuleType


class _OwnModules(importlib.abc.MetaPathFinder):
    """Comes before the import path, which may hold a student's `records.py` or a library's."""

    def __init__(self) -> None:
        self.folders: dict[str, Path] = {}

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if name not in self.folders:
            return None
        spec = importlib.machinery.PathFinder.find_spec(name, [str(self.folders[name])])
        if spec is None:
            raise ModuleNotFoundError(f"{self.folders[name]} has no module {name}", name=name)
        return spec


_finder = _OwnModules()


def reserve(folders: Mapping[str, Path]) -> None:
    """From now on, each of these top-level names is found in its folder alone."""
    if _finder not in sys.meta_path:
        sys.meta_path.insert(0, _finder)
    for name, folder in folders.items():
        if _finder.folders.get(name) != folder:
            _finder.folders[name] = folder
            _forget_others(name, folder)


def _forget_others(name: str, folder: Path) -> None:
    """Drop a namesake that was imported earlier."""
    module = sys.modules.get(name)
    if module is None:
        return
    location = getattr(module, "__file__", None) or next(iter(getattr(module, "__path__", [])), "")
    if not Path(location).resolve().is_relative_to(folder.resolve()):
        for loaded in [key for key in sys.modules if key.partition(".")[0] == name]:
            del sys.modules[loaded]
