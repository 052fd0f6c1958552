"""Simpler versions of a failing case, all within the contract."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from marginkit.checking.api import Case
from records import Array, Ensemble, Svm

ROLES = (
    *("X", "y", "w", "v", "folds", "pairs", "S", "Z", "u", "P", "grid", "count"),
    *("stump", "svm", "ensemble", "committee", "script", "-"),
)


def simpler(roles: str) -> Callable[[Case], Iterator[Case]]:
    """`roles` says what each argument is. Any later ones, and those marked `-`, are left alone.

    X rows, and what goes with them: y labels of both classes, w weights, v any other vector,
    folds, pairs, and S, whose columns do. Z other rows, with their labels u. P rows that must
    stay. grid, a list to shorten. count, an integer to lower. A record: stump, svm, ensemble,
    committee. script, the prototypes that `fit` will return.
    """
    names = roles.split()
    for name in names:
        if name not in ROLES:
            raise ValueError(
                f'simpler("{roles}"): there is no role "{name}". The roles are: {" ".join(ROLES)}'
            )

    def candidates(case: Case) -> Iterator[Case]:
        named = dict(enumerate(names))
        for change in _changes(dict(zip(names, case, strict=False))):
            new = tuple(change(named.get(i, "-"), value) for i, value in enumerate(case))
            is_new = any(_differ(a, b) for a, b in zip(case, new, strict=True))
            if is_new and _is_valid(dict(zip(names, new, strict=False))):
                yield new

    return candidates


Change = Callable[[str, Any], Any]


def _changes(case: dict[str, Any]) -> Iterator[Change]:
    """The boldest first."""
    yield _only("count", lambda count: max(count // 2, 1))
    yield _only("count", lambda count: max(count - 1, 1))
    yield _only("grid", lambda grid: grid[: max(len(grid) - 1, 1)])
    yield _only("grid", lambda grid: grid[min(len(grid) - 1, 1) :])
    yield _only("ensemble", _fewer_stumps)
    yield _only("svm", _fewer_vectors)
    yield _only("S", lambda scores: scores[: max(len(scores) - 1, 1)])
    for role in ("Z", "X", "v"):
        if role in case and (role != "v" or "X" not in case):
            yield from (_keep_rows(role, keep) for keep in _subsets(len(case[role])))
    if "X" in case and "w" in case:  # a sort may put equal values in another order among fewer rows
        yield from (_keep_rows("X", keep[::-1]) for keep in _subsets(len(case["X"])))
    if "X" in case and not case.keys() & {"stump", "ensemble", "committee", "script"}:
        yield from map(_keep_columns, _subsets(case["X"].shape[1]))
    yield _only("pairs", lambda pairs: pairs[1:])
    yield _only("pairs", lambda pairs: pairs[:-1])
    yield _only("w", lambda w: np.full(len(w), 1 / len(w)))
    yield _only("w", lambda w: _scaled(np.round(w * 10)))
    yield lambda role, value: np.round(value) + 0.0 if role in ("X", "Z", "P", "S") else value
    yield _only("X", _ranks)


def _only(wanted: str, change: Callable[[Any], Any]) -> Change:
    return lambda role, value: change(value) if role == wanted else value


def _subsets(n: int) -> Iterator[Array]:
    """Leave out a half, then a quarter, and so on down to one."""
    size = n // 2
    while size:
        for start in range(0, n, size):
            yield np.delete(np.arange(n), slice(start, start + size))
        size //= 2


def _keep_rows(owner: str, keep: Array) -> Change:
    def change(role: str, value: Any) -> Any:
        if owner == "Z":
            return value[keep] if role in ("Z", "u") else value
        if role == "folds":
            renumbered = [np.searchsorted(keep, fold[np.isin(fold, keep)]) for fold in value]
            return [fold for fold in renumbered if len(fold)]
        if role == "pairs":
            return np.searchsorted(keep, value[np.isin(value, keep).all(axis=1)])
        if role == "S":
            return value[:, keep]
        if role == "w":
            return _scaled(value[keep])
        return value[keep] if role in ("X", "y", "v") else value

    return change


def _keep_columns(keep: Array) -> Change:
    def change(role: str, value: Any) -> Any:
        if role == "svm":
            return value._replace(support_vectors=value.support_vectors[:, keep])
        return value[:, keep] if role in ("X", "Z", "P") else value

    return change


def _fewer_vectors(model: Svm) -> Svm:
    m = max(len(model.coefficients) - 1, 2)
    return Svm(model.support_vectors[:m], model.coefficients[:m], model.bias, model.gamma)


def _fewer_stumps(ensemble: Ensemble) -> Ensemble:
    rounds = max(len(ensemble.stumps) - 1, 1)
    return Ensemble(ensemble.stumps[:rounds], ensemble.alphas[:rounds])


def _ranks(X: Array) -> Array:
    return np.column_stack([np.unique(x, return_inverse=True)[1] for x in X.T]).astype(float)


def _scaled(w: Array) -> Array:
    return w / (float(w.sum()) or 1)


def _differ(old: Any, new: Any) -> bool:
    if isinstance(old, list | tuple):
        return len(old) != len(new) or any(map(_differ, old, new))
    return old is not new and not np.array_equal(old, new)


def _is_valid(case: dict[str, Any]) -> bool:
    if "w" in case and not case["w"].any():
        return False
    if "pairs" in case and not len(case["pairs"]):
        return False
    if "folds" in case:
        sizes = [len(fold) for fold in case["folds"]]
        is_even = max(sizes) - min(sizes) <= 1
        return is_even and all(len(set(np.delete(case["y"], f))) == 2 for f in case["folds"])
    return "y" not in case or len(set(case["y"])) == 2
