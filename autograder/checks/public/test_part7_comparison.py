from checks.public.examples import worked
from checks.public.inputs import split
from checks.public.results import expect_between, items
from marginkit.checking.api import Case, Functions, cases, task
from records import Errors

# Every ensemble that 4.3 allows makes the same errors on these.
SPLITS = [(*split(37, 17, 13, 2, plus=10), 8, 0.25, 3)]


def expect_rates(result: object, low: Case, high: Case) -> None:
    rates = items(result, "an Errors of four rates", 4)
    for name, rate, least, most in zip(Errors._fields, rates, low, high, strict=True):
        expect_between(rate, least, most, f"Errors.{name}")


@task("7.1")
@cases(worked("7.1", "X v X v - - -"))
def test_rates_by_hand(submission: Functions, case: Case) -> None:
    expect_rates(submission.compare(*case[:-1]), case[-1], case[-1])


@task("7.1")
@cases({"four rates on one split": SPLITS})
def test_rates(submission: Functions, reference: Functions, case: Case) -> None:
    right = reference.compare(*case)
    expect_rates(submission.compare(*case), right, right)
