"""A line of a module, as its author sees it: in a script, or in a notebook's cell."""

import bisect
from collections.abc import Sequence


def place(path: str, cells: Sequence[Sequence[int]], line: int) -> str:
    """`cells` holds (first line, cell number) for each cell of a notebook."""
    if not cells:
        return f"{path}, line {line}"
    first, number = cells[max(bisect.bisect_right(cells, line, key=lambda cell: cell[0]) - 1, 0)]
    return f"{path}, cell {number}, line {line - first + 1}"


def path_from(root: str, path: str) -> str:
    """Where a handed-in file lies in the scratch folder, which stands for the folder `root`."""
    is_inside = not root or path.startswith(f"{root}/")
    return path.removeprefix(f"{root}/") if is_inside else path.rpartition("/")[2]
