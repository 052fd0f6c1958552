from checks.public import judge_svms
from checks.public.examples import worked
from checks.public.inputs import clouds, points, svm
from checks.public.results import expect
from checks.public.shares import EXAMPLE, PUBLIC
from checks.public.shrinking import simpler
from checks.public.tolerances import KERNEL
from marginkit.checking.api import Case, Families, Functions, cases, task

KERNELS = [
    (points(1, 3, 2), points(2, 4, 2), 0.3),
    (points(3, 5, 3), points(4, 2, 3), 0.125),
    (points(5, 6, 2) / 2, points(6, 3, 2) / 2, 2.5),
]
SPECIAL_KERNELS: Families = {
    "one feature": [(points(7, 2, 1), points(8, 3, 1), 0.5)],
    "one row": [(points(9, 1, 2), points(10, 3, 2), 0.3), (points(9, 3, 2), points(10, 1, 2), 0.3)],
}
TRAININGS = [(*clouds(1, 9, 2, plus=3), 10.0, 0.5), (*clouds(2, 13, 3, plus=8), 0.5, 0.25)]
SCORINGS = [
    (svm(1, 3, 2, gamma=0.5, bias=0.75), points(5, 4, 2)),
    (svm(2, 4, 3, gamma=0.25, bias=-0.5), points(6, 2, 3)),
]
SPECIAL_SCORINGS = {"one row": [(svm(3, 3, 2, gamma=0.5, bias=-0.25), points(7, 1, 2))]}
SWEEP_ROWS = clouds(1, 17, 2, plus=10)
SPECIAL_SWEEPS = {"gammas that are not in order": [(*SWEEP_ROWS, [3.0, 0.125])]}


@task("1.1", weight=EXAMPLE)
@cases(worked("1.1", "X X -"))
def test_kernel_by_hand(submission: Functions, case: Case) -> None:
    expect(submission.rbf_kernel(*case[:-1]), case[-1], "The kernel", KERNEL)


@task("1.1", weight=PUBLIC)
@cases({"other sizes and gammas": KERNELS}, simpler("X Z"), special=SPECIAL_KERNELS)
def test_kernel(submission: Functions, reference: Functions, case: Case) -> None:
    expect(submission.rbf_kernel(*case), reference.rbf_kernel(*case), "The kernel", KERNEL)


@task("1.2", weight=EXAMPLE + PUBLIC)
@cases({"the SVM for the given C and gamma": TRAININGS}, simpler("X y"))
def test_training(submission: Functions, reference: Functions, case: Case) -> None:
    judge_svms.trained_svm(reference, submission.train_svm(*case), *case)


@task("1.3", weight=EXAMPLE)
@cases(worked("1.3", "svm X"))
def test_scores_by_hand(submission: Functions, case: Case) -> None:
    expect(submission.svm_scores(*case[:-1]), case[-1], "The score", KERNEL)


@task("1.3", weight=PUBLIC)
@cases({"other models": SCORINGS}, simpler("svm X"), special=SPECIAL_SCORINGS)
def test_scores(submission: Functions, reference: Functions, case: Case) -> None:
    expect(submission.svm_scores(*case), reference.svm_scores(*case), "The score", KERNEL)


@task("1.4", weight=EXAMPLE + PUBLIC)
@cases({"one accuracy for each gamma": [(*SWEEP_ROWS, [0.125, 0.5, 3.0])]}, special=SPECIAL_SWEEPS)
def test_sweep(submission: Functions, reference: Functions, case: Case) -> None:
    expect(submission.gamma_sweep(*case), reference.gamma_sweep(*case), "The accuracy")
