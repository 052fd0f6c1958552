"""From named arrays to features and labels: which variable is which."""

import re

import numpy as np

from data.cells import LABEL_NAMES, tidy
from data.dataset import BadDataFile, Rows, listed
from data.grid import Grid
from marginkit.assignment.manifest import DataSet
from records import Array

# Two matrices with such names are parts of one data set, not its classes.
PART = re.compile(r"train|test|val|trn|tst|lbl|label|target|^(x|y|tr|te|ts)$", re.IGNORECASE)


def read_variables(variables: dict[str, Array], spec: DataSet, kind: str) -> Rows:
    """Read X and y under any names, or one matrix for each class."""
    if spec.label is None:
        label = _named(variables, {"y"}) or _named(variables, LABEL_NAMES)
    elif not (label := _named(variables, {str(spec.label)})):
        raise BadDataFile(f"--label {spec.label} is none of its variables: {_contents(variables)}.")
    vectors = [name for name, array in variables.items() if array.ndim == 1]
    if label is None and len(variables) == 2 and len(vectors) == 1:
        label = vectors[0]

    if label is not None and (features := _features(variables, label)):
        labels = as_labels(variables[label], label)
        X = _by_rows(variables[features], len(labels))
        turned = variables[features].ndim == 2 and X.shape != variables[features].shape
        layout = f"the features are {features}{', transposed' * turned}, and the labels {label}"
        used, positive = [features, label], None
    elif spec.label is None and (used := _class_matrices(variables)):
        parts = [variables[name].reshape(len(variables[name]), -1) for name in used]
        X, labels = np.vstack(parts), np.repeat(used, list(map(len, parts))).tolist()
        layout = f"one matrix for each class, {listed(used)}"
        positive = _named(variables, {"a"}) if _named(variables, {"b"}) else None
    else:
        for name, array in variables.items():
            if _is_one_hot(array) and array.shape[1] > 2:
                as_labels(array, name)  # refuses it, with the true cause
        raise BadDataFile(
            f"it holds {_contents(variables)}, and no two-class data set is evident. Save a matrix "
            "X with a vector y of as many labels, or one matrix for each class, a and b."
        )
    notes = [f"{kind}: {layout}."]
    if unused := [name for name in variables if name not in used]:
        notes.append(f"Not used: {listed(unused)}.")
    return Rows(X, labels, range(1, len(X) + 1), notes, positive=positive)


def as_grid(variables: dict[str, Array], kind: str) -> Grid:
    """A file's only matrix, to be read as a table."""
    ((name, array),) = variables.items()
    cells = [list(map(_spelled, row)) for row in array.reshape(len(array), -1).tolist()]
    return Grid([], dict(enumerate(cells, 1)), [f"{kind} with one matrix, {name}."])


def as_labels(array: Array, name: str) -> list[str]:
    if _is_one_hot(array):
        if array.shape[1] > 2:
            raise BadDataFile(
                f"{name} marks {array.shape[1]} classes, and the report needs exactly two. Save "
                "the rows of two of them as X, with their labels as y."
            )
        array = array.argmax(axis=1) + 1
    if array.ndim != 1:
        raise BadDataFile(f"{name} is {_shape(array)}. Labels must be a vector, one for each row.")
    return list(map(_spelled, array.tolist()))


def _features(variables: dict[str, Array], label: str) -> str | None:
    fitting = {
        name: array
        for name, array in variables.items()
        if name != label and _is_numeric(array) and len(variables[label]) in array.shape
    }
    return next(iter(fitting)) if len(fitting) == 1 else _named(fitting, {"x"})


def _class_matrices(variables: dict[str, Array]) -> list[str]:
    names = [name for name, array in variables.items() if _is_numeric(array) and array.ndim == 2]
    lettered = [_named(variables, {letter}) for letter in "abc"]
    if all(lettered[:2]):
        names = [name for name in lettered if name and _is_numeric(variables[name])]
    widths = {variables[name].shape[1:] for name in names}
    return names if len(names) > 1 and len(widths) == 1 and not any(map(PART.search, names)) else []


def _named(variables: dict[str, Array], wanted: set[str]) -> str | None:
    folded = {name.casefold() for name in wanted}
    found = [name for name in variables if name in wanted]
    found = found or [name for name in variables if name.split(".")[-1].casefold() in folded]
    return found[0] if len(found) == 1 else None


def _by_rows(array: Array, n: int) -> Array:
    return (array if len(array) == n else array.T).reshape(n, -1)


def _is_numeric(array: Array) -> bool:
    return array.dtype.kind == "f" and array.ndim <= 2


def _is_one_hot(array: Array) -> bool:
    is_binary = array.ndim == 2 and _is_numeric(array) and np.isin(array, (0, 1)).all()
    return bool(is_binary and (array.sum(axis=1) == 1).all())


def _spelled(value: object) -> str:
    return tidy(value) if isinstance(value, str) else str(value).removesuffix(".0")


def _shape(array: Array) -> str:
    return " × ".join(map(str, array.shape)) if array.ndim > 1 else f"{len(array)} values"


def _contents(variables: dict[str, Array]) -> str:
    described = (f"{name} ({_shape(array)})" for name, array in variables.items())
    return listed(described, most=10) or "no matrix"
