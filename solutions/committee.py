"""Part 6: boosting with a committee of three classifiers."""

from collections.abc import Callable

import numpy as np

from med import med_predict
from records import Array, Committee


def boost_three(
    X: Array, y: Array, fit: Callable[[Array, Array], Array], rng: np.random.Generator
) -> Committee:
    """Fit three classifiers, h1 to h3, on three subsets of the rows, D1 to D3.

    X is (n, d) and y is (n,). fit(X, y) returns (2, d) prototypes. The Committee holds the three
    prototype arrays, and the three subsets as arrays of row indices into X, in any order. No row
    repeats within a subset, but subsets may overlap. A quarter or a half may round either way.

    1. D1 is a random quarter of each class, at least one row of each. h1 is fitted on D1.
    2. D2 is a random half of the rows of X that h1 gets wrong, plus as many random rows that it
       gets right (all of them, if there are fewer). h2 is fitted on D2.
    3. D3 is every row on which h1 and h2 disagree. h3 is fitted on D3.
    4. Where D2 or D3 is empty or holds one class only, its member is h1 again and fit is not
       called. The subset is still reported.
    """
    plus, minus = np.flatnonzero(y == 1), np.flatnonzero(y == -1)
    d1 = np.concatenate([_quarter(plus, rng), _quarter(minus, rng)])
    h1 = fit(X[d1], y[d1])
    first_opinion = med_predict(h1, X)

    wrong, right = np.flatnonzero(first_opinion != y), np.flatnonzero(first_opinion == y)
    half = len(wrong) // 2
    d2 = np.concatenate([rng.permutation(wrong)[:half], rng.permutation(right)[:half]])
    h2 = fit(X[d2], y[d2]) if _has_both_classes(y[d2]) else h1

    d3 = np.flatnonzero(first_opinion != med_predict(h2, X))
    h3 = fit(X[d3], y[d3]) if _has_both_classes(y[d3]) else h1
    return Committee([h1, h2, h3], [d1, d2, d3])


def committee_predict(committee: Committee, X: Array) -> Array:
    """Return the class that most of the three members give to each row.

    X is (n, d). The result is (n,), with values -1 and +1.
    """
    votes = np.array([med_predict(member, X) for member in committee.members])
    return np.where(votes.sum(axis=0) > 0, 1, -1)


def _quarter(rows: Array, rng: np.random.Generator) -> Array:
    """A random quarter of the rows, and at least one."""
    return rng.permutation(rows)[: max(len(rows) // 4, 1)]


def _has_both_classes(labels: Array) -> bool:
    return 1 in labels and -1 in labels
