"""Points, stand-ins, diagnosis and shrinking, and the `verify` command that proves them."""

import ast
import re
import shutil
import subprocess
import sys

import pytest

from samples import ALL_CODE, SOLUTIONS, TEMPLATES, edit, grade, plus, write
from support import ROOT, marginkit

CONSTANTS = {
    "kernel_svm.py": """
        def rbf_kernel(X, Z, gamma): return np.ones((len(X), len(Z)))
        def train_svm(X, y, C, gamma): return X[:2], np.array([1.0, -1.0]), 0.0, gamma
        def svm_scores(model, X): return np.zeros(len(X))
        def gamma_sweep(X, y, gammas): return np.ones(len(gammas))""",
    "cross_validation.py": """
        def make_folds(n, k, rng): return [np.arange(n // k)] * k
        def cv_error(X, y, folds, C, gamma): return 0.25
        def cv_grid(X, y, folds, Cs, gammas): return np.zeros((len(Cs), len(gammas)))
        def best_parameters(errors, Cs, gammas): return Cs[0], gammas[0]
        def tune_and_test(X, y, Z, u, f, Cs, gs): return (X[:2], [1, -1], 0, gs[0]), Cs[0], 0""",
    "stumps.py": """
        def stump_predict(stump, X): return np.ones(len(X))
        def best_stump_naive(X, y, w): return (0, 0.0, 1), 0.5
        def best_stump_fast(X, y, w): return (0, 0.0, 1), 0.0""",
    "boosting.py": """
        def stump_weight(error): return 0.0
        def reweight(w, alpha, y, predictions): return w
        def adaboost(X, y, rounds): return [(0, 0.0, 1)] * rounds, np.zeros(rounds)
        def staged_scores(ensemble, X): return np.zeros((len(ensemble.stumps), len(X)))
        def loss_curves(scores, y): return np.ones(len(scores)), np.zeros(len(scores))
        def posterior(scores): return np.full(scores.shape, 0.5)""",
    "med.py": """
        def fit_med(X, y): return X[:2]
        def med_predict(prototypes, X): return np.ones(len(X))
        def best_pair(X, y, pairs): return 0, 0.0
        def fit_selected_linear(X, y, q, rng): return X[[y.argmax(), y.argmin()]]""",
    "committee.py": """
        def boost_three(X, y, fit, rng): return [X[:2]] * 3, [[0], [], []]
        def committee_predict(committee, X): return np.ones(len(X))""",
    "comparison.py": """
        def compare(*args): return 0.0, 0.0, 0.0, 0.0""",
}
USES_THE_NAIVE_SEARCH = """
from stumps import best_stump_naive
def adaboost(X, y, rounds):
    w, stumps, alphas = [1 / len(y)] * len(y), [], []
    for _ in range(rounds):
        stump, error = best_stump_naive(X, y, weights=w, verbose=False)
        stumps.append(stump)
        alphas.append(stump_weight(error))
        w = list(reweight(np.array(w), alphas[-1], y, stump_predict(stump, X)))
    return Ensemble(stumps, np.array(alphas))
"""
SPLITS_TIES = """
def best_stump_fast(X, y, w):
    best = None, 2
    for j in range(X.shape[1]):
        error = w[y < 0].sum()
        for i in np.argsort(X[:, j]):
            for polarity, e in ((1, error), (-1, 1 - error)):
                if e < best[1]:
                    best = Stump(j, X[i, j], polarity), e
            error += w[i] * y[i]
    return best
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("verdicts")


@pytest.fixture(scope="module")
def results(folder):
    constants = TEMPLATES
    for name, code in CONSTANTS.items():
        constants = plus(name, code, constants)
    naive_is_a_stub = edit("stumps.py", "def best_stump_naive", "def unused")
    naive_is_a_stub = plus(
        "stumps.py", "def best_stump_naive(X, y, weights, verbose): pass", naive_is_a_stub
    )
    submissions = {
        "right": SOLUTIONS,
        "blank": TEMPLATES,
        "constants": constants,
        "skips-3.2": plus("boosting.py", USES_THE_NAIVE_SEARCH, naive_is_a_stub),
        "no-stumps-file": {name: code for name, code in SOLUTIONS.items() if name != "stumps.py"},
        "two-mistakes": edit(
            "boosting.py",
            "0.5 * math",
            "math",
            edit("boosting.py", "range(rounds)", "range(rounds - 1)"),
        ),
        "one-polarity": edit("stumps.py", "in (1, -1)", "in (1,)"),
        "splits-ties": plus("stumps.py", SPLITS_TIES),
        "public-only": plus(
            "boosting.py",
            "def stump_weight(e): return {.2: .69315, .25: .54931, .5: 0, .9: -1.09861, 0: 9}[e]",
        ),
        "five-features": edit(
            "med.py", "X[y == 1].mean(axis=0),", "X[y == 1].mean(axis=0) + (X.shape[1] > 4),"
        ),
    }
    return grade(folder, submissions)


def test_the_reference_gets_full_marks(results):
    assert (results["right"]["score"], results["right"]["max_score"]) == (ALL_CODE, 100)


def test_stubs_and_constants_earn_nothing(results):
    assert results["blank"]["score"] == 0
    assert set(results["blank"]["lost"].values()) == {"missing"}
    assert {t["id"]: t["score"] for t in results["constants"]["tasks"] if t["score"]} == {}


def test_a_table_of_the_public_answers_earns_nothing(results):
    task = results["public-only"]["task"]["4.1"]
    assert task["checks"][0]["failure"] is None
    assert task["score"] == 0


def test_the_reference_stands_in_for_a_missing_helper(results):
    assert results["skips-3.2"]["lost"] == {"3.2": "missing"}
    assert results["skips-3.2"]["task"]["4.3"]["stood_in"] == ["3.2"]
    assert results["no-stumps-file"]["lost"].keys() == {"3.1", "3.2", "3.3"}


def test_each_of_two_mistakes_is_charged_and_named_once(results):
    found = {t["id"]: t["diagnosis"] for t in results["two-mistakes"]["tasks"] if t["diagnosis"]}
    assert found == {"4.1": "half-dropped", "4.3": "one-round-short"}
    assert results["two-mistakes"]["lost"].keys() == found.keys()


def test_a_mistake_is_named_however_it_is_written(results):
    task = results["splits-ties"]["task"]["3.3"]
    assert task["diagnosis"] == "split-inside-ties"
    assert len(ast.literal_eval(task["failure"]["inputs"]["X"])) <= 3


def test_an_unknown_mistake_is_shrunk_and_not_guessed_at(results, folder):
    task = results["five-features"]["task"]["5.1"]
    assert task["diagnosis"] is None
    X = ast.literal_eval(task["failure"]["inputs"]["X"])
    assert (len(X), len(X[0])) == (2, 5)
    assert all(value == round(value) for row in X for value in row)
    pasted = subprocess.check_output(
        [sys.executable, "-c", task["failure"]["reproduce"]],
        cwd=folder / "class/five-features",
        text=True,
    )
    numbers = [
        list(map(float, re.findall(r"-?\d+", text))) for text in (pasted, task["failure"]["actual"])
    ]
    assert numbers[0] == numbers[1]


def test_the_feedback_page_teaches(results, folder, browser):
    page = browser.new_page()
    page.goto((folder / "out/feedback/splits-ties.html").as_uri())
    assert "between two equal values" in page.inner_text("body")
    page.goto((folder / "out/feedback/one-polarity.html").as_uri())
    assert page.locator("svg").count()


@pytest.fixture
def edited(tmp_path):
    marginkit("init", tmp_path)

    def change(name, old, new):
        write(tmp_path, edit(name, old, new, {name: (tmp_path / name).read_text("utf-8")}))
        return tmp_path

    return change


@pytest.mark.slow
def test_verify_finds_a_weakened_check_and_mutate_shows_where(edited):
    course = edited(
        "autograder/checks/public/test_part4_boosting.py",
        'expect(items(result, "a pair (loss, errors)", 2)[1], right[1], "The number of errors")',
        'items(result, "a pair (loss, errors)", 2)',
    )
    output = marginkit("verify", "4.5", cwd=course, status=1)
    assert "error_rate_for_count: passes every check of 4.5" in output
    shutil.rmtree(course / "autograder/mistakes")
    (course / "autograder/checks/hidden/test_hidden_boosting.py").write_text(
        (ROOT / "autograder/checks/hidden/test_hidden_boosting.py")
        .read_text()
        .replace("part4.test_errors(", "part4.test_loss(")
    )
    output = marginkit("verify", "4.5", "--mutate", cwd=course, status=1)
    assert "+ predictions = np.where(scores > 0, 1, -1)" in output


def test_a_broken_check_is_a_grader_error_and_never_a_zero(edited):
    course = edited("autograder/checks/public/test_part4_boosting.py", "right[1]", "right[1] + 1")
    result = grade(course / "run", {"sample": SOLUTIONS}, cwd=course, status=1)["sample"]
    assert (result["status"], result["score"]) == ("grader_error", None)


def test_staff_can_run_the_checks_with_plain_pytest(tmp_path):
    write(tmp_path, edit("boosting.py", "0.5 * math", "math"))
    options = ["-o", "addopts=", "-k", "boosting", f"--submission={tmp_path}"]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "autograder/checks", *options],
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    assert re.search(r"\b\d+ failed, \d+ passed", done.stdout), done.stdout
    assert "Likely cause: Alpha is twice" in done.stdout
