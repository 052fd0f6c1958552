from typing import Any

from comparison import compare
from marginkit.checking.api import mistake
from records import Errors


@mistake("7.1")
def training_error_as_test_error(*case: Any) -> Errors:
    """The test rates are measured on the training rows."""
    return compare(*case[:2], *case[:2], *case[4:])


@mistake("7.1")
def classifiers_swapped(*case: Any) -> Errors:
    """AdaBoost's rates are in the SVM's fields, and the SVM's in AdaBoost's."""
    errors = compare(*case)
    return Errors(*errors[2:], *errors[:2])


@mistake("7.1")
def fields_out_of_order(*case: Any) -> Errors:
    """The second and third rates are in each other's fields. The right order is svm_train,
    svm_test, adaboost_train, adaboost_test.
    """
    errors = compare(*case)
    return Errors(*errors[::2], *errors[1::2])


@mistake("7.1")
def accuracies_for_errors(*case: Any) -> Errors:
    """These are accuracies, and should be error rates."""
    return Errors(*(1 - rate for rate in compare(*case)))


@mistake("7.1")
def retrained_on_test_rows(*case: Any) -> Errors:
    """The test rates come from models that were trained on the test rows."""
    train, test = compare(*case), compare(*case[2:4], *case[2:])
    return train._replace(svm_test=test.svm_test, adaboost_test=test.adaboost_test)


@mistake("7.1")
def first_stage_used(*case: Any) -> Errors:
    """AdaBoost is judged after its first round, and should be judged after its last."""
    X, y, X_test, y_test, C, gamma, _ = case
    return compare(X, y, X_test, y_test, C, gamma, 1)
