"""The text that one of a student's files holds."""

import re
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from marginkit.intake.kinds import is_code, is_notebook
from marginkit.intake.text import decode
from marginkit.program.notebooks import read_cells

MAX_TEXT_BYTES = 2_000_000  # a longer text is left to a person
TEXT_SUFFIXES = (".md", ".markdown", ".txt", ".text", ".rmd", ".qmd", "")
PASTED_PICTURE = re.compile(r"data:image/[\w+]{1,10};base64,[\w+/=]+")


@dataclass
class Text:
    prose: list[str] = field(default_factory=list)  # a notebook's text cells, or a whole text file
    code: list[str] = field(default_factory=list)  # its code cells, or a whole script


def read_text(name: str, content: bytes) -> Text | None:
    """None if only a person can read the file."""
    text = Text()
    if is_notebook(name, content):
        try:
            cells = read_cells(content)
        except ValueError:
            return None
        text.prose = [cell.source for cell in cells if cell.kind != "code"]
        text.code = [cell.source for cell in cells if cell.kind == "code"]
    elif len(content) > MAX_TEXT_BYTES:
        return None
    elif name.lower().endswith((".py", ".py.txt")):
        text.code = [decode(content)]
    elif PurePosixPath(name.lower()).suffix in TEXT_SUFFIXES:
        text.prose = [decode(content)]
        if is_code(name, content):  # it may be either
            text.code = text.prose
    else:
        return None
    text.prose = [PASTED_PICTURE.sub("picture", block) for block in text.prose]
    return text if sum(map(len, text.prose + text.code)) <= 2 * MAX_TEXT_BYTES else None


def paragraphs(text: str) -> list[str]:
    return [paragraph for paragraph in re.split(r"\n[ \t]*\n", text) if words(paragraph)]


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text)
