"""A student's Markdown as HTML that runs nothing, fetches nothing, and hides none of their text."""

import html
import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import nh3
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markupsafe import Markup
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

from marginkit.pages.formulas import to_mathml

MAX_RENDERED = 30_000  # characters; a longer text is shown as it was typed
MAX_FORMULA = 2_000
TEXT_TAGS = """p br hr b i u s em strong sub sup code pre blockquote ul ol li h1 h2 h3 h4 h5 h6
    table thead tbody tr th td caption div span center figure figcaption""".split()  # noqa: SIM905
MATH_TAGS = """math mrow mi mn mo mtext mspace mfrac msqrt mroot msub msup msubsup munder mover
    munderover mtable mtr mtd mstyle mpadded menclose""".split()  # noqa: SIM905
MATH_ATTRIBUTES = """display mathvariant stretchy fence form accent lspace rspace width displaystyle
    linethickness minsize maxsize movablelimits""".split()  # noqa: SIM905

# "a <b and c> d" is not a tag, so each attribute must have a value.
TAG = re.compile(r"""</?(\w+)(?:\s+[\w-]+\s*=\s*(?:"[^"]*"|'[^']*'|[^\s"'<>]+))*\s*/?>|<""")
SOURCE = re.compile(r"""\ssrc\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", re.IGNORECASE)
BRACKETED_FORMULA = re.compile(r"\\\((.{1,500}?)\\\)|\\\[(.{1,500}?)\\\]", re.DOTALL)
PRODUCT = re.compile(r"(?<=[\w)\]])\*\*?(?=[\w(]|-\d)")
MACRO = re.compile(r"\\(?:\w*newcommand|\w*newenvironment|[egx]?def|let|Declare\w+)\b")

FindPicture = Callable[[str], str | None]  # from what the student wrote, to an address of ours


def render_markdown(
    text: str, find_picture: FindPicture = lambda source: None, redact: Callable[[str], str] = str
) -> Markup:
    """`redact` can take a name out, once the pictures that are called after it have been found."""
    if len(text) > MAX_RENDERED:
        return Markup("<pre>{}</pre>").format(redact(text))
    addresses: set[str] = set()

    def picture(source: str, description: str) -> str:
        if address := find_picture(source):
            addresses.add(address)
            shown = f'<img src="{html.escape(address)}" alt="The student\'s picture">'
        else:
            shown = f"<mark>No such picture is among the files: {html.escape(source[:200])}</mark>"
        return f"{shown} <em>{html.escape(description)}</em>" if description else shown

    def attribute(tag: str, name: str, value: str) -> str | None:
        return None if name == "src" and value not in addresses else value

    return Markup(
        nh3.clean(
            redact(_parser().render(text, {"picture": picture})),
            tags={*TEXT_TAGS, *MATH_TAGS, "img", "mark"},
            attributes={
                **{tag: set(MATH_ATTRIBUTES) for tag in MATH_TAGS},
                **{tag: {"colspan", "rowspan"} for tag in ("td", "th")},
                "img": {"src", "alt"},
                "ol": {"start"},
            },
            url_schemes={"data"},
            attribute_filter=attribute,
        )
    )


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("reference")
    parser.use(dollarmath_plugin, allow_labels=False, double_inline=True)
    parser.use(amsmath_plugin)
    parser.inline.ruler.before("escape", "bracketed_formula", _bracketed_formula)
    parser.inline.ruler.before("emphasis", "product", _product)
    for kind in ("math_inline", "math_inline_double", "math_block", "amsmath"):
        parser.add_render_rule(kind, _formula)
    for kind in ("html_inline", "html_block"):
        parser.add_render_rule(kind, _own_html)
    parser.add_render_rule("image", _image)
    parser.add_render_rule("link_open", _link_target)
    return parser


def _bracketed_formula(state: Any, silent: bool) -> bool:
    r"""LaTeX's own \( \) and \[ \]."""
    found = BRACKETED_FORMULA.match(state.src, state.pos, state.posMax)
    if found and not silent:
        token = state.push("math_inline" if found[1] else "math_inline_double", "math", 0)
        token.content = found[1] or found[2]
    if found:
        state.pos = found.end()
    return bool(found)


def _product(state: Any, silent: bool) -> bool:
    """The stars of 2*3 and x**2 stay. As emphasis, they would turn 2*3 + 4*5 into 23 + 45."""
    found = PRODUCT.match(state.src, state.pos, state.posMax)
    if found and not silent:
        state.pending += found[0]
    if found:
        state.pos = found.end()
    return bool(found)


def _formula(_: RendererHTML, tokens: Sequence[Token], at: int, options: Any, env: Any) -> str:
    """One that cannot be converted is shown as it was typed."""
    latex = tokens[at].content
    as_typed = f"<code>{html.escape(latex)}</code>"
    if len(latex) > MAX_FORMULA or MACRO.search(latex):  # a macro could expand without end
        return as_typed
    try:
        return to_mathml(_as_array(latex), is_block=tokens[at].type != "math_inline")
    except ValueError:
        return as_typed


def _as_array(latex: str) -> str:
    """Of the environments for several lines, the converter knows `array` alone."""
    names = r"\{(?:align|aligned|equation|gather|split)\*?\}"
    latex = re.sub(rf"\\begin{names}", r"\\begin{array}{rl}", latex)
    return re.sub(rf"\\end{names}", r"\\end{array}", latex)


def _own_html(_: RendererHTML, tokens: Sequence[Token], at: int, options: Any, env: Any) -> str:
    """Plain formatting and pictures work. Any other tag is shown as text."""

    def shown(tag: re.Match[str]) -> str:
        name = (tag[1] or "").lower()
        if name == "img" and (source := SOURCE.search(tag[0])):
            return str(env["picture"](html.unescape("".join(filter(None, source.groups()))), ""))
        return tag[0] if name in TEXT_TAGS else html.escape(tag[0])

    return TAG.sub(shown, tokens[at].content)


def _image(_: RendererHTML, tokens: Sequence[Token], at: int, options: Any, env: Any) -> str:
    return str(env["picture"](str(tokens[at].attrs["src"]), tokens[at].content))


def _link_target(_: RendererHTML, tokens: Sequence[Token], at: int, options: Any, env: Any) -> str:
    """A link is not followed by accident: the marker sees where it leads, as text."""
    token = tokens[at]
    is_its_own_text = token.markup == "autolink"
    return "" if is_its_own_text else f"<code>{html.escape(str(token.attrs['href']))}</code> "
