from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator

from committee import boost_three
from marginkit.checking.api import mistake
from med import med_predict
from records import Array, Committee

Fit = Callable[[Array, Array], Array]


def _boost(X: Array, y: Array, fit: Fit, rng: Generator, slip: str) -> Committee:
    """boost_three, with the named slip."""

    def draw(among: Array, count: int) -> Array:
        rows = np.flatnonzero(among)
        if slip == "replacement" and count and len(rows):
            return rng.choice(rows, count)
        return (rows if slip == "first rows" else rng.permutation(rows))[:count]

    def member(rows: Array, fallback: Array) -> Array:
        can_fit = len(set(y[rows])) == 2 or slip == "no rule"
        return fit(X[rows], y[rows]) if can_fit else fallback

    least = 0 if slip == "no minimum" else 1
    d1 = np.concatenate([draw(y == c, max((y == c).sum() // 4, least)) for c in (1, -1)])
    if slip == "not by class":
        d1 = draw(y != 0, len(y) // 4)
    h1 = fit(X[d1], y[d1])
    is_wrong = med_predict(h1, X) != y
    pool = np.isin(np.arange(len(y)), d1) if slip == "from D1" else y != 0
    count = int((is_wrong & pool).sum()) // (1 if slip == "all errors" else 2)
    rights = {"errors only": 0, "unbalanced": (~is_wrong).sum() // 2}.get(slip, count)
    d2 = np.concatenate([draw(is_wrong & pool, count), draw(~is_wrong & pool, rights)])
    h2 = member(d2, h1)
    disagree = med_predict(h1, X) != med_predict(h2, X)
    d3 = np.flatnonzero(~disagree if slip == "agreements" else disagree)
    if slip == "unused rows":
        d3 = np.setdiff1d(d3, np.concatenate([d1, d2]))
    return Committee([h1, h2, member(d3, h2 if slip == "falls back on h2" else h1)], [d1, d2, d3])


@mistake("6.1")
def d2_errors_only(X: Array, y: Array, fit: Fit, rng: Generator) -> Committee:
    """D2 holds only rows that h1 gets wrong. h2 would just learn to contradict h1."""
    return _boost(X, y, fit, rng, "errors only")


@mistake("6.1")
def d2_unbalanced(X: Array, y: Array, fit: Fit, rng: Generator) -> Committee:
    """D2 is not balanced. h1 should be right on exactly half of it."""
    return _boost(X, y, fit, rng, "unbalanced")


@mistake("6.1")
def d2_all_errors(X: Array, y: Array, fit: Fit, rng: Generator) -> Committee:
    """D2 takes all of h1's errors, where it should take half."""
    return _boost(X, y, fit, rng, "all errors")


@mistake("6.1")
def d2_from_d1(X: Array, y: Array, fit: Fit, rng: Generator) -> Committee:
    """D2 is drawn from the rows of D1. h1's errors are to be found in all of X."""
    return _boost(X, y, fit, rng, "from D1")


@mistake("6.1")
def d1_not_by_class(X: Array, y: Array, fit: Fit, rng: Generator) -> Committee:
    """D1 is a quarter of all the rows together, and not a quarter of each class."""
    return _boost(X, y, fit, rng, "not by class")


@mistake("6.1", slip=True)
def d1_misses_small_class(X: Array, y: Array, fit: Fit, rng: Generator) -> Committee:
    """D1 has the wrong number of rows from a class so small that its quarter rounds down to 0."""
    return _boost(X, y, fit, rng, "no minimum")


@mistake("6.1")
def drawn_with_replacement(X: Array, y: Array, fit: Fit, rng: Generator) -> Committee:
    """A subset holds a row twice, as it can when rows are drawn with replacement."""
    return _boost(X, y, fit, rng, "replacement")


@mistake("6.1", slip=True)
def first_rows_taken(X: Array, y: Array, fit: Fit, rng: Generator) -> Committee:
    """A subset does not depend on rng: it takes the first rows, or has a seed of its own."""
    return _boost(X, y, fit, rng, "first rows")


@mistake("6.1")
def d3_holds_agreements(X: Array, y: Array, fit: Fit, rng: Generator) -> Committee:
    """D3 holds the rows on which h1 and h2 agree. h3 is there to settle disputes."""
    return _boost(X, y, fit, rng, "agreements")


@mistake("6.1")
def d3_skips_used_rows(X: Array, y: Array, fit: Fit, rng: Generator) -> Committee:
    """D3 leaves out some rows on which h1 and h2 disagree. Subsets may overlap."""
    return _boost(X, y, fit, rng, "unused rows")


@mistake("6.1", slip=True)
def no_rule_for_one_class(X: Array, y: Array, fit: Fit, rng: Generator) -> Committee:
    """fit is called on a subset that is empty or has one class, which rule 4 forbids."""
    return _boost(X, y, fit, rng, "no rule")


@mistake("6.1", slip=True)
def fallback_is_h2(X: Array, y: Array, fit: Fit, rng: Generator) -> Committee:
    """Where a subset cannot be fitted, its member is not h1."""
    return _boost(X, y, fit, rng, "falls back on h2")


@mistake("6.1", slip=True)
def subsets_from_global_randomness(X: Array, y: Array, fit: Fit, rng: Generator) -> Committee:
    """The draws come from np.random or from a new generator, not from the rng argument."""
    return boost_three(X, y, fit, np.random.default_rng(np.random.randint(10**9)))


def _votes(committee: Committee, X: Array) -> Any:
    return np.array([med_predict(member, X) for member in committee.members])


@mistake("6.2")
def h3_overrules(committee: Committee, X: Array) -> Array:
    """h3 decides even where h1 and h2 agree."""
    return med_predict(committee.members[2], X)


@mistake("6.2")
def unanimity(committee: Committee, X: Array) -> Array:
    """One of the classes needs all three votes. Two are enough."""
    return np.asarray(_votes(committee, X).min(axis=0))


@mistake("6.2", id="unanimity")
def unanimity_for_minus(committee: Committee, X: Array) -> Array:
    return np.asarray(_votes(committee, X).max(axis=0))


@mistake("6.2")
def vote_total_for_label(committee: Committee, X: Array) -> Array:
    """This is the sum of the votes, and not yet a label."""
    return np.asarray(_votes(committee, X).sum(axis=0))


@mistake("6.2")
def prototypes_averaged(committee: Committee, X: Array) -> Array:
    """The members' prototypes are averaged. Each member should predict, and then they vote."""
    return med_predict(np.mean(np.array(committee.members), axis=0), X)
