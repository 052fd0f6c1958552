"""Reading a result in any form that the handout allows, and comparing it with the right one.

The report reads results with these same functions.
"""

from collections.abc import Sequence
from numbers import Real
from typing import Any

import numpy as np

from checks.public.tolerances import CLOSE
from marginkit.checking.api import Wrong, slip
from records import Array, Committee, Ensemble, Stump, Svm

SHAPE = "the result has the shape that the docstring gives"


def numbers(value: Any, shape: tuple[int, ...] | None, what: str = "The result") -> Array:
    """A float array of this shape. None is a vector of any length.

    An extra or a missing axis of length 1 is charged to the SHAPE check, and put right here.
    """
    try:
        array = np.asarray(value)
    except ValueError:
        raise Wrong(f"{what} should be an array, but its rows differ in length.") from None
    is_real = array.dtype.kind in "biuf" or all(isinstance(item, Real) for item in array.flat)
    if not is_real:
        hint = " Is a return statement missing?" if value is None else ""
        raise Wrong(f"{what} should be {'a number' if shape == () else 'numbers'}.{hint}")
    if shape is None:
        shape = (array.size,)
    if array.shape != shape:
        wanted = "be one number" if shape == () else f"have shape {shape}"
        message = f"{what} should {wanted}, but it has shape {array.shape}."
        long_axes = tuple(length for length in shape if length != 1)
        if array.ndim == len(shape) or array.squeeze().shape != long_axes:
            raise Wrong(message)
        slip(SHAPE, Wrong(message, symptom="shape"))
    return array.astype(float).reshape(shape)


def number(value: Any, what: str = "The result") -> float:
    return float(value) if type(value) in (int, float) else float(numbers(value, (), what))


def indices(value: Any, n: int, what: str) -> Array:
    rows = numbers(value, None, what)
    if not ((rows >= 0) & (rows < n) & (rows == np.round(rows))).all():
        raise Wrong(f"{what} should hold whole numbers from 0 to {n - 1}.", symptom="no indices")
    return rows.astype(int)


def rows_of(X: Array, vectors: Array, what: str) -> Array:
    """Which row of X each vector is."""
    gaps = np.abs(vectors[:, np.newaxis] - X).sum(axis=2)
    if not gaps.min(axis=1).max(initial=0) <= X.shape[1] * CLOSE * (1 + np.abs(X).max()):
        raise Wrong(f"{what} should be one of the rows of X.", symptom="not rows")
    return np.asarray(gaps.argmin(axis=1))


def items(value: Any, what: str, count: int | None = None) -> list[Any]:
    """The parts of a tuple, a record or a list. `what` describes the whole."""
    is_sequence = isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim)
    if not is_sequence or count not in (None, len(value)):
        hint = " Is a return statement missing?" if value is None else ""
        raise Wrong(f"Expected {what}.{hint}")
    return list(value)


def stump(value: Any, d: int) -> Stump:
    fields = items(value, "a Stump(dimension, threshold, polarity)", 3)
    dimension, threshold, polarity = (number(field, "Each field of a Stump") for field in fields)
    if dimension not in range(d):
        raise Wrong(f"A stump's dimension should be from 0 to {d - 1}, but it is {dimension:g}.")
    if polarity not in (-1, 1) or threshold != threshold:
        raise Wrong("A stump needs a polarity of -1 or +1, and a threshold that is not NaN.")
    return Stump(int(dimension), threshold, int(polarity))


def svm(value: Any, d: int) -> Svm:
    vectors, coefficients, bias, gamma = items(value, "an Svm of four fields", 4)
    coefficients = numbers(coefficients, None, "Svm.coefficients")
    vectors = numbers(
        vectors, (len(coefficients), d), "Svm.support_vectors, a row per coefficient,"
    )
    return Svm(vectors, coefficients, number(bias, "Svm.bias"), number(gamma, "Svm.gamma"))


def ensemble(value: Any, d: int) -> Ensemble:
    listed, alphas = items(value, "an Ensemble(stumps, alphas)", 2)
    stumps = [stump(each, d) for each in items(listed, "Ensemble.stumps to be a list")]
    alphas = numbers(alphas, (len(stumps),), "Ensemble.alphas, one for each stump,")
    if not np.isfinite(alphas).all():
        raise Wrong("Every alpha should be finite.", symptom="not finite")
    return Ensemble(stumps, alphas)


def committee(value: Any, n: int, d: int) -> Committee:
    members, subsets = items(value, "a Committee(members, subsets)", 2)
    members, subsets = items(members, "three members", 3), items(subsets, "three subsets", 3)
    return Committee(
        [numbers(member, (2, d), f"h{i}") for i, member in enumerate(members, 1)],
        [indices(rows, n, f"D{i}") for i, rows in enumerate(subsets, 1)],
    )


def position(value: Any, grid: Sequence[float], name: str) -> int:
    """Where in the grid the value is."""
    gaps = np.abs(number(value, name) / np.array(grid) - 1)
    if not gaps.min() <= CLOSE:
        raise Wrong(f"{name} should be one of {list(grid)}, but it is {number(value):g}.")
    return int(gaps.argmin())


def expect_between(value: Any, low: Any, high: Any, what: str, tolerance: float = CLOSE) -> None:
    """Every entry of `value` lies in its range, give or take the tolerance."""
    low, high = np.asarray(low, dtype=float), np.asarray(high, dtype=float)
    expected = (low + high) / 2
    try:
        actual = numbers(value, low.shape, what)
    except Wrong as wrong:
        wrong.expected = expected
        raise
    slack = tolerance * (1 + np.abs(expected))
    is_right = (actual >= low - slack) & (actual <= high + slack)
    if not is_right.all():
        at = tuple(np.argwhere(~is_right)[0].tolist())
        where = f" at {list(at)}" if at else ""
        wanted = (
            f"{low[at]:.6g}" if low[at] == high[at] else f"from {low[at]:.6g} to {high[at]:.6g}"
        )
        raise Wrong(
            f"{what}{where} should be {wanted}, but it is {actual[at]:.6g}.", expected, actual
        )


def expect(value: Any, right: Any, what: str = "The result", tolerance: float = CLOSE) -> None:
    expect_between(value, right, right, what, tolerance)
