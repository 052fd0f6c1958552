"""From Markdown to a notebook: each Python block is a code cell, and each heading opens a cell."""

import json
import re
from typing import Any

CODE_BLOCK = re.compile(r"^```python\n(.*?)^```$", re.MULTILINE | re.DOTALL)
BEFORE_HEADING = re.compile(r"^(?=#{1,6} )", re.MULTILINE)


def to_notebook(markdown: str) -> str:
    # Written directly: nbformat draws cell ids at random, and its defaults move with its version.
    cells: list[dict[str, Any]] = []
    for position, piece in enumerate(CODE_BLOCK.split(markdown)):
        if position % 2:
            cells.append({"cell_type": "code", "source": piece})
            cells[-1] |= {"execution_count": None, "outputs": []}
        else:
            texts = BEFORE_HEADING.split(piece)
            cells += [{"cell_type": "markdown", "source": text} for text in texts if text.strip()]
    for number, cell in enumerate(cells, 1):
        lines = cell["source"].strip().splitlines(keepends=True)
        cell |= {"id": f"cell-{number}", "metadata": {}, "source": lines}
    metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python"},
    }
    notebook = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False) + "\n"
