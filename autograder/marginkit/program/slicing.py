"""Choosing the statements that the tasks need, so that right code never waits for scratch work."""

import ast
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from marginkit.program.modules import Modules
from marginkit.program.names import Import, binds
from marginkit.program.statements import Extent, imported_module, is_scratch


class _Matches:
    """Pairs the names that are asked for with the files that offer them, whichever comes first."""

    def __init__(self) -> None:
        self.asked: set[str] = set()
        self.files: set[str] = set()
        self._offers: dict[str, list[str]] = defaultdict(list)

    def ask(self, names: set[str]) -> list[tuple[str, str]]:
        self.asked |= names
        return [(path, name) for name in names for path in self._offers.pop(name, [])]

    def offer(self, path: str, names: set[str]) -> list[tuple[str, str]]:
        self.files.add(path)
        for name in names - self.asked:
            self._offers[name].append(path)
        return [(path, name) for name in names & self.asked]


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
        self.seen: set[tuple[str, str]] = set()
        self._attributes = _Matches()  # of files that are imported as modules
        self._starred = _Matches()  # names that their own file lacks, and files under `import *`
        self._offered: list[tuple[str, _Matches]] = []
        self._queue: list[tuple[str, str]] = []

    @property
    def words(self) -> set[str]:
        """The attributes and strings in the kept statements."""
        return self._attributes.asked

    def follow(self, wanted: Iterable[tuple[str, str]]) -> None:
        """Keep all that each (file, name) needs."""
        self._queue = list(wanted)
        while self._queue or self._offered:
            if self._offered:
                self._offer(*self._offered.pop())
            else:
                self._need(*self._queue.pop())

    def widen(self, extent: Extent) -> dict[str, set[int]]:
        """The further statements that `extent` runs, in these files and in those they import."""
        added: dict[str, set[int]] = {}
        while waiting := sorted(self.kept.keys() - added.keys()):
            needed = defaultdict(set)
            for path, name in self.seen:
                needed[path].add(name)
            for path in waiting:
                file = self._modules.read[path]
                mentions = Counter(re.findall(r"\w+", file.source.text))
                added[path] = set()
                for index in file.outline.within(extent, needed[path], self._import_names):
                    node = file.outline.statements[index]
                    if index not in self.kept[path] and not self._is_idle(node, mentions):
                        added[path].add(index)
                        self._follow_modules(path, index)
                        self.words.update(file.outline.needs(index).words)
                if extent >= Extent.IMPORTED and mentions["import_module"] + mentions["__import__"]:
                    for name in self._import_names:  # the module's name may be computed
                        self._offer_module(name, self._attributes)
                package = path.rpartition("/")[0] + "/__init__.py"
                if package in self._modules.files:
                    self._queue.append((package, "*"))
            self.follow(self._queue)
        return {path: indices - self.kept[path] for path, indices in added.items()}

    def _is_idle(self, node: ast.stmt, mentions: Counter[str]) -> bool:
        """True of a bare string, and of a library that is imported and never mentioned again."""
        if not isinstance(node, Import):
            return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        is_library = imported_module(node) not in self._import_names
        return is_library and all(mentions[name] == 1 for name in binds(node))

    def _need(self, path: str, name: str) -> None:
        if (path, name) in self.seen or not (outline := self._modules.outline(path)):
            return
        self.seen.add((path, name))
        if self._homes.get(name, path) != path:  # a stub here forwards to the function's real home
            self._queue.append((self._homes[name], name))
        self.kept.setdefault(path, set())
        for index in outline.providers(name):
            self._keep(path, index)
        if outline.stars and not outline.providers(name):
            self._queue += [(path, "*"), *self._starred.ask({name})]

    def _keep(self, path: str, index: int) -> None:
        if index in self.kept[path]:
            return
        self.kept[path].add(index)
        found = self._modules.read[path].outline.needs(index)
        self._queue += [(path, name) for name in found.names]
        self._queue += self._attributes.ask(found.words)
        self._follow_modules(path, index)

    def _follow_modules(self, path: str, index: int) -> None:
        found = self._modules.read[path].outline.needs(index)
        for word in found.words:  # as in import_module("helpers"), or package.helpers
            self._offer_module(word, self._attributes)
        for node in found.imports:
            self._follow_import(node)

    def _follow_import(self, node: Import) -> None:
        module = node.module if isinstance(node, ast.ImportFrom) else None
        for alias in node.names:
            full_name = f"{module}.{alias.name}" if module else alias.name
            if full_name.partition(".")[0] not in self._import_names:
                self.libraries.add(module or alias.name)
            self._offer_module(full_name, self._attributes)
            if module and alias.name == "*":
                self._offer_module(module, self._starred)
            elif module and (path := self._import_names.get(module)):
                self._queue.append((path, alias.name))

    def _offer_module(self, name: str, matches: _Matches) -> None:
        if path := self._import_names.get(name):
            self._offered.append((path, matches))

    def _offer(self, path: str, matches: _Matches) -> None:
        if path in matches.files or not (outline := self._modules.outline(path)):
            return
        self._queue += [(path, "*"), *matches.offer(path, outline.names | set(self._homes))]
        for index in outline.stars:  # what the file takes by `import *`, it offers too
            if isinstance(node := outline.statements[index], ast.ImportFrom):
                self._offer_module(node.module or "", matches)

    def skipped_lines(self, path: str) -> list[int]:
        """Where the file has scratch work that will not be run."""
        return [
            node.lineno
            for index, node in enumerate(self._modules.read[path].outline.statements)
            if index not in self.kept[path] and is_scratch(node)
        ]
