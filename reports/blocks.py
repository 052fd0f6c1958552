"""What a section puts on the page: headline numbers, figures and tables."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from matplotlib.axes import Axes

from reports.plots import Scale

Mark = Literal["classes", "boundary", "support vectors", "mistakes", "means"]


@dataclass(frozen=True)
class Headline:
    label: str
    value: str
    detail: str


@dataclass(frozen=True)
class Panel:
    """One picture. A figure's panels are separate images, so that they can wrap on a phone."""

    title: str
    alt: str
    draw: Callable[[Axes], object]
    size: tuple[float, float] = (4.4, 3.5)  # inches
    has_colour_bar: bool = False


@dataclass(frozen=True)
class Figure:
    caption: str
    panels: Sequence[Panel]
    key: Sequence[Mark] = ()
    scale: Scale | None = None  # shared by all the panels


@dataclass(frozen=True)
class Table:
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]


@dataclass(frozen=True)
class Slider:
    """AdaBoost's rounds, which templates/slider.js draws in the browser."""

    caption: str
    data: dict[str, Any]


Block = Headline | Figure | Table | Slider


def percent(rate: float) -> str:
    return f"{100 * rate:.1f}%"


def signed_points(difference: float) -> str:
    return f"{100 * difference:+.1f}".replace("-", "−")
