"""The pictures that a student pasted into a notebook or a text file, for a marker to see."""

import re
from collections.abc import Collection
from contextlib import suppress
from urllib.parse import unquote

from marginkit.intake.kinds import is_notebook
from marginkit.intake.text import decode
from marginkit.program.notebooks import Cell, read_cells
from marginkit.written.sections import split_sections
from marginkit.written.texts import PASTED_PICTURE


def pasted_pictures(
    name: str, content: bytes, ids: Collection[str], id: str | None = None
) -> list[str]:
    """The data: URLs under one question's heading, in order, or without `id` all in the file.

    `ids` are all the manifest's questions. In an answer's text, each picture stands as
    `![...](picture)` or `![...](attachment:NAME)`. The URLs are untrusted: use them in <img> only.
    """
    blocks = []
    if is_notebook(name, content):
        with suppress(ValueError):
            blocks = [_inlined(cell) for cell in read_cells(content) if cell.kind != "code"]
    else:
        blocks = [decode(content)]
    sections = [each for each in split_sections(blocks, ids) if id in (None, each.id)]
    return [url for each in sections for url in PASTED_PICTURE.findall(each.title + each.body)]


def _inlined(cell: Cell) -> str:
    """The cell's text with each attachment written out as a data: URL."""
    attachments = cell.attachments if isinstance(cell.attachments, dict) else {}

    def url(link: re.Match[str]) -> str:
        with suppress(AttributeError, KeyError, TypeError, ValueError):
            (kind, data), *_ = attachments[unquote(link[1])].items()
            return f"data:{kind};base64,{''.join(''.join(data).split())}"
        return link[0]

    return re.sub(r"attachment:([^()\"'>\n]+)", url, cell.source)
