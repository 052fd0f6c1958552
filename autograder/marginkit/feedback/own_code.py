"""The student's own code behind one task, as pieces that can be shown and replaced."""

import ast
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

from marginkit.checking.results import Place
from marginkit.program.names import binds
from marginkit.program.reader import Program
from marginkit.program.repair import parse
from marginkit.program.sources import Source
from marginkit.program.statements import Body, body_of
from marginkit.program.steps import compile_step
from marginkit.sandbox.protocol import Patch

MAX_PIECES = 20
MAX_PIECE_CHARS = 20_000
MAX_LINE_CHARS = 200
_KINDS = (ast.FunctionDef, ast.ClassDef, ast.Assign, ast.AnnAssign)


@dataclass(eq=False)
class Piece:
    """A top-level function, class or constant. `node` counts its positions within `text`."""

    name: str
    source: Source
    text: bytes  # UTF-8, in which `ast` counts columns
    node: ast.stmt
    lines_above: int  # add this to a line of `node` for its line in the file
    _places: dict[int, Place] = field(default_factory=dict)

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, 0, *accumulate(len(line) + 1 for line in self.text.split(b"\n"))]

    def span(self, node: ast.expr | ast.stmt | ast.keyword) -> tuple[int, int]:
        start = self._line_starts[node.lineno] + node.col_offset
        return start, self._line_starts[node.end_lineno or 0] + (node.end_col_offset or 0)

    def line_start(self, line: int) -> int:
        return self._line_starts[line]

    def text_of(self, node: ast.expr | ast.stmt | ast.keyword) -> str:
        start, end = self.span(node)
        return self.text[start:end].decode()

    def place(self, line: int) -> Place:
        if line not in self._places:
            self._places[line] = place_in(self.source, line + self.lines_above)
        return self._places[line]

    def patch(self, node: ast.stmt) -> Patch:
        return Patch(self.source.path, self.name, compile_step(node, self.source.path).code)


def place_in(source: Source, line: int) -> Place:
    starts = [(first, cell) for first, cell in source.cells if first <= line]
    first, cell = starts[-1] if starts else (1, None)
    text = "".join(source.written.split("\n", line)[line - 1 : line])
    return Place(file=source.path, cell=cell, line=line - first + 1, text=printable(text))


def printable(line: str) -> str:
    """Code goes to a terminal, so it may hold no control characters."""
    line = line.expandtabs(4).rstrip()
    line = line if len(line) <= MAX_LINE_CHARS else f"{line[:MAX_LINE_CHARS]} ..."
    return "".join(char if char.isprintable() else "?" for char in line)


def pieces_behind(program: Program, function: str) -> list[Piece]:
    """The task's function first, and then what it names. Other tasks answer for themselves."""
    defined: dict[str, dict[str, ast.stmt]] = defaultdict(dict)  # by name, and then by file
    renamed: dict[str, str] = {}
    for path in program.modules.keys() - set(program.sources.provided):
        loaded = {step.line for step in program.modules[path].steps}
        for node in program.sources.read[path].outline.statements:
            if (
                isinstance(node, _KINDS)
                and node.lineno in loaded
                and body_of(node) is not Body.BROKEN
            ):
                for name in binds(node):
                    defined[name][path] = node  # the last definition wins
            elif isinstance(node, ast.ImportFrom):
                renamed |= {alias.asname: alias.name for alias in node.names if alias.asname}

    pieces: list[Piece] = []
    wanted = [(function, program.functions[function].path)]
    seen = set(wanted)
    for name, near in wanted:  # it grows as names are followed
        paths = [near] if near in defined[name] else sorted(defined[name])
        for path in paths[: MAX_PIECES - len(pieces)]:
            node = defined[name][path]
            is_new = not any((p.name, p.source.path) == (name, path) for p in pieces)
            if is_new and (piece := _piece(name, program.sources.read[path].source, node)):
                pieces.append(piece)
                names = {renamed.get(word, word) for word in _words(node)} & defined.keys()
                more = [(word, path) for word in sorted(names - program.functions.keys())]
                wanted += [pair for pair in more if pair not in seen]
                seen.update(more)
    return pieces


def _words(node: ast.stmt) -> set[str]:
    """The global names that it reads, and its attributes, which may be another module's names."""
    inside = list(ast.walk(node))
    names = [part for part in inside if isinstance(part, ast.Name)]
    own = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    own |= {part.arg for part in inside if isinstance(part, ast.arg)}
    own -= {name for part in inside if isinstance(part, ast.Global) for name in part.names}
    attributes = {part.attr for part in inside if isinstance(part, ast.Attribute)}
    return attributes | ({name.id for name in names} - own)


def _piece(name: str, source: Source, node: ast.stmt) -> Piece | None:
    first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
    lines = source.text.split("\n")[first - 1 : node.end_lineno]
    if node.col_offset:  # it stands under `if __name__ == "__main__":`
        lines, first = ["if True:", *lines], first - 1
    text = "\n".join([*lines, ""])
    own = statement_in(text) if len(text) <= MAX_PIECE_CHARS else None
    if own is None or type(own) is not type(node):
        return None
    return Piece(name, source, text.encode(), own, first - 1)


def statement_in(text: str) -> ast.stmt | None:
    """The one statement in a piece's text, or None if the text is not that."""
    match parse(text):
        case ast.Module([ast.If(body=[node])]) | ast.Module([node]):
            return node
    return None
