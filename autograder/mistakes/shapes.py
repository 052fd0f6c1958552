"""Right values, in a shape that contradicts the docstring."""

from typing import Any

import numpy as np

from boosting import adaboost, staged_scores, stump_weight
from committee import boost_three, committee_predict
from kernel_svm import rbf_kernel, svm_scores, train_svm
from marginkit.checking.api import mistake
from records import Array, Committee, Ensemble, Svm


@mistake("1.3", id="axis-of-length-one", slip=True)
def scores_as_a_column(model: Svm, X: Array) -> Array:
    """The values are right, but an axis of length 1 is extra or missing. Where such a result meets
    another array, NumPy broadcasts them without a word."""
    return svm_scores(model, X)[:, np.newaxis]


@mistake("1.1", id="axis-of-length-one", slip=True)
def kernel_squeezed(X: Array, Z: Array, gamma: float) -> Array:
    return rbf_kernel(X, Z, gamma).squeeze()


@mistake("1.2", id="axis-of-length-one", slip=True)
def coefficients_as_a_row(*case: Any) -> Svm:
    model = train_svm(*case)
    return model._replace(coefficients=model.coefficients[np.newaxis])


@mistake("1.2", id="axis-of-length-one", slip=True)
def bias_in_an_array(*case: Any) -> Any:
    vectors, coefficients, bias, gamma = train_svm(*case)
    return vectors, coefficients, np.array([bias]), gamma


@mistake("4.1", id="axis-of-length-one", slip=True)
def alpha_in_an_array(error: float) -> Array:
    return np.array([stump_weight(error)])


@mistake("4.3", id="axis-of-length-one", slip=True)
def alphas_as_a_column(*case: Any) -> Ensemble:
    stumps, alphas = adaboost(*case)
    return Ensemble(stumps, alphas[:, np.newaxis])


@mistake("4.4", id="axis-of-length-one", slip=True)
def stages_squeezed(ensemble: Ensemble, X: Array) -> Array:
    return staged_scores(ensemble, X).squeeze()


@mistake("6.1", id="axis-of-length-one", slip=True)
def subset_as_the_tuple_from_where(*case: Any) -> Any:
    members, (d1, d2, d3) = boost_three(*case)
    return members, [d1, d2, (d3,)]


@mistake("6.2", id="axis-of-length-one", slip=True)
def votes_as_a_column(committee: Committee, X: Array) -> Array:
    return committee_predict(committee, X)[:, np.newaxis]
