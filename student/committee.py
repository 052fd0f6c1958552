"""Part 6: boosting with a committee of three classifiers."""

from collections.abc import Callable

import numpy as np

from med import med_predict
from records import Array, Committee


# Task 6.1 (5 points). Check it with: python -m marginkit check 6.1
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
    raise NotImplementedError("Task 6.1: write this function")


# Task 6.2 (2 points). Check it with: python -m marginkit check 6.2
def committee_predict(committee: Committee, X: Array) -> Array:
    """Return the class that most of the three members give to each row.

    X is (n, d). The result is (n,), with values -1 and +1.
    """
    raise NotImplementedError("Task 6.2: write this function")
