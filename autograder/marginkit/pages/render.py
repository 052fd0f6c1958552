"""Grades as HTML. Every value is escaped, and a page loads nothing from elsewhere."""

import math
import re
from datetime import datetime
from functools import cache
from typing import Any
from urllib.parse import quote

import jinja2

from marginkit.checking.results import Plot, TaskResult
from marginkit.gradebook.grade import Grade, QuestionResult
from marginkit.gradebook.overview import Overview
from marginkit.pages.comments import at_lines_of, on_line
from marginkit.wording import counted, points

UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def feedback_page(grade: Grade) -> bytes:
    return _render("feedback.html", grade=grade)


def class_page(overview: Overview) -> bytes:
    return _render("class.html", view=overview, link_to=_page_link)


def _render(template: str, **values: object) -> bytes:
    return printable(template_environment("marginkit.pages").get_template(template).render(values))


def printable(page: str) -> bytes:
    """Control characters are spelled out, so that none can hide or reorder text."""
    page = page.replace("\r\n", "\n")
    return UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], page).encode()


@cache
def template_environment(*packages: str) -> jinja2.Environment:
    """For the templates of these packages."""
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(package) for package in packages]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(points=points, when=_when, framed=_framed)
    environment.filters.update(reflowed=_reflowed, out_of=_out_of, counted=counted)
    environment.filters.update(at_lines_of=at_lines_of, on_line=on_line)
    return environment


def _page_link(student: str) -> str:
    return f"feedback/{quote(student)}.html"


def _out_of(part: TaskResult | QuestionResult) -> str:
    return f"{points(part.score) or '–'} / {points(part.max_score)}{' bonus' * part.bonus}"


def _reflowed(text: str) -> str:
    """Join the lines that an editor wrapped, so that they wrap again at the page's width."""
    return re.sub(r"(?<=.{60})\n(?![\s*+|>#-]|\d+[.)] )", " ", text)


def _when(time: datetime) -> str:
    return f"{time.day} {time:%B %Y, %H:%M %Z}"


def _framed(plot: Plot) -> dict[str, Any] | None:
    """The plot's finite points and lines, as fractions of its frame, and the axes' ticks."""
    dots = [dot for dot in plot.points if abs(dot[0]) < 1e300 and abs(dot[1]) < 1e300]
    lines = [line for line in plot.vertical_lines if abs(line[0]) < 1e300]
    if not dots:
        return None
    xs, ys = [dot[0] for dot in dots] + [line[0] for line in lines], [dot[1] for dot in dots]
    (left, right), (bottom, top) = (min(xs), max(xs)), (min(ys), max(ys))

    def place(value: float, low: float, high: float) -> float:
        return 0.06 + 0.88 * (value - low) / (high - low) if high > low else 0.5

    def ticks(low: float, high: float) -> list[tuple[float, str]]:
        digits = 3 if high == low else 3 + max(0, math.log10(max(-low, high) / (high - low)))
        return [(place(end, low, high), f"{end:.{int(digits)}g}") for end in sorted({low, high})]

    series: dict[str, list[tuple[float, float]]] = {}
    for x, y, name in dots:
        series.setdefault(name, []).append((place(x, left, right), place(y, bottom, top)))
    return {
        "series": series,
        "lines": [(place(x, left, right), label) for x, label in lines],
        "x_ticks": ticks(left, right),
        "y_ticks": ticks(bottom, top),
    }
