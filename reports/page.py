"""Drawing the sections into one self-contained HTML page."""

import base64
import io
import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import matplotlib.figure
import matplotlib.style
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from matplotlib.backends.backend_agg import FigureCanvasAgg
from PIL import Image

from data import Dataset
from reports import plots
from reports.blocks import Block, Figure, Headline, Panel
from reports.facade import Gap

DPI = 190
STYLE = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#66758a",
    "text.color": plots.INK,
    "hatch.linewidth": 0.5,
}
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
    title: str, sections: list[Section], data: list[Dataset], seed: int, author: str, own: bool
) -> str:
    """`own` says that the data is the user's file, so how it was read comes first."""
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["png"] = _png
    templates.tests["headline"] = lambda block: isinstance(block, Headline)
    templates.tests["figure"] = lambda block: isinstance(block, Figure)
    page = templates.get_template("report.html")
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # a column's name may be in any script
        return page.render(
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


def _png(panel: Panel) -> str:
    figure = matplotlib.figure.Figure(panel.size, DPI, layout="constrained")
    canvas = FigureCanvasAgg(figure)
    panel.draw(figure.add_subplot())
    pixels, size = canvas.print_to_buffer()  # type: ignore[no-untyped-call]
    # A palette makes the page a third of the size.
    image = Image.frombytes("RGBA", size, pixels).convert("RGB")
    image.quantize(method=Image.Quantize.MAXCOVERAGE).save(file := io.BytesIO(), "png")
    return "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()
