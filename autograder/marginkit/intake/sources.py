"""Scripts and notebooks as Python modules that parse."""

import ast
import bisect
import re
import textwrap
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePosixPath

from marginkit.intake.kinds import is_notebook
from marginkit.intake.notebooks import read_cells
from marginkit.intake.repair import parse, repair
from marginkit.intake.text import decode

MAX_SOURCE_CHARS = 500_000
_WRITEFILE = re.compile(r"\s*%%(?:writefile|file)\s+(?:-a\s+)?(\S+\.py)")
_OTHER_LANGUAGE = re.compile(r"\s*%%(?!time|capture|prun|writefile|file)")


def place(path: str, cells: Sequence[Sequence[int]], line: int) -> str:
    """Word a line of a module as its author sees it. `cells` holds (first line, cell number)."""
    if not cells:
        return f"{path}, line {line}"
    first, number = cells[max(bisect.bisect_right(cells, line, key=lambda cell: cell[0]) - 1, 0)]
    return f"{path}, cell {number}, line {line - first + 1}"


@dataclass
class Source:
    path: str
    text: str
    tree: ast.Module
    cells: list[tuple[int, int]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def place(self, line: int) -> str:
        return place(self.path, self.cells, line)


def read_source(path: str, content: bytes, functions: Collection[str]) -> Source:
    """Raises ValueError with the reason. `functions` are looked for in Markdown cells too."""
    if is_notebook(path, content):
        return _read_notebook(path, content, functions)
    text = decode(content[: 4 * MAX_SOURCE_CHARS + 4])
    if "\0" in text.rstrip("\0") or (content.strip() and not text):
        raise ValueError("it is not a text file")
    text = _within_limit(text.rstrip("\0"))
    if isinstance(tree := parse(text), ast.Module):
        return Source(path, text, tree)
    text, notes = repair(text, partial(place, path, ()))
    return _parsed(path, text, [], notes)


def written_modules(path: str, content: bytes) -> list[str]:
    """The files that a notebook makes with %%writefile. The notebook itself stands in for them."""
    if b"%%" not in content or not is_notebook(path, content):
        return []
    found = re.findall(rb"%%(?:writefile|file)\s+(?:-a\s+)?([\w/]+\.py)", content)
    return [PurePosixPath(name.decode()).stem for name in found]


def _read_notebook(path: str, content: bytes, functions: Collection[str]) -> Source:
    cells = read_cells(content)
    _within_limit("".join(cell.source for cell in cells if cell.kind == "code"))
    texts: list[str] = []
    starts, notes, line = [], [], 1
    for number, kind, text in cells:
        if kind != "code":
            if not any(name in functions for name in re.findall(r"(?m)^def (\w+)\(", text)):
                continue
            text = re.sub(r"(?m)^```.*", "", _within_limit(text))
            notes.append(f"{path}, cell {number}: read this {kind} cell as code.")
        if _OTHER_LANGUAGE.match(text):
            continue
        text = textwrap.dedent(_WRITEFILE.sub("", text, count=1).replace("\r", ""))
        text, repairs = repair(text, partial(place, path, [(1, number)]))
        notes += repairs
        starts.append((line, number))
        texts.append(text)
        line += text.count("\n") + 1
    return _parsed(path, _within_limit("\n".join(texts)), starts, notes)


def _within_limit(text: str) -> str:
    if len(text) > MAX_SOURCE_CHARS:
        raise ValueError(f"it has more than {MAX_SOURCE_CHARS:,} characters of code")
    return text


def _parsed(path: str, text: str, cells: list[tuple[int, int]], notes: list[str]) -> Source:
    tree = parse(text)
    if isinstance(tree, SyntaxError):
        raise ValueError(f"it is not Python ({place(path, cells, tree.lineno or 1)}: {tree.msg})")
    return Source(path, text, tree, cells, notes)
