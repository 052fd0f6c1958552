from checks.public import inputs, judge_svms
from checks.public.examples import worked
from checks.public.inputs import clouds, points, table
from checks.public.results import expect
from checks.public.shrinking import simpler
from checks.public.tolerances import KERNEL
from marginkit.checking.api import Case, Functions, cases, task

KERNELS = [
    (table([0, 1]), table([0, 2]), 0.5),
    (points(1, 3, 2), points(2, 4, 2), 0.3),
    (points(3, 1, 3), points(4, 2, 3), 2),
    (points(5, 2, 4), points(6, 3, 4), 0.125),
]
TRAININGS = [(*clouds(1, 8, 2, plus=3), 10, 0.5), (*clouds(2, 12, 1, plus=8), 0.5, 2.0)]
SCORINGS = [
    (inputs.svm(1, 3, 2, gamma=0.5, bias=0.75), points(5, 4, 2)),
    (inputs.svm(2, 2, 1, gamma=2, bias=-0.5), points(6, 1, 1)),
]
SWEEPS = [(*clouds(1, 16, 2, plus=10), [0.5, 20, 0.0625]), (*clouds(2, 10, 1), [4])]


@task("1.1")
@cases(worked("1.1", "X X -"))
def test_kernel_by_hand(submission: Functions, case: Case) -> None:
    expect(submission.rbf_kernel(*case[:-1]), case[-1], "The kernel", KERNEL)


@task("1.1")
@cases({"other sizes and gammas": KERNELS}, simpler("X Z"))
def test_kernel(submission: Functions, reference: Functions, case: Case) -> None:
    expect(submission.rbf_kernel(*case), reference.rbf_kernel(*case), "The kernel", KERNEL)


@task("1.2")
@cases({"the SVM for the given C and gamma": TRAININGS}, simpler("X y"))
def test_training(submission: Functions, reference: Functions, case: Case) -> None:
    judge_svms.trained_svm(reference, submission.train_svm(*case), *case)


@task("1.3")
@cases(worked("1.3", "svm X"))
def test_scores_by_hand(submission: Functions, case: Case) -> None:
    expect(submission.svm_scores(*case[:-1]), case[-1], "The score", KERNEL)


@task("1.3")
@cases({"other models": SCORINGS}, simpler("svm X"))
def test_scores(submission: Functions, reference: Functions, case: Case) -> None:
    expect(submission.svm_scores(*case), reference.svm_scores(*case), "The score", KERNEL)


@task("1.4")
@cases({"one accuracy for each gamma": SWEEPS})
def test_sweep(submission: Functions, reference: Functions, case: Case) -> None:
    expect(submission.gamma_sweep(*case), reference.gamma_sweep(*case), "The accuracy")
