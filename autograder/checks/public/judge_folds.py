"""Judging make_folds. Each property is judged apart, so that each can earn its own points."""

import numpy as np

from checks.public.results import indices, items
from marginkit.checking.api import Functions, Wrong
from records import Array


def disjoint(submission: Functions, n: int, k: int, seed: int) -> list[Array]:
    """The least that any check asks: k folds or more, with most rows in one and none in two."""
    result = submission.make_folds(n, k, np.random.default_rng(seed))
    folds = [indices(fold, n, "A fold") for fold in items(result, "a list of index arrays")]
    if len(folds) < k:
        raise Wrong(
            f"There should be {k} folds, but there are {len(folds)}.", symptom="fewer folds"
        )
    uses = np.bincount(np.concatenate(folds), minlength=n)
    if uses.max() > 1:
        slides = set(folds[0][1:]) <= set(folds[1])
        message = f"Row {uses.argmax()} is held out {uses.max()} times, and should be once."
        raise Wrong(message, symptom="slides" if slides else "repeats")
    if uses.sum() <= n / 2:
        raise Wrong(f"The folds hold only {uses.sum()} of the {n} rows.", symptom="few rows")
    return folds


def complete(submission: Functions, n: int, k: int, seed: int) -> list[Array]:
    folds = disjoint(submission, n, k, seed)
    if left_out := set(range(n)) - set(np.concatenate(folds).tolist()):
        raise Wrong(f"Row {min(left_out)} is in no fold.", symptom="left out")
    return folds


def even(submission: Functions, n: int, k: int, seed: int) -> None:
    sizes = [len(fold) for fold in complete(submission, n, k, seed)]
    if len(sizes) > k:
        raise Wrong(f"There should be {k} folds, but there are {len(sizes)}.", symptom="more folds")
    if max(sizes) - min(sizes) > 1:
        raise Wrong(f"The sizes {sizes} differ by more than 1.", symptom="uneven")


def shuffled(submission: Functions, n: int, k: int, seed: int) -> None:
    """For folds of several rows, where chance cannot space every fold's rows evenly."""
    if all(len(set(np.diff(np.sort(fold)))) <= 1 for fold in disjoint(submission, n, k, seed)):
        raise Wrong("The rows are dealt out in order, and not shuffled.", symptom="in order")


def drawn_from_rng(submission: Functions, n: int, k: int, seed: int) -> None:
    def partition(seed: int) -> list[list[int]]:
        return sorted(sorted(fold.tolist()) for fold in disjoint(submission, n, k, seed))

    first = partition(seed)
    if partition(seed) != first:
        message = "The same rng state gave different folds. Take all randomness from rng."
        raise Wrong(message, symptom="not repeatable")
    if all(partition(seed + step) == first for step in range(1, 7)):
        message = "Seven different generators all put the same rows together."
        raise Wrong(message, symptom="one shuffle")
