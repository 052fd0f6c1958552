"""The fixed settings of the experiments, shared by the notebook, the answers and the report."""

import random

import numpy as np

from records import Array

SWEEP_GAMMAS = (1, 10, 100, 1000)

# The grid of question W2: ten steps of equal ratio, rounded.
CS = (0.1, 0.278, 0.774, 2.15, 5.99, 16.7, 46.4, 129.0, 359.0, 1000.0)
GAMMAS = CS

# Question W9 tunes both classifiers on the same folds, over fewer settings.
SHARED_FOLDS = 5
COARSE_CS, COARSE_GAMMAS = (1, 10, 100), (1, 3, 10, 30, 100)
MOST_TUNED_ROUNDS = 100

ROUNDS = 400
SHOWN_ROUNDS = (10, 50, 100, 400)

Q = 10
QS = (1, 2, 5, 10, 20, 50)
RUNS = 200
REPEATS = 10  # of 10-fold cross-validation, for the held-out error of these methods


def fixed_folds(y: Array, k: int = 10, seed: int = 0) -> list[Array]:
    """The folds of question W2 for the labels y: the same on every machine and in every year.

    Each class is dealt evenly among them. With fewer than k rows, each row is a fold.
    """
    stream = random.Random(seed)  # Python promises that random() never changes; NumPy does not
    order = np.lexsort((np.array([stream.random() for _ in y]), y))
    return [np.sort(order[start::k]) for start in range(min(k, len(y)))]
