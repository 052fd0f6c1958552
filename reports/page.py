"""Drawing the sections into one self-contained HTML page."""

import base64
import io
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import matplotlib.figure
import matplotlib.style
import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from data import Dataset
from reports import plots
from reports.blocks import Block, Figure, Headline, Panel, Slider
from reports.facade import Gap

DPI = 190
STYLE = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": plots.GREY,
    "text.color": plots.INK,
    "hatch.linewidth": 0.5,
}
MARGINS = {"left": 0.62, "right": 0.12, "bottom": 0.46, "top": 0.08}  # inches
STATUSES = {"failed": "failed", "missing": "not done yet"}


@dataclass
class Section:
    name: str
    title: str
    notes: list[str]
    gaps: list[Gap]
    numbers: dict[str, Any] = field(default_factory=dict)
    blocks: list[Block] = field(default_factory=list)
    conclusions: list[str] = field(default_factory=list)  # the first is the verdict

    @property
    def status(self) -> str:
        if self.blocks:
            return "partly done" if self.gaps else "done"
        return STATUSES.get(self.gaps[0].status, "not run")

    def as_json(self) -> dict[str, Any]:
        gaps = list(map(str, self.gaps))
        return {"status": self.status, "gaps": gaps, "notes": self.notes, **self.numbers}


def render(
    title: str,
    sections: list[Section],
    pictures: dict[int, str],
    data: list[Dataset],
    seed: int,
    author: str,
    own: bool,
) -> str:
    """`own` says that the data is the user's file, so how it was read comes first."""
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["png"] = lambda panel: pictures[id(panel)]
    templates.tests["headline"] = lambda block: isinstance(block, Headline)
    templates.tests["figure"] = lambda block: isinstance(block, Figure)
    templates.tests["slider"] = lambda block: isinstance(block, Slider)
    return templates.get_template("report.html").render(
        title=title,
        sections=sections,
        data=data,
        seed=seed,
        author=author,
        own=own,
        plots=plots,
        statuses=STATUSES,
        dpi=DPI,
    )


def draw_panels(blocks: Sequence[Block]) -> dict[int, str]:
    """Each panel's picture as an address that holds it, by the panel's `id`."""
    panels = [panel for block in blocks if isinstance(block, Figure) for panel in block.panels]
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # a column's name may be in any script
        return {id(panel): _png(panel) for panel in panels}


def _png(panel: Panel) -> str:
    figure = matplotlib.figure.Figure(panel.size, DPI)
    canvas, ax = FigureCanvasAgg(figure), figure.add_subplot()
    panel.draw(ax)
    # Fitting the margins takes as long as drawing, so it is kept for the panels that need it.
    if panel.has_colour_bar or np.abs(ax.get_ylim()).max() >= 1000 or np.ptp(ax.get_ylim()) < 0.1:
        figure.set_layout_engine("tight", pad=0.4)
    else:
        width, height = panel.size
        figure.subplots_adjust(
            left=MARGINS["left"] / width,
            right=1 - MARGINS["right"] / width,
            bottom=MARGINS["bottom"] / height,
            top=1 - MARGINS["top"] / height,
        )
    pixels, size = canvas.print_to_buffer()  # type: ignore[no-untyped-call]
    # A palette makes the page a third of the size.
    image = Image.frombytes("RGBA", size, pixels).convert("RGB")
    image = image.quantize(method=Image.Quantize.FASTOCTREE)
    # That quick method averages near colours, which would leave the background faintly grey.
    image.putpalette([255 if level > 250 else level for level in image.getpalette() or []])
    image.save(file := io.BytesIO(), "png")
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()
