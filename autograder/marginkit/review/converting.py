"""A PDF, a Word file or a web page, as HTML that holds nothing but text and pictures.

Run as `python -m marginkit.review.converting SUFFIX [QUESTION]...`, from stdin to stdout. It is a
process of its own, so that a file which crashes or stalls a library cannot stop the marking.
"""

import base64
import html
import io
import sys
from collections.abc import Iterator

import nh3

from marginkit.intake.text import decode
from marginkit.written.elsewhere import mentioned

MAX_PAGES = 40
PAGE_PIXELS = 1600  # on its longer side
MAX_MEMORY = 2 * 2**30
SVG_TAGS = "svg g path rect circle ellipse line polyline polygon text tspan".split()  # noqa: SIM905
ATTRIBUTES = """id class style alt width height colspan rowspan hidden viewBox d x y x1 y1 x2 y2 cx
    cy r rx ry points fill stroke stroke-width transform text-anchor""".split()  # noqa: SIM905


def pdf_pages(content: bytes, questions: list[str]) -> Iterator[str]:
    """Each page as a picture. The first that names a question gets its id as an anchor."""
    import pypdfium2

    document = pypdfium2.PdfDocument(content)
    document.init_forms()
    for number in range(min(len(document), MAX_PAGES)):
        page = document[number]
        for id in mentioned(page.get_textpage().get_text_bounded(), questions):
            questions.remove(id)
            yield f'<span id="{html.escape(id)}"></span>'
        picture, saved = page.render(PAGE_PIXELS / max(page.get_size())).to_pil(), io.BytesIO()
        picture.convert("RGB").save(saved, "JPEG", quality=85)
        yield (
            f'<img class="page" alt="Page {number + 1} of {len(document)}" width="{picture.width}" '
            f'height="{picture.height}" src="data:image/jpeg;base64,'
            f'{base64.b64encode(saved.getvalue()).decode()}">'
        )
    if len(document) > MAX_PAGES:
        yield f"<p><mark>These are {MAX_PAGES} of {len(document)} pages. Download the rest.</mark>"


def word_text(content: bytes) -> str:
    import mammoth

    caution = "<p><mark>Word's formulas and drawings are left out. Download it to see them.</mark>"
    return caution + cleaned(mammoth.convert_to_html(io.BytesIO(content)).value)


def cleaned(page: str) -> str:
    """Styles are kept: the frame's own rules stop them from fetching anything."""

    def attribute(tag: str, name: str, value: str) -> str | None:
        return None if name == "src" and not value.startswith("data:image/") else value

    return nh3.clean(
        page,
        tags={*nh3.ALLOWED_TAGS, *SVG_TAGS, "style", "section", "main"},
        clean_content_tags={"script", "title"},
        attributes={"*": set(ATTRIBUTES), "img": {"src"}},
        url_schemes={"data"},
        attribute_filter=attribute,
    )


def main() -> None:
    suffix, *questions = sys.argv[1:]
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    content = sys.stdin.buffer.read()
    if suffix == ".pdf":
        page = "".join(pdf_pages(content, questions))
    elif suffix == ".docx":
        page = word_text(content)
    else:
        page = cleaned(decode(content))
    sys.stdout.buffer.write(page.encode())


if __name__ == "__main__":
    main()
