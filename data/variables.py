"""The variables in a MAT file (v4 to v7.3) or in Octave's text format, as arrays by name."""

import math
import re
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from data.dataset import BadDataFile, check_size, quoted
from records import Array

OCTAVE_VARIABLE = re.compile(r"^[#%] name: *(\S+) *\n[#%] type: *(.*?) *$", re.MULTILINE)
SAVE_AGAIN = "Save the data again with `save -v7 data.mat X y`."


def read_mat(path: Path) -> dict[str, Array]:
    from scipy.io import matlab

    try:
        with warnings.catch_warnings(action="ignore"):
            if matlab.matfile_version(path)[0] == 2:
                return _arrays(_read_hdf5(path))
            _check_declared_sizes(shape for _, shape, _ in matlab.whosmat(path))
            return _arrays(matlab.loadmat(path, simplify_cells=True))
    except BadDataFile:
        raise
    except Exception as error:  # a damaged file can raise nearly anything
        raise BadDataFile(f"it is not a readable MAT file ({error}). {SAVE_AGAIN}") from None


def is_octave(text: str) -> bool:
    return bool(OCTAVE_VARIABLE.search(text[:1000]))


def read_octave(text: str) -> dict[str, Array]:
    variables = {}
    parts = OCTAVE_VARIABLE.split(text)[1:]
    for name, kind, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        if kind in ("scalar", "bool", "string", "sq_string"):
            continue
        shape = re.findall(r"^[#%] (?:rows|columns): *(\d+)", body, re.MULTILINE)
        try:
            if kind != "matrix" or len(shape) != 2:
                raise ValueError(f"its type is {quoted(kind)}, not a plain matrix")
            cells = re.sub(r"[#%].*", "", body).replace("NA", "nan").split()
            variables[name] = np.array(cells, dtype=float).reshape(*map(int, shape)).squeeze()
        except ValueError as error:
            raise BadDataFile(
                f"Octave's variable {name} is unreadable: {error}. {SAVE_AGAIN}"
            ) from None
    return _arrays(variables)


def _read_hdf5(path: Path) -> dict[str, Any]:
    """Version 7.3. Its libraries are slow to import, and lag behind new versions of Python."""
    try:
        import h5py
        from pymatreader import read_mat as read
    except ImportError:
        raise BadDataFile(f"MAT v7.3 needs the package pymatreader. {SAVE_AGAIN}") from None
    with h5py.File(path) as file:
        _check_declared_sizes(getattr(item, "shape", ())[::-1] for item in file.values())
    return dict(read(path))


def _check_declared_sizes(shapes: Iterable[Any]) -> None:
    """A small compressed file can hold a vast matrix."""
    for rows, *others in filter(None, shapes):
        check_size(rows, math.prod(others))


def _arrays(variables: dict[str, Any]) -> dict[str, Array]:
    """The vectors and matrices of numbers or of words, with those inside structs."""
    arrays: dict[str, Array] = {}
    for name, value in variables.items():
        if name.startswith("__"):
            continue
        if isinstance(value, dict):
            arrays |= {f"{name}.{field}": array for field, array in _arrays(value).items()}
            continue
        if hasattr(value, "toarray"):
            check_size(*value.shape)
            value = value.toarray()
        if isinstance(value, np.ndarray) and value.dtype == object:  # a cell array
            value = value.tolist()
        if isinstance(value, list) and value and all(np.isscalar(item) for item in value):
            value = np.array(value)
        if isinstance(value, np.ndarray) and value.size > 1 and value.dtype.kind in "biufU":
            # Integers become floats at once: MATLAB stores them in types that wrap around.
            arrays[name] = value if value.dtype.kind == "U" else value.astype(float)
    return arrays
