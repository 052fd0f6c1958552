"""Parts 5 and 6."""

import math
import random
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.random import Generator

from marginkit.checking.api import alternative
from med import best_pair, med_predict
from records import Array, Committee


@alternative("5.1")
def means_by_a_product(X: Array, y: Array) -> Any:
    return tuple((y == label) @ X / np.sum(y == label) for label in (1, -1))


@alternative("5.2")
def linear_discriminant(prototypes: Array, X: Array) -> Any:
    plus, minus = prototypes
    return np.where((X - (plus + minus) / 2) @ (plus - minus) >= 0, 1.0, -1.0)


@alternative("5.2")
def nearest_by_norm(prototypes: Array, X: Array) -> Any:
    return 1 - 2 * np.linalg.norm(X[:, None] - prototypes, axis=2).argmin(axis=1)


@alternative("5.3")
def last_of_the_tied_pairs(X: Array, y: Array, pairs: Array) -> Any:
    rates = []
    for pair in pairs:
        others = [i for i in range(len(y)) if i not in pair]
        wrong = sum(int(med_predict(X[pair], X[[i]])[0] != y[i]) for i in others)
        rates.append(Fraction(wrong, len(others) or 1))
    best = min(reversed(range(len(pairs))), key=rates.__getitem__)
    return np.int16(best), rates[best]


@alternative("5.4")
def pairs_drawn_one_at_a_time(X: Array, y: Array, q: int, rng: Generator) -> Any:
    chance = random.Random(int(rng.integers(2**62)))
    plus, minus = (np.flatnonzero(y == label).tolist() for label in (1, -1))
    pairs = [[chance.choice(plus), chance.choice(minus)] for _ in range(q)]
    return X[pairs[best_pair(X, y, np.array(pairs))[0]]].tolist()


@alternative("5.4")
def pairs_from_one_number(X: Array, y: Array, q: int, rng: Generator) -> Any:
    plus, minus = np.flatnonzero(y > 0), np.flatnonzero(y < 0)
    i, j = np.divmod((rng.random(q) * len(plus) * len(minus)).astype(int), len(minus))
    pairs = np.column_stack([plus[i], minus[j]])
    return X[pairs[last_of_the_tied_pairs(X, y, pairs)[0]]]


@alternative("6.1")
def subsets_rounded_up_as_lists(
    X: Array, y: Array, fit: Callable[[Array, Array], Array], rng: Generator
) -> Any:
    shuffled = rng.permutation(len(y)).tolist()

    def take(among: Array, count: float) -> list[int]:
        return [i for i in shuffled if among[i]][: math.ceil(count)]

    def member(rows: list[int]) -> Array:
        return fit(X[rows], y[rows]) if {1, -1} <= set(y[rows]) else first.copy()

    d1 = take(y < 0, np.sum(y < 0) / 4) + take(y > 0, np.sum(y > 0) / 4)
    first = fit(X[d1], y[d1])
    rng.shuffle(shuffled)
    is_wrong = med_predict(first, X) != y
    d2 = take(is_wrong, is_wrong.sum() / 2) + take(~is_wrong, is_wrong.sum() / 2)
    second = member(d2)
    d3 = take(med_predict(first, X) != med_predict(second, X), len(y))
    return np.array([first, second, member(d3)]), (d1, d2, d3)


@alternative("6.2")
def third_member_breaks_ties(committee: Committee, X: Array) -> Any:
    first, second, third = (med_predict(member, X) for member in committee.members)
    return np.where(first == second, first, third)
