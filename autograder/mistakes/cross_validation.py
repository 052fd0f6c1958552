from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.random import Generator

from cross_validation import best_parameters, cv_error, cv_grid, make_folds, tune_and_test
from kernel_svm import svm_scores, train_svm
from marginkit.checking.api import mistake
from records import Array, Svm, Tuned

Grid = Sequence[float]
Folds = Sequence[Array]


@mistake("2.1")
def remainder_dropped(n: int, k: int, rng: Generator) -> Folds:
    """Some rows end up in no fold, as the rows left over do when k does not divide n."""
    return np.split(rng.permutation(n)[: n // k * k], k)


@mistake("2.1")
def extra_fold(n: int, k: int, rng: Generator) -> Folds:
    """When k does not divide n, the rows left over make folds of their own."""
    return np.split(rng.permutation(n), range(n // k, n, n // k))


@mistake("2.1")
def remainder_in_one_fold(n: int, k: int, rng: Generator) -> Folds:
    """The folds' sizes differ by more than 1, as when one fold takes all the rows left over."""
    return np.split(rng.permutation(n), np.arange(1, k) * (n // k))


@mistake("2.1")
def sliding_window(n: int, k: int, rng: Generator) -> Folds:
    """One fold holds nearly all of the one before, as when each starts one row after the last one
    started.
    """
    rows = rng.permutation(n)
    return [rows[i : i + n // k] for i in range(k)]


@mistake("2.1")
def folds_overlap(n: int, k: int, rng: Generator) -> Folds:
    """Some rows are in more than one fold, or twice in one."""
    return np.array_split(rng.integers(n, size=n), k)


@mistake("2.1")
def no_shuffle(n: int, k: int, rng: Generator) -> Folds:
    """The rows are dealt out in their original order. Files often list one class first."""
    return np.array_split(np.arange(n), k)


@mistake("2.1", slip=True)
def global_randomness(n: int, k: int, rng: Generator) -> Folds:
    """The shuffle draws on np.random or on a new generator, not on the rng argument."""
    return np.array_split(np.random.permutation(n), k)


@mistake("2.1", slip=True)
def fixed_seed(n: int, k: int, rng: Generator) -> Folds:
    """The shuffle has a seed of its own, so the rng argument makes no difference."""
    return make_folds(n, k, np.random.default_rng(0))


def _wrong(model: Svm, X: Array, y: Array) -> Array:
    return np.asarray((svm_scores(model, X) >= 0) != (y > 0))


def _rate(X: Array, y: Array, train: Array, test: Array, C: float, gamma: float) -> float:
    return float(_wrong(train_svm(X[train], y[train], C, gamma), X[test], y[test]).mean())


def _others(y: Array, fold: Array) -> Array:
    return np.delete(np.arange(len(y)), fold)


@mistake("2.2")
def trains_on_held_out(X: Array, y: Array, folds: Folds, C: float, gamma: float) -> float:
    """The held-out rows are in the training set too, so this is really the training error."""
    return float(_wrong(train_svm(X, y, C, gamma), X, y).mean())


@mistake("2.2")
def trains_on_fold_alone(X: Array, y: Array, folds: Folds, C: float, gamma: float) -> float:
    """The roles are swapped: the model learns from the one fold and is tested on the rest."""
    return float(np.mean([_rate(X, y, f, _others(y, f), C, gamma) for f in folds]))


@mistake("2.2")
def last_fold_only(X: Array, y: Array, folds: Folds, C: float, gamma: float) -> float:
    """Only the last fold counts. Each pass of the loop overwrites the one before."""
    return _rate(X, y, _others(y, folds[-1]), folds[-1], C, gamma)


@mistake("2.2", slip=True)
def rows_removed_by_value(X: Array, y: Array, folds: Folds, C: float, gamma: float) -> float:
    """Training rows are dropped for being equal to a held-out row, though they are other rows."""
    kept = [~(X[:, np.newaxis] == X[fold]).all(axis=2).any(axis=1) for fold in folds]
    return float(np.mean([_rate(X, y, k, f, C, gamma) for k, f in zip(kept, folds, strict=True)]))


@mistake("2.2")
def column_against_row(X: Array, y: Array, folds: Folds, C: float, gamma: float) -> float:
    """An (n, 1) array is compared with an (n,) array, which broadcasts to every pair of rows."""
    models = [train_svm(X[_others(y, f)], y[_others(y, f)], C, gamma) for f in folds]
    rates = [_wrong(m, X[f], y[f, np.newaxis]).mean() for m, f in zip(models, folds, strict=True)]
    return float(np.mean(rates))


@mistake("2.2")
def accuracy_for_error(X: Array, y: Array, folds: Folds, C: float, gamma: float) -> float:
    """This is the share of held-out rows that are right, not the share that are wrong."""
    return 1 - cv_error(X, y, folds, C, gamma)


@mistake("2.2")
def rates_summed(X: Array, y: Array, folds: Folds, C: float, gamma: float) -> float:
    """The folds' rates are added up and never averaged."""
    return len(folds) * cv_error(X, y, folds, C, gamma)


@mistake("2.3")
def axes_swapped(X: Array, y: Array, folds: Folds, Cs: Grid, gammas: Grid) -> Array:
    """The table is transposed: it has a row for each gamma, and a column for each C."""
    return cv_grid(X, y, folds, Cs, gammas).T


@mistake("2.3")
def folds_redrawn(X: Array, y: Array, folds: Folds, Cs: Grid, gammas: Grid) -> Array:
    """The cells do not all use the folds that were given, so they cannot be compared fairly."""
    rng = np.random.default_rng(0)
    return np.array(
        [[cv_error(X, y, make_folds(len(y), len(folds), rng), C, g) for g in gammas] for C in Cs]
    )


@mistake("2.3")
def c_fixed(X: Array, y: Array, folds: Folds, Cs: Grid, gammas: Grid) -> Array:
    """Every row of the table is the same, because C never changes."""
    return cv_grid(X, y, folds, [1] * len(Cs), gammas)


@mistake("2.3", id="c-fixed")
def first_c_only(X: Array, y: Array, folds: Folds, Cs: Grid, gammas: Grid) -> Array:
    return cv_grid(X, y, folds, [Cs[0]] * len(Cs), gammas)


@mistake("2.3", slip=True)
def grid_sorted(X: Array, y: Array, folds: Folds, Cs: Grid, gammas: Grid) -> Array:
    """The table follows the sorted lists, not the lists as they were given."""
    return cv_grid(X, y, folds, sorted(Cs), sorted(gammas))


@mistake("2.3")
def c_and_gamma_swapped(X: Array, y: Array, folds: Folds, Cs: Grid, gammas: Grid) -> Array:
    """The solver gets each gamma as its C, and each C as its gamma."""
    return cv_grid(X, y, folds, gammas, Cs).T


@mistake("2.4")
def largest_error_chosen(errors: Array, Cs: Grid, gammas: Grid) -> tuple[float, float]:
    """This is the cell with the largest value. The table holds errors, not accuracies."""
    return best_parameters(-errors, Cs, gammas)


@mistake("2.4")
def best_never_updated(errors: Array, Cs: Grid, gammas: Grid) -> tuple[float, float]:
    """The last cell always wins, as when the least error so far is never updated."""
    return Cs[-1], gammas[-1]


@mistake("2.4")
def flat_index_split_wrongly(errors: Array, Cs: Grid, gammas: Grid) -> tuple[float, float]:
    """The flat index is split by the number of rows, though it counts along a row first."""
    i, j = divmod(int(errors.argmin()), len(Cs))
    return Cs[i], gammas[j]


@mistake("2.4")
def indices_for_values(errors: Array, Cs: Grid, gammas: Grid) -> tuple[float, float]:
    """These are the cell's row and column, not its C and gamma."""
    return divmod(int(errors.argmin()), len(gammas))


@mistake("2.4")
def pair_reversed(errors: Array, Cs: Grid, gammas: Grid) -> tuple[float, float]:
    """The pair is (gamma, C), and should be (C, gamma)."""
    return best_parameters(errors.T, gammas, Cs)


def _tested(model: Svm, C: float, X_test: Array, y_test: Array) -> Tuned:
    return Tuned(model, C, int(_wrong(model, X_test, y_test).sum()))


@mistake("2.5")
def chosen_on_test_set(*case: Any) -> Tuned:
    """C and gamma are chosen by the test error, which then no longer tests anything."""
    X, y, X_test, y_test, _, Cs, gammas = case
    tried = [_tested(train_svm(X, y, C, g), C, X_test, y_test) for C in Cs for g in gammas]
    return min(tried, key=lambda tuned: tuned.test_errors)


@mistake("2.5")
def fold_model_kept(*case: Any) -> Tuned:
    """The model is one left over from cross-validation, so it has not seen all the rows."""
    X, y, X_test, y_test, folds, _, _ = case
    model, C, _ = tune_and_test(*case)
    kept = _others(y, folds[-1])
    return _tested(train_svm(X[kept], y[kept], C, model.gamma), C, X_test, y_test)


@mistake("2.5")
def rate_for_count(*case: Any) -> tuple[Svm, float, float]:
    """test_errors is a rate here. It should be a number of rows."""
    model, C, errors = tune_and_test(*case)
    return model, C, errors / len(case[3])


@mistake("2.5")
def training_errors_counted(*case: Any) -> Tuned:
    """The errors are counted on the training rows, not on the test rows."""
    model, C, _ = tune_and_test(*case)
    return _tested(model, C, *case[:2])


@mistake("2.5")
def refit_includes_test_rows(*case: Any) -> Tuned:
    """The model has support vectors that are not rows of X, as when it is trained on test rows."""
    X, y, X_test, y_test = case[:4]
    model, C, _ = tune_and_test(*case)
    everything = np.vstack([X, X_test]), np.concatenate([y, y_test])
    return _tested(train_svm(*everything, C, model.gamma), C, X_test, y_test)
