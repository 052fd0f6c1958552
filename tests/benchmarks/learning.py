"""The reference solution against libraries, in CPU time on one core."""

import time
import timeit

import numpy as np
import report_numbers
from sklearn.ensemble import AdaBoostClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from boosting import adaboost
from cross_validation import cv_grid, make_folds
from data import load
from marginkit.assignment.manifest import DataSet
from support import ROOT

# rows, features, rounds
SHAPES = [
    (500, 2, 400),
    (500, 20, 400),
    (5000, 5, 200),
    (20_000, 20, 50),
]


def fastest(action, *args, repeat=3):
    with threadpool_limits(1):
        timer = timeit.Timer(lambda: action(*args), timer=time.process_time)
        return min(timer.repeat(repeat, number=1))


def shell(n, d, decimals):
    """A noisy ball inside a shell. Rounding makes values repeat."""
    rng = np.random.default_rng(n + d)
    X = rng.normal(size=(n, d)).round(decimals)
    radius = (X**2).sum(axis=1) + rng.normal(size=n)
    return X, np.where(radius > np.median(radius), 1, -1)


def boosting(folder):
    for n, d, rounds in SHAPES:
        X, y = shell(n, d, 2)
        ours = fastest(adaboost, X, y, rounds)
        peer = AdaBoostClassifier(n_estimators=rounds)
        work = f"adaboost {n:,} × {d}, {rounds} rounds, s, against scikit-learn"
        yield work, ours, fastest(peer.fit, X, y, repeat=1 + (n < 10_000)), 25
        assert len(peer.estimators_) == rounds


def grid_search(folder):
    sets = [
        (load(ROOT, DataSet(file=f"data/sets/{name}.txt")), 10)
        for name in ("ribbon", "mixture_train")
    ]
    shells = [(shell(200, 2, 6), 10), (shell(500, 2, 6), 10), (shell(1500, 10, 6), 4)]
    problems = [(rows.X, rows.y, side) for rows, side in sets]
    for X, y, side in problems + [(X / 4, y, side) for (X, y), side in shells]:
        n, d = X.shape
        folds = make_folds(n, 10, np.random.default_rng(0))
        values = np.logspace(-1, 3, side).tolist()
        splits = [(np.delete(np.arange(n), fold), fold) for fold in folds]
        search = GridSearchCV(SVC(), {"C": values, "gamma": values}, cv=splits, refit=False)
        peer = fastest(search.fit, X, y, repeat=1)
        found = []
        ours = fastest(lambda: found.append(cv_grid(X, y, folds, values, values)), repeat=1)  # noqa: B023
        gap = np.abs(found[0].ravel() - 1 + search.cv_results_["mean_test_score"]).max() * n
        work = f"cv_grid {n:,} × {d}, {side}² cells, within {gap:.0f} rows, s, against GridSearchCV"
        yield work, ours, peer, 2


def report(folder):
    yield "the report's numbers, s, against a scikit-learn script", *report_numbers.measure(), 4
