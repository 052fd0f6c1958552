from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.svm import SVC

from kernel_svm import gamma_sweep, rbf_kernel, svm_scores, train_svm
from marginkit.checking.api import mistake
from records import Array, Svm


@mistake("1.1")
def gamma_as_width(X: Array, Z: Array, gamma: float) -> Array:
    """Gamma is used as a width, like sigma. Here a larger gamma makes a narrower bump."""
    return rbf_kernel(X, Z, 1 / (2 * gamma**2))


@mistake("1.1", id="gamma-as-width")
def gamma_divides(X: Array, Z: Array, gamma: float) -> Array:
    return rbf_kernel(X, Z, 1 / gamma)


@mistake("1.1")
def gamma_halved(X: Array, Z: Array, gamma: float) -> Array:
    """The exponent has a factor of 1/2 from the Gaussian density. Gamma already includes it."""
    return rbf_kernel(X, Z, gamma / 2)


@mistake("1.1")
def kernel_ignores_gamma(X: Array, Z: Array, gamma: float) -> Array:
    """The result is the same for every gamma."""
    return rbf_kernel(X, Z, 1)


@mistake("1.1")
def distance_not_squared(X: Array, Z: Array, gamma: float) -> Array:
    """The exponent holds the distance, where it needs the squared distance."""
    return np.asarray(np.exp(-gamma * cdist(X, Z)))


@mistake("1.1")
def norm_term_dropped(X: Array, Z: Array, gamma: float) -> Array:
    """Expanding the squared distance gives three terms, and one of the squared norms is missing."""
    return np.asarray(np.exp(-gamma * ((X**2).sum(axis=1, keepdims=True) - 2 * X @ Z.T)))


@mistake("1.1", id="norm-term-dropped")
def other_norm_term_dropped(X: Array, Z: Array, gamma: float) -> Array:
    return norm_term_dropped(Z, X, gamma).T


@mistake("1.1")
def squared_after_summing(X: Array, Z: Array, gamma: float) -> Array:
    """The differences are added up first and squared afterwards, so they can cancel."""
    return np.asarray(np.exp(-gamma * (X[:, np.newaxis] - Z).sum(axis=2) ** 2))


@mistake("1.1")
def kernel_transposed(X: Array, Z: Array, gamma: float) -> Array:
    """The matrix is transposed: it has a row for each row of Z, and a column for each row of X."""
    return rbf_kernel(Z, X, gamma)


@mistake("1.1")
def kernel_sign_lost(X: Array, Z: Array, gamma: float) -> Array:
    """The exponent is positive, so your kernel grows with distance. A similarity should shrink."""
    return rbf_kernel(X, Z, -gamma)


@mistake("1.1")
def two_features_assumed(X: Array, Z: Array, gamma: float) -> Array:
    """Only the first two features are used. There can be any number."""
    return rbf_kernel(X[:, :2], Z[:, :2], gamma)


def _record(solver: SVC, gamma: float) -> Svm:
    return Svm(solver.support_vectors_, solver.dual_coef_[0], solver.intercept_[0], gamma)


@mistake("1.2")
def c_not_passed(X: Array, y: Array, C: float, gamma: float) -> Svm:
    """C never reaches the solver, which falls back on its default."""
    return train_svm(X, y, 1, gamma)


@mistake("1.2")
def gamma_not_passed(X: Array, y: Array, C: float, gamma: float) -> Svm:
    """Gamma is stored in the record but never reaches the solver, which picks its own."""
    return _record(SVC(C=C).fit(X, y), gamma)


@mistake("1.2")
def linear_kernel(X: Array, y: Array, C: float, gamma: float) -> Svm:
    """The solver is given a linear kernel."""
    return _record(SVC(C=C, kernel="linear").fit(X, y), gamma)


@mistake("1.2")
def unsigned_coefficients(X: Array, y: Array, C: float, gamma: float) -> Svm:
    """No coefficient is negative. Each should carry the sign of its row's label, once."""
    model = train_svm(X, y, C, gamma)
    return model._replace(coefficients=np.abs(model.coefficients))


@mistake("1.2")
def all_rows_kept(X: Array, y: Array, C: float, gamma: float) -> Svm:
    """The record holds every training row, but the coefficients belong to the support vectors."""
    return train_svm(X, y, C, gamma)._replace(support_vectors=X)


@mistake("1.2")
def stored_bias_negated(X: Array, y: Array, C: float, gamma: float) -> Svm:
    """The bias has the wrong sign. scikit-learn's intercept is already minus LIBSVM's rho."""
    model = train_svm(X, y, C, gamma)
    return model._replace(bias=-model.bias)


@mistake("1.3")
def bias_dropped(model: Svm, X: Array) -> Array:
    """Every score is off by the same amount, and that amount is one of the model's fields."""
    return svm_scores(model._replace(bias=0), X)


@mistake("1.3")
def bias_negated(model: Svm, X: Array) -> Array:
    """The bias is subtracted, where it should be added."""
    return svm_scores(model._replace(bias=-model.bias), X)


@mistake("1.3")
def bias_in_every_term(model: Svm, X: Array) -> Array:
    """The bias is added once for each support vector. It belongs outside the sum."""
    return svm_scores(model._replace(bias=model.bias * len(model.coefficients)), X)


@mistake("1.3")
def labels_for_scores(model: Svm, X: Array) -> Array:
    """These are predicted labels: the signs of the scores, and not the scores themselves."""
    return np.sign(svm_scores(model, X))


@mistake("1.3")
def model_gamma_ignored(model: Svm, X: Array) -> Array:
    """The kernel is computed with gamma = 1. The model knows its own gamma."""
    return svm_scores(model._replace(gamma=1), X)


@mistake("1.4")
def one_model_reused(X: Array, y: Array, gammas: Sequence[float]) -> Array:
    """Every entry comes from the same model. Each gamma needs its own training."""
    return gamma_sweep(X, y, [gammas[0]] * len(gammas))


@mistake("1.4", id="one-model-reused")
def last_model_reused(X: Array, y: Array, gammas: Sequence[float]) -> Array:
    return gamma_sweep(X, y, [gammas[-1]] * len(gammas))


@mistake("1.4")
def error_for_accuracy(X: Array, y: Array, gammas: Sequence[float]) -> Array:
    """This is the share of rows that are wrong. Accuracy is the share that are right."""
    return 1 - gamma_sweep(X, y, gammas)


@mistake("1.4")
def accuracy_in_per_cent(X: Array, y: Array, gammas: Sequence[float]) -> Array:
    """These are percentages, and should be fractions from 0 to 1."""
    return 100 * gamma_sweep(X, y, gammas)


@mistake("1.4", slip=True)
def gammas_sorted(X: Array, y: Array, gammas: Sequence[float]) -> Array:
    """The accuracies are in order of increasing gamma, not in the order given."""
    return gamma_sweep(X, y, sorted(gammas))
