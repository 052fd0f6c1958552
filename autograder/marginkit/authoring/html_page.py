"""The handout as one offline page, with its formulas in MathML and its pictures inside it."""

import base64
import itertools
import mimetypes
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from marginkit.errors import UserError
from marginkit.pages.formulas import to_mathml
from marginkit.stamps import stamp

PAGE = Path(__file__).with_name("handout.html.jinja")
STAMP = re.compile(rb"(.*)<!-- made from (\w+), as (\w+) -->\n", re.DOTALL)
TASK_OR_QUESTION = re.compile(r"(?:Task|Written answer) ([^\s:]+)")


class Link(NamedTuple):
    anchor: str
    text: str
    heading: str


def render_page(title: str, markdown: str, pictures: Mapping[str, bytes]) -> str:
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    parser.use(anchors_plugin, max_level=3)
    parser.use(dollarmath_plugin, allow_space=False, allow_digits=False, renderer=_mathml)
    tokens = parser.parse(markdown)
    for image in (c for token in tokens for c in token.children or () if c.type == "image"):
        if (name := str(image.attrs["src"])) not in pictures:
            raise UserError(f"The handout must show {name} with handout.picture(), to hand it out.")
        content = base64.b64encode(pictures[name]).decode()
        image.attrs["src"] = f"data:{mimetypes.guess_type(name)[0]};base64,{content}"
    frame = PAGE.read_text(encoding="utf-8")
    page = jinja2.Template(frame, autoescape=True, keep_trailing_newline=True).render(
        title=title,
        contents=_contents(tokens),
        body=parser.renderer.render(tokens, parser.options, {}),
    )
    inputs = stamp(b"".join([f"{title}\n{markdown}\n{frame}".encode(), *pictures.values()]))
    return f"{page}<!-- made from {inputs}, as {stamp(page.encode())} -->\n"


def _contents(tokens: list[Token]) -> list[tuple[Link, list[Link]]]:
    """Each main heading, with the tasks and the questions under it."""
    contents: list[tuple[Link, list[Link]]] = []
    for opening, inline in itertools.pairwise(tokens):
        if opening.type == "heading_open" and opening.tag in ("h2", "h3"):
            link = Link(str(opening.attrs["id"]), inline.content, inline.content)
            if opening.tag == "h2":
                contents.append((link, []))
            elif contents and (item := TASK_OR_QUESTION.match(inline.content)):
                contents[-1][1].append(link._replace(text=item[1]))
    return contents


def same_page(old: bytes, new: bytes) -> bool:
    """Whether `old` is an unedited page with the inputs of `new`.

    Two versions of the libraries may write the same page differently, and that is not drift.
    """
    was, now = STAMP.fullmatch(old), STAMP.fullmatch(new)
    return bool(was and now and was[2] == now[2] and was[3].decode() == stamp(was[1]))


def _mathml(latex: str, options: dict[str, Any]) -> str:
    try:
        return to_mathml(latex, is_block=options["display_mode"])
    except ValueError as reason:
        message = f"The handout's formula {latex.strip()} cannot be shown: {reason}."
        raise UserError(message) from None
