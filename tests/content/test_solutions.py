"""Seeded property tests of the model answers."""

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

from cross_validation import cv_grid, make_folds
from stumps import best_stump_fast, best_stump_naive


def test_the_fast_search_is_as_good_as_the_naive_one():
    rng = np.random.default_rng(3)
    for _ in range(300):
        n, d = rng.integers(1, 15), rng.integers(1, 4)
        X, y = rng.integers(-2, 3, (n, d)) / 3, rng.choice([-1, 1], n)
        w = rng.dirichlet(np.full(n, 0.3))
        assert best_stump_fast(X, y, w)[1] == pytest.approx(best_stump_naive(X, y, w)[1], abs=1e-12)


def test_the_grid_agrees_with_scikit_learn():
    rng = np.random.default_rng(4)
    X = rng.normal(size=(60, 2))
    y = np.where(X[:, 0] * X[:, 1] + rng.normal(0, 0.2, 60) > 0, 1, -1)
    folds, grid = make_folds(60, 4, rng), {"C": [1e4, 0.1, 1e3, 10], "gamma": [5, 0.5]}
    splits = [(np.delete(np.arange(60), fold), fold) for fold in folds]
    search = GridSearchCV(SVC(), grid, cv=splits).fit(X, y)
    errors = cv_grid(X, y, folds, grid["C"], grid["gamma"])
    assert errors.ravel() == pytest.approx(1 - search.cv_results_["mean_test_score"])
