"""Saying how a result differs from the right one, where one plain rule fits every wrong result."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from marginkit.checking.api import Functions, OutOfContract, Wrong
from marginkit.checking.cases import FailedCase
from marginkit.checking.reference import ReferenceFailed

Numbers = NDArray[np.float64]
MAX_ENTRIES = 10_000
LEAST_VALUES = 2  # one number is twice, or one more than, another by chance too often


class Pair(NamedTuple):
    right: Numbers
    yours: Numbers
    sizes: set[int]  # the lengths of the arguments


_RULES: dict[str, Callable[[Numbers], Any]] = {
    "Yours is the transpose of the right result.": lambda right: right.T,
    "Yours is the right result negated.": lambda right: -right,
    "Yours has 0 where the right result has -1.": lambda right: np.where(right == -1, 0, right),
    "Yours is the sign of the right result.": lambda right: np.sign(right),
    "Yours is twice the right result.": lambda right: 2 * right,
    "Yours is half the right result.": lambda right: right / 2,
    "Yours is 100 times the right result.": lambda right: 100 * right,
    "Yours is 1 more than the right result.": lambda right: right + 1,
    "Yours is 1 less than the right result.": lambda right: right - 1,
    "Yours is 1 minus the right result.": lambda right: 1 - right,
    "Yours is the square of the right result.": lambda right: right**2,
    "Yours is the square root of the right result.": lambda right: np.sqrt(right),
}
# Labels fall into these orders by chance, so they are tried only on results of many values.
_ORDERS: dict[str, Callable[[Numbers], Any]] = {
    "Yours is the right result in reverse order.": lambda right: right[::-1],
    "Yours is the right result, sorted.": lambda right: np.sort(right, axis=0),
    "Yours is the right result, sorted from high to low.": lambda r: np.sort(r, axis=0)[::-1],
}


def difference(failures: Sequence[FailedCase], reference: Functions) -> str | None:
    """The first failure is the one that is shown. The others keep a coincidence from passing."""
    if not failures:
        return None
    if order := _fields_out_of_order(failures, reference):
        return order
    pairs = [pair for failed in failures if (pair := _pair(failed))]
    if not _pair(failures[0]):
        return None
    # Labels and other few-valued results need more entries before a rule means anything.
    values = np.concatenate([pair.right.ravel() for pair in pairs])
    if len(np.unique(values[values != 0].round(9))) < LEAST_VALUES:
        return None
    with np.errstate(all="ignore"):
        return next(_sentences(pairs), None)


def _sentences(pairs: list[Pair]) -> Iterator[str]:
    is_varied = any(len(np.unique(pair.right.round(9))) > 2 for pair in pairs)
    for sentence, rule in (_RULES | _ORDERS if is_varied else _RULES).items():
        with suppress(IndexError, np.exceptions.AxisError):  # a single number has no order
            if all(_is_close(rule(pair.right), pair.yours) for pair in pairs):
                yield sentence
    if any(pair.right.shape != pair.yours.shape for pair in pairs):
        return
    if all(any(_is_close(p.right / n, p.yours) for n in p.sizes) for p in pairs):
        yield "Yours is the right result divided by a length, as a rate or a mean is."
    if all(any(_is_close(p.right * n, p.yours) for n in p.sizes) for p in pairs):
        yield "Yours is the right result times a length, as a count or a sum is."
    if is_varied and all(p.right.ndim and len(p.right) > 2 for p in pairs):
        if all(_is_close(p.right[:-1], p.yours[1:]) for p in pairs):
            yield "Yours is the right result shifted by one place: each entry comes one too late."
        if all(_is_close(p.right[1:], p.yours[:-1]) for p in pairs):
            yield "Yours is the right result shifted by one place: each entry comes one too early."
    if is_varied:
        if all(_is_constant(pair.yours - pair.right) for pair in pairs):
            yield "Every entry of yours is off by the same amount."
        if all(_is_constant((p.yours / p.right)[p.right != 0]) and p.yours.any() for p in pairs):
            yield "Every entry of yours is off by the same factor."
    elif all(p.right.size == 1 for p in pairs) and len({float(p.right.sum()) for p in pairs}) > 2:
        ratios = np.array([pair.yours.sum() / pair.right.sum() for pair in pairs])
        if _is_constant(ratios) and ratios[0]:
            yield f"Yours is {ratios[0]:.4g} times the right result."


def _pair(failed: FailedCase) -> Pair | None:
    if not isinstance(failed.error, Wrong) or not failed.call:
        return None
    actual = failed.result if failed.error.actual is None else failed.error.actual
    right, yours = _numbers(failed.error.expected), _numbers(actual)
    sized = [arg for arg in failed.call[1] if isinstance(arg, list | tuple | np.ndarray)]
    sizes = {n for arg in sized for n in getattr(arg, "shape", None) or [len(arg)] if n > 1}
    return None if right is None or yours is None else Pair(right, yours, sizes)


def _fields_out_of_order(failures: Sequence[FailedCase], reference: Functions) -> str | None:
    answers = [(right, f.result) for f in failures[:4] if (right := _right_tuple(f, reference))]
    if not answers or len({len(right) for right, _ in answers}) > 1:
        return None
    count = len(answers[0][0])
    fitting = [
        order
        for order in permutations(range(count))
        if all(_has_order(right, yours, order) for right, yours in answers)
    ]
    if not fitting or tuple(range(count)) in fitting:
        return None
    names = getattr(answers[0][0], "_fields", None)
    wanted = f" The right order is {', '.join(names)}." if names else ""
    return f"Yours has the right values, in another order.{wanted}"


def _right_tuple(failed: FailedCase, reference: Functions) -> tuple[Any, ...] | None:
    if not failed.call or not isinstance(failed.result, tuple) or not 1 < len(failed.result) < 6:
        return None
    function, args = failed.call
    if any(callable(arg) or isinstance(arg, np.random.Generator) for arg in args):
        return None  # the student's call has used them up
    with suppress(OutOfContract, ReferenceFailed):
        right = getattr(reference, function)(*args)
        return right if isinstance(right, tuple) and len(right) == len(failed.result) else None
    return None


def _has_order(right: tuple[Any, ...], yours: Any, order: tuple[int, ...]) -> bool:
    pairs = [(_numbers(right[index]), _numbers(yours[at])) for at, index in enumerate(order)]
    return all(one is not None and two is not None and _is_close(one, two) for one, two in pairs)


def _numbers(value: Any) -> Numbers | None:
    with suppress(ValueError, TypeError):
        array = np.asarray(value)
        if array.dtype.kind in "biuf" and 0 < array.size <= MAX_ENTRIES:
            return array.astype(float)
    return None


def _is_close(one: Numbers, other: Numbers) -> bool:
    return np.shape(one) == np.shape(other) and bool(np.allclose(one, other, 1e-3, 1e-9))


def _is_constant(values: Numbers) -> bool:
    return not values.size or bool(
        np.isfinite(values).all() and np.allclose(values, values.flat[0])
    )
