"""Part 7."""

import numpy as np

from checks.hidden import oracles
from checks.public.inputs import HUNDREDS, signs, split, table
from checks.public.shares import HIDDEN
from checks.public.test_part7_comparison import expect_rates
from marginkit.checking.api import Case, Families, Functions, cases, task

SPLITS: list[Case] = [
    (*split(11, 23, 29, 2, plus=14), 30.0, 0.5, 5),
    (*split(15, 19, 14, 3, plus=8), 0.5, 0.25, 3),
]
X, Y, X_TEST, Y_TEST, *SETTINGS = SPLITS[1]
TEST_ROWS = np.arange(2 * HUNDREDS + 3) % len(Y_TEST)
SEPARABLE = table([[1, 4], [2, 1], [5, 2], [6, 3]]), signs("++--")
XOR = table([[1, 1], [2, 2], [1, 2], [2, 1]]), signs("++--")
SPECIAL_SPLITS: Families = {
    "one round": [(X, Y, X_TEST, Y_TEST, 2.0, 0.5, 1)],
    "a stump that makes no error, so that AdaBoost may stop early": [
        (*SEPARABLE, table([[1, 4], [5, 2], [6, 1]]), signs("--+"), 5.0, 0.5, 4)
    ],
    "no stump beats an error of 1/2, so that the ensemble may be empty": [
        (*XOR, XOR[0][:3], signs("++-"), 5.0, 0.5, 2)
    ],
    "one feature": [(*split(63, 21, 17, 1, plus=8), 2.0, 4.0, 2)],
    "test rows of one class": [(*SEPARABLE, SEPARABLE[0][:2], signs("++"), 5.0, 0.5, 1)],
    "one test row": [(X, Y, X_TEST[:1], Y_TEST[:1], *SETTINGS)],
    "as many test rows as training rows": [
        (X, Y, X_TEST[TEST_ROWS[:19]], -Y_TEST[TEST_ROWS[:19]], *SETTINGS)
    ],
    "a thousand test rows": [
        (X, Y, X_TEST[np.sort(TEST_ROWS)], Y_TEST[np.sort(TEST_ROWS)], *SETTINGS)
    ],
}


def judge(submission: Functions, reference: Functions, case: Case, classifier: str) -> None:
    low, high = oracles.rate_ranges(reference, *case)
    expect_rates(submission.compare(*case), low, high, classifier)


@task("7.1", weight=HIDDEN / 2)
@cases({"the SVM's rates, on other splits": SPLITS})
def test_svm_rates(submission: Functions, reference: Functions, case: Case) -> None:
    judge(submission, reference, case, "svm")


@task("7.1", weight=HIDDEN / 2)
@cases({"AdaBoost's rates, on other splits": SPLITS})
def test_adaboost_rates(submission: Functions, reference: Functions, case: Case) -> None:
    judge(submission, reference, case, "adaboost")


@task("7.1")
@cases({}, special=SPECIAL_SPLITS)
def test_rates(submission: Functions, reference: Functions, case: Case) -> None:
    judge(submission, reference, case, "")


@task("7.1")
@cases({}, special={"a score of exactly 0": [(np.tile(XOR[0], (2, 1)), signs("++++----"))]})
def test_rates_at_even_odds(submission: Functions, case: Case) -> None:
    """Each row has both labels. Whichever class a score of 0 means, half of them are wrong."""
    halves = (0.5,) * 4
    expect_rates(submission.compare(*case, *case, 5.0, 0.5, 2), halves, halves)
