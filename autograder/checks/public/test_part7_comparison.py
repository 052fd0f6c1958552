from checks.public.examples import worked
from checks.public.inputs import split
from checks.public.results import expect_between, items
from checks.public.shares import EXAMPLE, PUBLIC
from marginkit.checking.api import Case, Functions, cases, task
from records import Errors

# Every ensemble that 4.3 allows makes the same errors on these.
SPLITS = [(*split(24, 17, 13, 2, plus=10), 8.0, 0.25, 3)]
# So few rows give few rates, and a wrong one would match a known mistake's by chance.
MORE_SPLITS = [(*split(seed, 31, 23, 2, plus=17), 2.0, 1.0, 7) for seed in (1, 2)]


def expect_rates(result: object, low: Case, high: Case, classifier: str = "") -> None:
    """`classifier` picks the fields whose names start with it."""
    rates = items(result, "an Errors of four rates", 4)
    for name, rate, least, most in zip(Errors._fields, rates, low, high, strict=True):
        if name.startswith(classifier):
            expect_between(rate, least, most, f"Errors.{name}")


@task("7.1", weight=EXAMPLE)
@cases(worked("7.1", "X v X v - - -"))
def test_rates_by_hand(submission: Functions, case: Case) -> None:
    expect_rates(submission.compare(*case[:-1]), case[-1], case[-1])


@task("7.1", weight=PUBLIC)
@cases({"four rates on one split": SPLITS}, probes=MORE_SPLITS)
def test_rates(submission: Functions, reference: Functions, case: Case) -> None:
    right = reference.compare(*case)
    expect_rates(submission.compare(*case), right, right)
