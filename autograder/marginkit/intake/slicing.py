"""Choosing the statements that the tasks need, so that scratch work is never run."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Mapping

from marginkit.intake.modules import Modules
from marginkit.intake.statements import Body, Import, body_of


class Slice:
    """Follows names from the task functions through a submission's modules."""

    def __init__(
        self, modules: Modules, import_names: Mapping[str, str], homes: Mapping[str, str]
    ) -> None:
        self._homes = homes
        self._modules = modules
        self._import_names = import_names
        self.kept: dict[str, set[int]] = defaultdict(set)  # statement indices, by file
        self.libraries: set[str] = set()  # imported from outside the submission
        self.words: set[str] = set()
        self._whole: set[str] = set()  # files imported as modules, whose attributes may be read
        self.seen: set[tuple[str, str]] = set()
        self._queue: list[tuple[str, str]] = []

    def follow(self, wanted: Iterable[tuple[str, str]]) -> None:
        """Keep all that each (file, name) needs."""
        self._queue = list(wanted)
        while self._queue:
            while self._queue:
                self._need(*self._queue.pop())
            self._whole.update(filter(None, map(self._import_names.get, self.words)))
            attributes = {(path, word) for path in self._whole for word in self.words}
            self._queue = list(attributes - self.seen)

    def _need(self, path: str, name: str) -> None:
        if (path, name) in self.seen or not (outline := self._modules.outline(path)):
            return
        self.seen.add((path, name))
        kept = self.kept[path]
        providers = outline.providers(name)
        if self._homes.get(name, path) != path:  # a stub here forwards to the function's real home
            self._queue.append((self._homes[name], name))
        for index in providers or outline.stars:
            if index in kept and providers:
                continue
            kept.add(index)
            found = outline.needs(index)
            self._queue += [(path, needed) for needed in found.names]
            self.words |= found.words
            for node in found.imports:
                self._follow_import(node, name)
            if "globals" in found.names:
                self._whole.add(path)

    def _follow_import(self, node: Import, wanted: str) -> None:
        for alias in node.names:
            module = node.module if isinstance(node, ast.ImportFrom) else None
            full_name = f"{module}.{alias.name}" if module else alias.name
            if full_name.partition(".")[0] not in self._import_names:
                self.libraries.add(module or alias.name)
            elif path := self._import_names.get(full_name):
                self._whole.add(path)
            if module and (path := self._import_names.get(module)):
                self._queue.append((path, wanted if alias.name == "*" else alias.name))

    def skipped_lines(self, path: str) -> list[int]:
        """Where the file has scratch work that will not be run."""
        outline = self._modules.outline(path)
        return [
            node.lineno
            for index, node in enumerate(outline.statements if outline else [])
            if index not in self.kept[path] and _is_scratch(node)
        ]


def _is_scratch(node: ast.stmt) -> bool:
    if isinstance(node, ast.FunctionDef | ast.ClassDef) or body_of(node) == Body.IMPORTED:
        return False
    return any(isinstance(inner, ast.Call | ast.While) for inner in ast.walk(node))
