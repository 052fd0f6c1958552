"""A student's files as a marker sees them."""

import posixpath
import re
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import PurePosixPath
from urllib.parse import unquote

import flask
from markupsafe import Markup

from marginkit.intake.kinds import is_notebook
from marginkit.intake.text import decode
from marginkit.program.notebooks import read_cells
from marginkit.review.listings import coloured_lines
from marginkit.review.markup import FindPicture, render_markdown
from marginkit.written.pictures import pasted_pictures
from marginkit.written.texts import PASTED_PICTURE

PICTURE_TYPES = {
    **{f".{kind}": f"image/{kind}" for kind in ("png", "jpeg", "gif", "webp", "bmp", "avif")},
    ".jpg": "image/jpeg",
    ".svg": "image/svg+xml",
}
CONVERTED = (".pdf", ".docx", ".html", ".htm")
MARKDOWN = (".md", ".markdown", ".rmd", ".qmd")
REPORT = "report.html"  # as `marginkit pack` names it
CONVERSION_SECONDS = 30
MAX_SHOWN = 300_000  # characters of a text file, or of a notebook's cells
NOT_SHOWN = Markup("<p><mark>This file cannot be shown here. Download it to read it.</mark></p>")
CUT_SHORT = Markup("<p><mark>The rest is not shown here. Download it to read it.</mark></p>")


@dataclass(frozen=True)
class Document:
    """Its addresses hold its hash and its suffix, and so not the student's name."""

    name: str
    hash: str
    anchor: str = ""  # where it opens

    @property
    def suffix(self) -> str:
        suffix = PurePosixPath(self.name.lower()).suffix
        return suffix if re.fullmatch(r"\.[a-z\d]{1,8}", suffix) else ".txt"

    @property
    def is_picture(self) -> bool:
        return self.suffix in PICTURE_TYPES

    @property
    def is_report(self) -> bool:
        return PurePosixPath(self.name).name == REPORT

    @property
    def original(self) -> str:
        return flask.url_for("files.original", hash=self.hash, suffix=self.suffix[1:])

    @property
    def framed(self) -> str:
        anchor = self.anchor or None
        return flask.url_for("files.framed", hash=self.hash, suffix=self.suffix[1:], _anchor=anchor)


class PictureFinder:
    """Finds what an answer in `file` points to, among the pictures that came with it."""

    def __init__(self, file: str, hashes: Mapping[str, str], pasted: list[str]) -> None:
        self._folder, self._hashes = posixpath.dirname(file), hashes
        self._pasted = iter(pasted)
        self.found: set[str] = set()  # the names of the files

    def __call__(self, source: str) -> str | None:
        if _is_pasted(source):
            return next(self._pasted, None)
        path = unquote(source).replace("\\", "/")
        names = [posixpath.normpath(posixpath.join(self._folder, path))]
        if names[0] not in self._hashes:  # it may give the path on the student's own machine
            wanted = posixpath.basename(path).casefold()
            names = [n for n in self._hashes if posixpath.basename(n).casefold() == wanted]
        if len(names) != 1:
            return None
        document = Document(names[0], self._hashes[names[0]])
        if not document.is_picture:
            return None
        self.found.add(document.name)
        return document.original


def document_html(suffix: str, content: bytes, questions: tuple[str, ...]) -> Markup:
    """For a sandboxed frame alone: a web page keeps its own styles."""
    if suffix in CONVERTED:
        return _converted(suffix, content, questions)
    if is_notebook(suffix, content):
        with suppress(ValueError):
            return Markup("").join(_notebook(content, _in_turn(".ipynb", content)))
        return NOT_SHOWN
    text = decode(content)
    if "\0" in text:
        return NOT_SHOWN
    if suffix in MARKDOWN:
        text = PASTED_PICTURE.sub("picture", text)
        shown = render_markdown(text[:MAX_SHOWN], _in_turn(suffix, content))
    else:
        shown = _code(text[:MAX_SHOWN]) if suffix == ".py" else _plain(text[:MAX_SHOWN])
    return shown + CUT_SHORT if len(text) > MAX_SHOWN else shown


@lru_cache(maxsize=16)
def _converted(suffix: str, content: bytes, questions: tuple[str, ...]) -> Markup:
    command = [sys.executable, "-P", "-m", "marginkit.review.converting", suffix, *questions]
    try:
        done = subprocess.run(
            command, input=content, capture_output=True, timeout=CONVERSION_SECONDS, check=True
        )
    except subprocess.SubprocessError:
        return NOT_SHOWN
    return Markup(done.stdout.decode())


def _notebook(content: bytes, find_picture: FindPicture) -> Iterator[Markup]:
    yield Markup("<p><mark>The cells' outputs are left out. Download it to see them.</mark></p>")
    length = 0
    for cell in read_cells(content):
        source = PASTED_PICTURE.sub("picture", cell.source)
        length += len(source)
        if length > MAX_SHOWN:
            yield CUT_SHORT
            return
        yield _code(source) if cell.kind == "code" else render_markdown(source, find_picture)


def _in_turn(name: str, content: bytes) -> FindPicture:
    pasted = iter(pasted_pictures(name, content, ()))
    return lambda source: next(pasted, None) if _is_pasted(source) else None


def _is_pasted(source: str) -> bool:
    return source == "picture" or source.startswith("attachment:")


def _code(text: str) -> Markup:
    return Markup('<pre class="source">{}</pre>').format(Markup("\n").join(coloured_lines(text)))


def _plain(text: str) -> Markup:
    return Markup("<pre>{}</pre>").format(text)
