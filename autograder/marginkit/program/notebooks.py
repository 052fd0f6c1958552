"""The cells of a Jupyter notebook.

Read as plain JSON: a notebook that fails nbformat's validation, as one with a copied cell can,
still holds the student's work.
"""

import json
from typing import Literal, NamedTuple

from marginkit.intake.text import decode

Kind = Literal["code", "markdown", "raw"]


class Cell(NamedTuple):
    number: int  # from 1, counting cells of every kind
    kind: Kind
    source: str
    attachments: object = None  # pasted pictures, as the notebook has them


def read_cells(content: bytes) -> list[Cell]:
    """Raises ValueError, with the reason, if this is not a whole notebook."""
    kinds: dict[str, Kind] = {"code": "code", "markdown": "markdown", "heading": "markdown"}
    try:
        notebook = json.loads(decode(content), strict=False)
        sheets = notebook.get("worksheets", [notebook])  # format 3 had worksheets
        cells = [cell for sheet in sheets for cell in sheet["cells"]]
        return [
            Cell(
                number,
                kinds.get(str(cell.get("cell_type")), "raw"),
                "".join(cell.get("source") or cell.get("input") or "").replace("\r\n", "\n"),
                cell.get("attachments"),
            )
            for number, cell in enumerate(cells, 1)
        ]
    except json.JSONDecodeError as error:
        raise ValueError(f"it is cut short or damaged at line {error.lineno}") from None
    except (AttributeError, KeyError, TypeError, RecursionError):
        raise ValueError("it is not a Jupyter notebook") from None
