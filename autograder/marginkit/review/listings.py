"""Students' code as numbered, coloured lines."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache

from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from marginkit.checking.results import Listing, TracedLine
from marginkit.intake.kinds import is_code, is_notebook
from marginkit.intake.text import decode
from marginkit.program.notebooks import read_cells

MAX_COLOURED = 60_000  # characters; longer code is shown plain
MAX_COLOURED_LINE = 1_000


@lru_cache(maxsize=256)
def coloured_lines(code: str) -> list[Markup]:
    """The HTML of each line. Lines end at \\n alone."""
    lines = code.split("\n")
    if len(code) > MAX_COLOURED or max(map(len, lines)) > MAX_COLOURED_LINE or "\r" in code:
        return [escape(line) for line in lines]
    html = highlight(code + "\n", PythonLexer(stripnl=False), HtmlFormatter(nowrap=True))
    return [Markup(line) for line in html.split("\n")[: len(lines)]]


def with_colours(listing: Listing) -> list[tuple[TracedLine, Markup]]:
    code = "\n".join(line.text for line in listing.lines)
    return list(zip(listing.lines, coloured_lines(code), strict=False))


def whole_listings(name: str, content: bytes) -> Iterator[Listing]:
    """A script, or each code cell of a notebook."""
    if not is_notebook(name, content):
        yield _listing(name, None, decode(content))
        return
    try:
        cells = read_cells(content)
    except ValueError:
        return
    for cell in cells:
        if cell.kind == "code":
            yield _listing(name, cell.number, cell.source)


def definitions_of(function: str, files: Mapping[str, bytes]) -> Iterator[Listing]:
    """Found by its text, for a task whose result has no listing, as after a syntax error."""
    opening = re.compile(rf"def\s+{re.escape(function)}\b")
    for name, content in files.items():
        if function.encode() not in content or not is_code(name, content):
            continue
        for whole in whole_listings(name, content):
            for start, line in enumerate(whole.lines):
                if opening.match(line.text):
                    lines = _block(whole.lines[start:])
                    yield whole.model_copy(update={"function": function, "lines": lines})


def _block(lines: list[TracedLine]) -> list[TracedLine]:
    """Up to the next statement that is not indented."""
    ends = (at for at, line in enumerate(lines) if at and re.match(r"[\w@]", line.text))
    block = lines[: next(ends, len(lines))]
    while not block[-1].text.strip():
        block.pop()
    return block


def _listing(name: str, cell: int | None, code: str) -> Listing:
    texts = code.rstrip("\n").split("\n")
    lines = [TracedLine(line=number, text=text) for number, text in enumerate(texts, 1)]
    return Listing(function="", file=name, cell=cell, lines=lines)
