"""A submission's functions, with every result that the contracts allow put into one form."""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.random import Generator

from checks.public import results
from marginkit.assignment.manifest import Task
from marginkit.checking.api import Wrong
from records import Array, Committee, Ensemble, Errors, Svm, Tuned

T = TypeVar("T")
Fit = Callable[[Array, Array], Array]
Grid = Sequence[float]
ROWS_PER_CALL = 2500  # keeps each call's time, memory and reply small
TIMED_SECONDS = 300


class Gap(Exception):
    """Why a result is absent. The status is "missing", "omitted", "failed" or "unsuitable"."""

    def __init__(self, status: str, message: str) -> None:
        super().__init__(message)
        self.status = status


class TaskFunctions:
    """Each method calls the function of its name, and raises Gap if that gives no usable result."""

    def __init__(self, functions: object, tasks: Mapping[str, Task]) -> None:
        self._functions = functions
        self._ids = {task.function: id for id, task in tasks.items()}
        self._too_slow: dict[str, Gap] = {}

    def train_svm(self, X: Array, y: Array, C: float, gamma: float) -> Svm:
        return self._call("train_svm", lambda model: _svm(model, X), X, y, C, gamma)

    def svm_scores(self, model: Svm, X: Array) -> Array:
        return self._by_rows("svm_scores", model, X)

    def gamma_sweep(self, X: Array, y: Array, gammas: Grid) -> Array:
        return self._call("gamma_sweep", lambda r: _rates(r, len(gammas)), X, y, list(gammas))

    def cv_error(self, X: Array, y: Array, folds: list[Array], C: float, gamma: float) -> float:
        return self._call("cv_error", lambda r: float(_rates(r)), X, y, folds, C, gamma)

    def cv_grid(self, X: Array, y: Array, folds: list[Array], Cs: Grid, gammas: Grid) -> Array:
        shape = len(Cs), len(gammas)
        return self._call("cv_grid", lambda r: _rates(r, *shape), X, y, folds, [*Cs], [*gammas])

    def best_parameters(self, errors: Array, Cs: Grid, gammas: Grid) -> tuple[float, float]:
        def on_the_grid(result: Any) -> tuple[float, float]:
            C, gamma = results.items(result, "a pair (C, gamma)", 2)
            return Cs[results.position(C, Cs, "C")], gammas[
                results.position(gamma, gammas, "gamma")
            ]

        return self._call("best_parameters", on_the_grid, errors, list(Cs), list(gammas))

    def tune_and_test(
        self, rows: tuple[Array, Array, Array, Array], folds: list[Array], Cs: Grid, gammas: Grid
    ) -> Tuned:
        def tuned(result: Any) -> Tuned:
            model, C, errors = results.items(result, "a Tuned of three fields", 3)
            return Tuned(_svm(model, rows[0]), float(_numbers(C)), int(_counts(errors)))

        return self._call("tune_and_test", tuned, *rows, folds, list(Cs), list(gammas))

    def adaboost(self, X: Array, y: Array, rounds: int) -> Ensemble:
        def ensemble(result: Any) -> Ensemble:
            stumps, alphas = results.ensemble(result, X.shape[1])
            if not 1 <= len(stumps) <= rounds:
                raise Wrong(f"It has {len(stumps)} stumps, for {rounds} rounds.")
            return Ensemble(stumps, alphas)

        return self._call("adaboost", ensemble, X, y, rounds)

    def staged_scores(self, ensemble: Ensemble, X: Array) -> Array:
        return self._by_rows("staged_scores", ensemble, X, len(ensemble.stumps))

    def scores_after(self, rounds: int, ensemble: Ensemble, X: Array) -> Array:
        """One row of `staged_scores`."""
        shorter = Ensemble(ensemble.stumps[:rounds], ensemble.alphas[:rounds])
        scores: Array = self.staged_scores(shorter, X)[-1]
        return scores

    def loss_curves(self, scores: Array, y: Array) -> tuple[Array, Array]:
        def curves(result: Any) -> tuple[Array, Array]:
            loss, errors = results.items(result, "a pair (loss, errors)", 2)
            return _numbers(loss, len(scores)), _counts(errors, len(scores))

        return self._call("loss_curves", curves, scores, y)

    def posterior(self, scores: Array) -> Array:
        return self._call("posterior", lambda r: _rates(r, *scores.shape), scores)

    def fit_med(self, X: Array, y: Array) -> Array:
        return self._call("fit_med", lambda r: _numbers(r, 2, X.shape[1]), X, y)

    def med_predict(self, prototypes: Array, X: Array) -> Array:
        return self._by_rows("med_predict", prototypes, X)

    def fit_selected_linear(self, X: Array, y: Array, q: int, rng: Generator) -> Array:
        return self._call("fit_selected_linear", lambda r: _numbers(r, 2, X.shape[1]), X, y, q, rng)

    def boost_three(self, X: Array, y: Array, fit: Fit, rng: Generator) -> Committee:
        failures: list[Gap] = []

        def watched_fit(X: Array, y: Array) -> Array:
            try:
                return fit(np.asarray(X), np.asarray(y))
            except Gap as gap:
                failures.append(gap)
                raise

        def committee(result: Any) -> Committee:
            members, subsets = results.committee(result, *X.shape)
            return Committee([_finite(member) for member in members], subsets)

        try:
            return self._call("boost_three", committee, X, y, watched_fit, rng)
        except Gap as gap:
            raise (failures or [gap])[0] from None  # blame the function that really failed

    def committee_predict(self, committee: Committee, X: Array) -> Array:
        return self._by_rows("committee_predict", committee, X)

    def compare(
        self, rows: tuple[Array, Array, Array, Array], C: float, gamma: float, rounds: int
    ) -> Errors:
        return self._call("compare", lambda r: Errors(*_rates(r, 4)), *rows, C, gamma, rounds)

    def seconds(self, name: str, *arguments: object) -> float:
        """The CPU time of one call, which other work on the machine does not lengthen."""

        def timed(*arguments: object) -> float:
            if in_the_sandbox := getattr(self._functions, "timed", None):
                return float(in_the_sandbox(name, *arguments, limit=TIMED_SECONDS)[1])
            start = time.thread_time()
            getattr(self._functions, name)(*arguments)
            return time.thread_time() - start

        return self._call(name, float, *arguments, instead=timed)

    def in_one_trip(
        self, experiment: Callable[..., list[float]], runs: list[Any], *rest: object
    ) -> Array:
        """The rates from experiment(functions, runs, *rest), which is run where the functions are.

        That leaves results as they come. If one does not do, it is all made again call by call.
        """
        try:
            if beside := getattr(self._functions, "run_beside", None):
                return _rates(beside(experiment, runs, *rest), len(runs))
            return _rates(experiment(self._functions, runs, *rest), len(runs))
        except Exception as error:
            if getattr(error, "status", None) == "timeout":
                raise Gap("failed", "Some of the runs did not finish, and were stopped.") from None
            return np.array(experiment(self, runs, *rest))

    def _by_rows(self, name: str, model: object, X: Array, *stages: int) -> Array:
        if len(X) <= ROWS_PER_CALL:
            return self._call(name, lambda r: _numbers(r, *stages, len(X)), model, X)
        pieces = np.array_split(X, 1 + len(X) // ROWS_PER_CALL)
        return np.hstack([self._by_rows(name, model, piece, *stages) for piece in pieces])

    def _call(
        self,
        name: str,
        normalise: Callable[[Any], T],
        *arguments: object,
        instead: Callable[..., object] | None = None,
    ) -> T:
        if name not in self._ids:
            raise Gap("omitted", f"{name} is not part of this assignment.")
        if name in self._too_slow:
            raise self._too_slow[name]
        task = f"Task {self._ids[name]}, {name},"
        try:
            result = (instead or getattr(self._functions, name))(*arguments)
        except Exception as error:
            status = getattr(error, "status", None)  # as the sandbox reports it
            if status == "missing" or isinstance(error, NotImplementedError):
                raise Gap("missing", f"{task} or a function that it calls is unfinished.") from None
            gap = Gap("failed", f"{task} failed: {error if status else repr(error)}")
            if status == "timeout":
                self._too_slow[name] = gap  # so that a hang is waited for once
            raise gap from None
        try:
            return normalise(result)
        except Wrong as wrong:
            message = f"{task} returned a result of the wrong form. {wrong.message}"
            raise Gap("failed", message) from None


# The checks' readers put a result into its form. A report also needs values that it can draw.


def _finite(array: Array) -> Array:
    if not np.isfinite(array).all():
        raise Wrong("It holds NaN or infinity.")
    return array


def _numbers(result: Any, *shape: int) -> Array:
    return _finite(results.numbers(result, shape))


def _rates(result: Any, *shape: int) -> Array:
    rates = _numbers(result, *shape)
    if rates.min() < -1e-9 or rates.max() > 1 + 1e-9:
        raise Wrong("It holds a value outside [0, 1].")
    return rates


def _counts(result: Any, *shape: int) -> Array:
    counts = _numbers(result, *shape)
    if counts.min() < 0 or not np.allclose(counts, counts.round()):
        raise Wrong("A number of rows must be a whole number, not a rate.")
    return counts.round().astype(int)


def _svm(result: Any, X: Array) -> Svm:
    model = results.svm(result, X.shape[1])
    for field in model:
        _finite(np.asarray(field))
    return model
