"""Which of a submission's code belongs to each task."""

import ast
import bisect
from collections.abc import Collection, Iterator, Mapping

from marginkit.assignment.manifest import Manifest, Task
from marginkit.program.choice import choose_definitions
from marginkit.program.modules import Modules
from marginkit.program.statements import Body, Definitions
from marginkit.similarity.operations import OperationReader, Value, imported_names
from marginkit.similarity.parts import Excerpt, Part

Located = tuple[str, ast.stmt]  # a definition, with the path of its file


class SubmittedCode:
    """The definitions that are graded, and the student's helpers that those use.

    Other code is left out, since two students may well hand in the same library or old handout.
    """

    def __init__(
        self,
        files: Mapping[str, bytes],
        manifest: Manifest,
        provided: Mapping[str, bytes],
        handed_out: Collection[int],
    ) -> None:
        self._modules = Modules(files, manifest, provided)
        self._handed_out = handed_out
        self._chosen, _ = choose_definitions(manifest.tasks.values(), self._modules, None)
        self._helpers: dict[str, dict[str, ast.stmt]] = {}  # by name, then by path
        self._globals: dict[str, dict[str, Value]] = {}  # by path, then by name
        self._lines: dict[str, list[str]] = {}
        self._taken: set[ast.stmt] = set()
        self.shapes: set[int] = set()  # of the statements that have been read
        self._open_with_imports({chosen.path for chosen in self._chosen.values() if chosen.body})

    def task_parts(self, tasks: Mapping[str, Task]) -> Iterator[Part]:
        """A helper belongs to the first task that uses it."""
        for id, task in tasks.items():
            chosen = self._chosen[task.function]
            if chosen.body > Body.BROKEN:
                node = self._modules.read[chosen.path].outline.definition(task.function)
                if node and (excerpts := self._with_helpers(chosen.path, node)):
                    yield Part("code", id, excerpts)

    def other_parts(self) -> Iterator[Part]:
        """Every function and class that is not yet in a part."""
        for path in self._modules.files:
            self._open(path)
        for path in self._globals:
            for node in self._modules.read[path].outline.statements:
                if isinstance(node, Definitions) and node not in self._taken:
                    yield Part("code", "", self._with_helpers(path, node))

    def _open_with_imports(self, homes: set[str]) -> None:
        import_names = self._modules.import_names(homes)
        paths = sorted(homes)
        renamed = {}
        for path in paths:  # it grows as imports are followed
            for node in self._open(path):
                module = getattr(node, "module", None) or ""
                for alias in node.names:
                    names = (module, alias.name, f"{module}.{alias.name}")
                    paths += filter(None, map(import_names.get, names))
                    if module and alias.asname:
                        renamed[alias.asname] = alias.name
        for new, old in renamed.items():
            if old in self._helpers:
                self._helpers.setdefault(new, self._helpers[old])

    def _open(self, path: str) -> list[ast.Import | ast.ImportFrom]:
        """Note a file's names, and return its imports. A file is opened once."""
        if path in self._globals or path in self._modules.provided:
            return []
        if not (outline := self._modules.outline(path)):
            return []
        known: dict[str, Value] = {}
        imports = []
        for node in outline.statements:
            match node:
                case ast.Import() | ast.ImportFrom():
                    known |= imported_names(node)
                    imports.append(node)
                case (
                    ast.FunctionDef(name)
                    | ast.ClassDef(name)
                    | ast.Assign([ast.Name(name)], ast.Lambda())
                ) if name not in self._chosen:
                    self._helpers.setdefault(name, {})[path] = node
                case ast.Assign([ast.Name(name)], ast.Constant() as value):
                    known[name] = OperationReader({}, (), ()).expression(value)
        self._globals[path] = known
        self._lines[path] = self._modules.read[path].source.written.split("\n")
        return imports

    def _with_helpers(self, path: str, definition: ast.stmt) -> list[Excerpt]:
        excerpts = []
        waiting: list[Located] = [(path, definition)]
        for path, node in waiting:  # it grows as helpers are met
            if node in self._taken:
                continue
            self._taken.add(node)
            reader = OperationReader(self._globals[path], self._helpers, self._handed_out)
            reader.statement(node)
            self.shapes |= reader.shapes
            excerpts.append(self._excerpt(path, node, reader))
            match node:  # a task's function can be another name for a helper
                case ast.ImportFrom(names=[ast.alias(name)]) if name in self._helpers:
                    reader.mentions.add(name)
            for name in sorted(reader.mentions):
                homes = self._helpers[name]
                home = path if path in homes else min(homes)
                waiting.append((home, homes[home]))
        return excerpts

    def _excerpt(self, path: str, node: ast.stmt, reader: OperationReader) -> Excerpt:
        first = node.lineno
        lines = self._lines[path][first - 1 : node.end_lineno]
        traits = [(operation.hash, operation.line - first) for operation in reader.operations]
        cells = self._modules.read[path].source.cells
        if not cells:
            return Excerpt(path, lines, traits, first)
        top, number = cells[bisect.bisect_right(cells, first, key=lambda cell: cell[0]) - 1]
        return Excerpt(f"{path}, cell {number}", lines, traits, first - top + 1)
