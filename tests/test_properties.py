"""Seeded property tests of the parts that see arbitrary input."""

import ast
import contextlib
import random

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

import records
from cross_validation import cv_grid, make_folds
from marginkit.program.repair import Repairs
from marginkit.sandbox import wire
from samples import SOLUTIONS
from stumps import best_stump_fast, best_stump_naive

RECORDS = {"Stump": records.Stump}


def random_value(chance, depth=0):
    plain = [None, True, -3, 10**30, 0.1, float("inf"), "é\ud800", b"\0", records.Stump(1, 0.5, -1)]
    shape = [chance.randrange(3) for _ in range(chance.randrange(4))]
    array = np.arange(np.prod(shape, dtype=int)).reshape(shape).astype(chance.choice("?bIqfd"))
    inner = [random_value(chance, depth + 1) for _ in range(chance.randrange(4) * (depth < 3))]
    return chance.choice([chance.choice(plain), array, array.T, inner, tuple(inner), {"k": inner}])


def test_values_cross_the_pipe_unchanged():
    chance = random.Random(0)
    for _ in range(500):
        value = random_value(chance)
        message = wire.encode(value)
        copy = wire.decode(message, RECORDS)
        np.testing.assert_equal(copy, value)
        assert wire.encode(copy) == message  # so the types and shapes are the same too


def test_a_damaged_message_is_data_or_malformed_and_nothing_else():
    chance, refused = random.Random(1), 0
    for _ in range(5000):
        message = bytearray(wire.encode([random_value(chance), np.random.default_rng(0)]))
        for _ in range(chance.randint(1, 3)):
            message[chance.randrange(len(message))] = chance.choice(b'0159-,[]"{}e.')
        refused += 1
        with contextlib.suppress(wire.Malformed):
            wire.decode(bytes(message), RECORDS)
            refused -= 1
    assert 1000 < refused < 5000


def test_a_generator_carries_on_from_where_it_was():
    rng = np.random.default_rng(5)
    rng.integers(9, dtype=np.uint32)
    assert (
        wire.decode(wire.encode(rng), {}).integers(2**31, size=5).tolist()
        == rng.integers(2**31, size=5).tolist()
    )


@pytest.mark.parametrize("name", ["boosting.py", "cross_validation.py"])
def test_one_slip_of_the_keys_costs_at_most_one_function(name):
    def functions(text):
        return {ast.dump(n) for n in ast.parse(text).body if isinstance(n, ast.FunctionDef)}

    chance, text = random.Random(2), SOLUTIONS[name]
    whole = functions(text)
    for _ in range(150):
        at = chance.randrange(len(text))
        slip = chance.choice(["", "(", ")", '"', ":", " ", "\t", "$", "]"])
        if slip in (")", "]") and text.startswith("\ndef ", at - 1):
            continue  # a bracket in the first column reads as the end of the block above
        repaired = Repairs().apply(text[:at] + slip + text[at + (text[at] != "\n") :], str)
        assert repaired.count("\n") == text.count("\n")
        assert len(whole - functions(repaired)) <= 1, (at, slip)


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
