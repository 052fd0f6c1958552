"""Scripts and notebooks as Python modules that parse."""

import ast
import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath

from marginkit.intake.kinds import is_notebook
from marginkit.intake.text import decode
from marginkit.program.notebooks import Cell, read_cells
from marginkit.program.places import place
from marginkit.program.repair import Broken, Repairs, parse, size

MAX_SCRIPT_BYTES = 4 * 2**20
MAX_CELLS = 5000
_WRITEFILE = re.compile(r"%%(?:writefile|file)\s+(?:-a\s+)?(\S+\.py)")
_OTHER_LANGUAGE = re.compile(r"\s*%%(?!time|capture|prun|writefile|file)")


@dataclass
class Source:
    path: str
    text: str
    tree: ast.Module
    cells: list[tuple[int, int]]
    notes: list[str]
    symbols: int
    repair_effort: int
    written: str  # the text before repairs, with the same line numbers
    broken: dict[str, Broken]
    prose: list[Cell]  # a notebook's cells that were not read as code

    def place(self, line: int) -> str:
        return place(self.path, self.cells, line)


def read_source(path: str, content: bytes, functions: Collection[str], room: int) -> Source:
    """Raises ValueError with the reason, as for a file of more than `room` symbols.

    `functions` are looked for in Markdown cells too.
    """
    if is_notebook(path, content):
        return _read_notebook(path, content, functions, room)
    if len(content) > MAX_SCRIPT_BYTES:
        raise ValueError(f"it is larger than {MAX_SCRIPT_BYTES >> 20} MB")
    text = written = decode(content).rstrip("\0")
    if "\0" in text or (content.strip() and not text):
        raise ValueError("it is not a text file")
    symbols, repairs = _size_within(room, text), Repairs()
    if isinstance(tree := parse(text), SyntaxError):
        text = repairs.apply(text, partial(place, path, ()))
        tree = _parsed(path, text, [])
    return Source(
        path, text, tree, [], repairs.notes, symbols, repairs.effort, written, repairs.broken, []
    )


def written_modules(path: str, content: bytes) -> list[str]:
    """The files that a notebook makes with %%writefile. The notebook itself stands in for them."""
    if b"%%" not in content or not is_notebook(path, content):
        return []
    found = re.findall(rb"%%(?:writefile|file)\s+(?:-a\s+)?([\w/]+\.py)", content)
    return [PurePosixPath(name.decode()).stem for name in found]


def _read_notebook(path: str, content: bytes, functions: Collection[str], room: int) -> Source:
    cells = [cell for cell in read_cells(content) if cell.source.strip()]
    if len(cells) > MAX_CELLS:
        raise ValueError(f"it has more than {MAX_CELLS:,} cells")
    code = [
        cell for cell in cells if cell.kind == "code" and not _OTHER_LANGUAGE.match(cell.source)
    ]
    mislabelled = [cell for cell in cells if cell.kind != "code" and _defines(cell, functions)]
    prose = [cell for cell in cells if cell.kind != "code" and not _defines(cell, functions)]
    cells = mislabelled + code  # so that code cells have the last word
    symbols, repairs = _size_within(room, "\n".join(cell.source for cell in cells)), Repairs()
    texts: list[str] = []
    originals = []
    starts, line = [], 1
    for number, _, source, _ in cells:
        text = _dedented(_WRITEFILE.sub("", source, count=1).replace("\r", ""))
        originals.append(text)
        texts.append(repairs.apply(text, partial(place, path, [(1, number)]), line - 1))
        starts.append((line, number))
        line += texts[-1].count("\n") + 1
    notes = [
        f"{path}, cell {number}: read this {kind} cell as code, ahead of the code cells."
        for number, kind, *_ in mislabelled
    ]
    text = "\n".join(texts)
    tree = _parsed(path, text, starts)
    notes, written = notes + repairs.notes, "\n".join(originals)
    return Source(
        path, text, tree, starts, notes, symbols, repairs.effort, written, repairs.broken, prose
    )


def _dedented(text: str) -> str:
    """As textwrap.dedent, which takes seconds over a very wide margin."""
    lines = text.split("\n")
    indents = (line.removesuffix(line.lstrip()) for line in lines if line.strip())
    margin = min(indents, key=len, default="")
    return "\n".join(line.removeprefix(margin) for line in lines)


def _defines(cell: Cell, functions: Collection[str]) -> bool:
    return any(name in functions for name in re.findall(r"(?m)^def (\w+)\(", cell.source))


def _size_within(room: int, text: str) -> int:
    if len(text) > MAX_SCRIPT_BYTES or (symbols := size(text)) > room:
        raise ValueError(f"it has more than the {room:,} symbols of code that there is room for")
    return symbols


def _parsed(path: str, text: str, cells: list[tuple[int, int]]) -> ast.Module:
    tree = parse(text)
    if isinstance(tree, SyntaxError):
        raise ValueError(f"it is not Python ({place(path, cells, tree.lineno or 1)}: {tree.msg})")
    return tree
