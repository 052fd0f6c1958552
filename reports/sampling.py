"""Choosing rows: subsamples of big files, splits, and scaling that no test row can influence."""

from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np
from numpy.random import Generator

from data import Dataset
from marginkit.errors import UserError
from records import Array

MOST_ROWS, MOST_VALUES, MOST_FEATURES = 6000, 300_000, 25_000
LEAST_PER_CLASS = 5  # to hold rows out for testing, and then again for tuning
TEST_SHARE = 0.3


class Split(NamedTuple):
    X: Array
    y: Array
    X_test: Array
    y_test: Array


class Scaling(NamedTuple):
    low: Array | float = 0.0
    span: Array | float = 1.0

    @classmethod
    def to_unit_range(cls, training: Array) -> Self:
        span = np.ptp(training, axis=0)
        return cls(training.min(axis=0), np.where(span > 0, span, 1))

    def apply(self, X: Array) -> Array:
        return (X - self.low) / self.span

    def undo(self, X: Array) -> Array:
        return X * self.span + self.low

    def apply_to(self, split: Split) -> Split:
        return split._replace(X=self.apply(split.X), X_test=self.apply(split.X_test))


def stratified(y: Array, share: float, rng: Generator, least: int = 1) -> Array:
    """The indices of a random share of each class, with at least `least` rows if it has them."""
    classes = [np.flatnonzero(y == label) for label in (1, -1)]
    drawn = [rng.permutation(rows)[: max(round(share * len(rows)), least)] for rows in classes]
    return np.sort(np.concatenate(drawn))


def at_most(rows: int, X: Array, y: Array, rng: Generator) -> tuple[Array, Array]:
    if len(y) <= rows:
        return X, y
    kept = stratified(y, rows / len(y), rng, LEAST_PER_CLASS)
    return X[kept], y[kept]


def hold_out(X: Array, y: Array, rng: Generator) -> Split:
    return without(stratified(y, TEST_SHARE, rng), X, y)


def limited(data: Dataset, rng: Generator) -> tuple[Dataset, list[str]]:
    """The data set, cut down if an SVM would take minutes on it, and notes that say so."""
    if (width := data.X.shape[1]) > MOST_FEATURES:
        raise UserError(
            f"{data.name} has {width:,} features, and the report's limit is {MOST_FEATURES:,}. "
            "Select some of them first."
        )
    rows = int(np.clip(MOST_VALUES // width, 100, MOST_ROWS))
    X, y = at_most(rows, data.X, data.y, rng)
    kept, sizes = replace(data, X=X, y=y), [("rows", len(y), len(data.y))]
    if data.X_test is not None and data.y_test is not None:
        X_test, y_test = at_most(2 * rows, data.X_test, data.y_test, rng)
        kept = replace(kept, X_test=X_test, y_test=y_test)
        sizes.append(("test rows", len(y_test), len(data.y_test)))
    return kept, [
        f"This section uses a random subsample, {used:,} of the {held:,} {what}, to stay quick."
        for what, used, held in sizes
        if used < held
    ]


def count_errors(scores: Array, y: Array) -> Array:
    """The number of wrong rows, along the last axis. A score of exactly 0 means +1."""
    counts: Array = np.sum((scores >= 0) != (y > 0), axis=-1)
    return counts


def without(fold: Array, X: Array, y: Array) -> Split:
    """The split that tests on the rows of one fold."""
    return Split(np.delete(X, fold, axis=0), np.delete(y, fold), X[fold], y[fold])


def can_hold_out(y: Array) -> bool:
    return bool(min((y > 0).sum(), (y < 0).sum()) >= LEAST_PER_CLASS)
