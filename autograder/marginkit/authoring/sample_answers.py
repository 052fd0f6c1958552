"""Written answers for the sample class, cut from the model answers, in the forms students use."""

import io
import re
import textwrap

from PIL import Image, ImageDraw

from marginkit.assignment.layout import Assignment
from marginkit.written.sections import split_sections

FORMULA_AND_TABLE = r"""
The error is $\hat{e} = \frac{1}{n}\sum_{i=1}^{n} [\hat{y}_i \ne y_i]$. These figures are samples:

| setting | training error | held-out error |
|---|---|---|
| low | 8% | 8% |
| high | 0% | 12% |

![A sample plot](plot.png)"""


def sample_answers(assignment: Assignment, variant: int) -> dict[str, bytes]:
    """Each variant keeps other sentences. One adds a formula and a plot, and one is a PDF."""
    manifest, path = assignment.manifest, assignment.solutions / "answers.md"
    if not path.is_file():
        return {}
    answers = {}
    sections = split_sections([path.read_text(encoding="utf-8")], manifest.questions)
    for number, section in enumerate(sections):
        question = manifest.scored_questions.get(section.id or "")
        sentences = re.split(r"(?<=[.?]) (?=[A-Z])", " ".join(section.body.split()))
        if question and question.is_automatic:
            answers[section.id] = f"{section.body}, I think" if variant == 2 else section.body
        elif question:
            kept = sentences[: 1 + (variant + number) % len(sentences)]
            extra = FORMULA_AND_TABLE if variant == 0 and not answers else ""
            answers[section.id] = f"{' '.join(kept)}\n{extra}"
    text = "\n\n".join(f"## {id}\n\n{answer}" for id, answer in answers.items())
    if variant == 1:
        return {"answers.pdf": _scanned(text.replace("## ", ""))}
    return {"answers.md": text.encode()} | ({"plot.png": _plot()} if variant == 0 else {})


def _plot() -> bytes:
    picture = Image.new("RGB", (440, 200), "white")
    draw = ImageDraw.Draw(picture)
    draw.line([(30, 10), (30, 180), (430, 180)], "gray")
    draw.line([(40, 80), (160, 92), (290, 110), (420, 176)], "#0072b2", 3)
    draw.line([(40, 84), (160, 74), (290, 60), (420, 30)], "#d55e00", 3)
    draw.text((200, 118), "training", "#0072b2", font_size=15)
    draw.text((200, 40), "held out", "#d55e00", font_size=15)
    saved = io.BytesIO()
    picture.save(saved, "PNG")
    return saved.getvalue()


def _scanned(text: str) -> bytes:
    lines = [line for paragraph in text.split("\n") for line in textwrap.wrap(paragraph) or [""]]
    page = Image.new("L", (900, 120 + 30 * len(lines)), "white")
    for number, line in enumerate(lines):
        ImageDraw.Draw(page).text((60, 60 + 30 * number), line, "black", font_size=22)
    saved = io.BytesIO()
    page.save(saved, "PDF", creationDate=None, modDate=None)  # so that each demo's is the same
    return saved.getvalue()
