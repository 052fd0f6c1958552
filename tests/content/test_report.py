"""`marginkit report`, on the reference and on submissions."""

import json
import re
import shutil
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner
from sklearn.datasets import make_hastie_10_2

from marginkit.assignment.layout import open_assignment
from marginkit.cli import main
from reports import write_report
from reports.context import Context
from reports.experiments import comparison
from reports.facade import TaskFunctions
from reports.page import DPI, STYLE
from support import ROOT, real_data

ASSIGNMENT = open_assignment(ROOT)


def run(output, *args, status=0):
    arguments = ["report", *args, "--assignment", ROOT, "-o", output]
    done = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == status, done.output
    return done.output if status else json.loads((output / "report.json").read_text("utf-8"))


def page_text(output):
    return (output / "report.html").read_text("utf-8")


def write_table(path, X, y, header=""):
    np.savetxt(path, np.c_[X, y], delimiter=",", header=header, comments="", encoding="utf-8")
    return path


def blobs(n, d):
    y = np.resize([1, -1], n)
    return np.random.default_rng(0).normal(size=(n, d)) + y[:, None] / d**0.5, y


@pytest.fixture(scope="module")
def default(tmp_path_factory):
    output = tmp_path_factory.mktemp("report")
    return output, run(output)


def test_the_shipped_data_shows_what_the_questions_ask_about(default):
    _, report = default
    names = ("svm_train", "svm_test", "adaboost_train", "adaboost_test")
    rates = [report["comparison"][name] for name in names]
    assert rates == pytest.approx([0.16, 0.18, 0.12, 0.21], abs=0.02)
    fair, unfair = (report["comparison"][name] for name in ("tuned_difference", "difference"))
    assert 0 < fair["low"] < fair["mean"] < unfair["mean"]
    assert rates[2] < report["comparison"]["adaboost_tuned_train"]
    assert rates[1] < report["comparison"]["adaboost_tuned_test"] < rates[3]

    kernel = report["kernel"]
    assert kernel["correct"] == sorted(kernel["correct"]) and kernel["correct"][-1] == kernel["n"]
    assert np.argmax(kernel["held_out_errors"]) == 3

    best, second = np.sort(np.ravel(report["selection"]["searches"][0]["errors"]))[:2]
    assert round(500 * (second - best)) >= 3, "question W2 needs one clear optimum"

    boosting = report["adaboost"]
    assert (np.diff(boosting["loss"]) < 0).all() and len(boosting["errors"]) == 400
    early, middle, late = (boosting["posterior_rmse"][t - 1] for t in (10, 50, 400))
    assert middle + 0.03 < min(early, late)

    error = report["committee"]["mean_error"]
    assert abs(error["med"] - error["boosted_med"]) < 0.02
    assert error["boosted_selected"] + 0.04 < min(error["selected"], error["boosted_med"])
    held_out = report["committee"]["held_out_error"]
    assert all(0 < held_out[method] - error[method] < 0.03 for method in error)


@pytest.mark.parametrize("width", [1280, 375])
def test_the_page_is_whole_offline_and_fits_the_screen(default, browser, width):
    page = browser.new_page(viewport={"width": width, "height": 720})
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(address := (default[0] / "report.html").as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [address]
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate("[...document.images].every(i => i.naturalWidth && i.alt.length > 20)")
    assert page.locator("section:has(img):has(table):has(.conclusions)").count() == 5
    verdict = page.locator(".verdict").first
    assert "SVM generalises better" in verdict.inner_text() and verdict.bounding_box()["y"] < 300
    page.close()


def test_the_slider_agrees_with_the_report_and_the_page_prints_legibly(default, browser):
    output, report = default
    page = browser.new_page(viewport={"width": 680, "height": 900})  # A4, less its margins
    page.goto((output / "report.html").as_uri())
    pictures = "[...document.querySelectorAll('canvas')].map(canvas => canvas.toDataURL())"
    first = page.evaluate(pictures)
    page.get_by_role("slider").fill("49")
    page.get_by_label("Next round").click()
    loss, errors = report["adaboost"]["loss"], report["adaboost"]["errors"]
    error = (1 - np.sqrt(1 - (loss[49] / loss[48]) ** 2)) / 2  # as each round scales the loss
    told = page.locator("output").inner_text()
    assert re.match(rf"Round 50 of 400: .* is {error:.3f}, .* gets {errors[49]} training", told)
    assert not set(first) & set(page.evaluate(pictures))

    page.emulate_media(media="print")
    assert page.locator("canvas").first.is_visible() and not page.get_by_role("slider").is_visible()
    shrinkage = page.evaluate("[...document.images].map(i => i.width / i.naturalWidth)")
    assert min(shrinkage) * DPI / 96 * STYLE["font.size"] > 7
    assert page.evaluate("document.documentElement.scrollWidth") <= 680
    page.close()


def test_a_submission_shows_what_works_and_says_what_does_not(default, tmp_path):
    work = shutil.copytree(ROOT / "solutions", tmp_path / "work")
    changes = {
        "kernel_svm.py": (  # right, in other forms
            "_train, _scores = train_svm, svm_scores\n"
            "def train_svm(*args): return [np.asarray(x).tolist() for x in _train(*args)]\n"
            "def svm_scores(model, X): return _scores(model, X)[:, None]\n"
            "def gamma_sweep(X, y, gammas): return [90.0] * len(gammas)\n"
        ),
        "cross_validation.py": (
            "def cv_grid(*args): raise ValueError('<b>oops')\n"
            "def cv_error(*args): raise NotImplementedError\n"
        ),
        "stumps.py": "def best_stump_fast(*args): raise NotImplementedError\n",
        "boosting.py": "def posterior(scores): raise NotImplementedError\n",
        "med.py": "def fit_selected_linear(*args): raise NotImplementedError\n",
    }
    for name, code in changes.items():
        source = (work / name).read_text("utf-8")
        for unfinished in re.findall(r"def (\w+).*NotImplementedError", code):
            source = source.replace(f"def {unfinished}(", "def unused(")
        (work / name).write_text(source + code, "utf-8")
    report, reference = run(tmp_path, work, "--unconfined"), default[1]

    assert report["selection"]["status"] == report["comparison"]["status"] == "failed"
    assert report["kernel"]["support_vectors"] == reference["kernel"]["support_vectors"]
    assert "gamma_sweep" in report["kernel"]["gaps"][0] and report["kernel"]["correct"] is None
    assert report["adaboost"]["loss"] == pytest.approx(reference["adaboost"]["loss"])
    assert report["committee"]["mean_error"] == {
        method: reference["committee"]["mean_error"][method] for method in ("med", "boosted_med")
    }
    assert len(report["committee"]["gaps"]) == 1
    text = page_text(tmp_path)
    assert "Not done yet" in text and "&lt;b&gt;oops" in text
    assert 'class="verdict"' not in text


@pytest.mark.parametrize(
    "looser",
    [
        "tuple(_boost(X, y, fit, rng))",  # the runs in one trip fail, and are made again
        "_boost(X, y, lambda X, y: fit(list(X), list(y)), rng)",
    ],
)
def test_looser_forms_give_the_same_committees(default, tmp_path, looser):
    work = shutil.copytree(ROOT / "solutions", tmp_path / "work")
    with (work / "committee.py").open("a") as file:
        file.write(f"_boost = boost_three\ndef boost_three(X, y, fit, rng): return {looser}\n")
    found = run(tmp_path, work, "--unconfined", "--section", "committee")["committee"]
    for key in ("status", "mean_error", "held_out_error"):
        assert found[key] == default[1]["committee"][key]


def test_without_the_bonus_task_the_comparison_keeps_its_pictures(tmp_path):
    def unfinished(*args):
        raise NotImplementedError

    functions = ASSIGNMENT.import_functions()
    functions.compare = unfinished
    write_report(ASSIGNMENT, functions, tmp_path, sections=["comparison"], conclusions=False)
    section = json.loads((tmp_path / "report.json").read_text("utf-8"))["comparison"]
    assert section["status"] == "partly done" and "svm_test" not in section
    assert page_text(tmp_path).count("<img") == 3


def test_a_part_that_the_course_omits_is_left_out(tmp_path):
    kept = ("1.2", "1.3")
    tasks = {
        id: task if id in kept else task.model_copy(update={"mode": "omitted"})
        for id, task in ASSIGNMENT.manifest.tasks.items()
    }
    course = replace(ASSIGNMENT, manifest=ASSIGNMENT.manifest.model_copy(update={"tasks": tasks}))
    write_report(course, ASSIGNMENT.import_functions(), tmp_path, conclusions=False)
    report = json.loads((tmp_path / "report.json").read_text("utf-8"))
    assert set(report) == {"seed", "data", "kernel"}
    assert (report["kernel"]["status"], report["kernel"]["correct"]) == ("done", None)


def test_no_test_row_reaches_scaling_or_tuning(tmp_path):
    X, y = blobs(30, 3)
    training = write_table(tmp_path / "train.csv", X, y, "a,$b^,<i>c,label")
    reports = []
    for X_test, y_test in [(X + 0.1, y), (1000 * X, -y)]:
        test = write_table(tmp_path / "test.csv", X_test, y_test)
        options = ["--data", training, "--test-data", test, "--section", "selection"]
        reports.append(run(tmp_path, *options, "--section", "comparison"))
    chosen = ("C", "gamma", "tuned_rounds", "svm_train", "adaboost_tuned_train")
    trained = [
        [[s[key] for key in chosen] for s in report["comparison"]["splits"]] for report in reports
    ]
    assert trained[0] == trained[1]
    assert reports[0]["selection"]["searches"] == reports[1]["selection"]["searches"]
    assert reports[0]["comparison"]["svm_test"] < reports[1]["comparison"]["svm_test"]


def test_the_seed_decides_the_splits():
    data = ASSIGNMENT.import_module("data").load(ROOT, ASSIGNMENT.manifest.data["sweep"])
    contexts = [Context(TaskFunctions(None, {}), lambda name: data, seed) for seed in (1, 1, 2)]
    first, again, other = (comparison.draw_split(context, data, 0, False) for context in contexts)
    assert np.array_equal(first.X, again.X) and not np.array_equal(first.X, other.X)
    assert not {*map(tuple, first.X)} & {*map(tuple, first.X_test)}


def test_the_interval_on_overlapping_splits_covers_the_truth():
    rng, covered = np.random.default_rng(0), {0: 0, 3 / 7: 0}
    for _ in range(300):
        rows = rng.normal(size=100)  # each row's difference in loss, whose true mean is 0
        differences = np.array([rng.permutation(rows)[:30].mean() for _ in range(10)])
        for overlap in covered:
            interval = comparison.paired_interval(differences, overlap)
            covered[overlap] += interval.low < 0 < interval.high
    assert covered[0] / 300 < 0.8 and 0.91 < covered[3 / 7] / 300 < 0.99


def test_a_tiny_file_gets_the_sections_that_it_can_bear(tmp_path):
    options = ["--data", write_table(tmp_path / "tiny.csv", *blobs(4, 1)), "--section", "selection"]
    assert "at least 5 of each class" in run(tmp_path, *options, status=1)
    assert not (tmp_path / "report.html").exists()
    assert run(tmp_path, *options, "--section", "kernel")["kernel"]["n"] == 4


def test_a_big_file_is_subsampled_and_says_so(tmp_path):
    big = write_table(tmp_path / "big.csv", *blobs(110, 3000))
    assert run(tmp_path, "--data", big, "--section", "kernel")["kernel"]["n"] == 100
    assert "100 of the 110 rows" in page_text(tmp_path)


def test_slips_in_the_options_are_named(tmp_path):
    assert "Choose from comparison" in run(tmp_path, "--section", "kernal", status=1)
    assert "need --data" in run(tmp_path, "--label", "kind", status=2)


def test_hastie_example_10_2(tmp_path):
    X, y = make_hastie_10_2(12_000, random_state=1)
    training = write_table(tmp_path / "train.csv", X[:2000], y[:2000])
    test = write_table(tmp_path / "test.csv", X[2000:], y[2000:])
    report = run(tmp_path, "--data", training, "--test-data", test, "--section", "adaboost")
    rates = np.array(report["adaboost"]["test_errors"]) / 10_000
    assert rates[[0, -1]] == pytest.approx([0.455, 0.122], abs=0.012)


def test_the_published_kernel_figures(tmp_path):
    kernel = ["--section", "kernel", "--data"]
    report = run(tmp_path, *kernel, real_data("course/ex8b.txt"))
    assert (report["kernel"]["correct"], report["kernel"]["n"]) == ([194, 197, 199, 211], 211)
    assert run(tmp_path, *kernel, real_data("course/ex8a.txt"))["kernel"]["correct"][2] == 861


def test_the_published_committee_figures(tmp_path):
    report = run(tmp_path, "--section", "committee", "--data", real_data("course/assign3.mat"))
    committee = report["committee"]
    assert (committee["med_errors"], committee["med_errors_by_class"]) == (82, [50, 32])
    means = list(committee["mean_error"].values())
    assert means == pytest.approx([0.205, 0.190, 0.211, 0.151], abs=0.006)
    by_q = committee["mean_error_by_q"]["boosted_selected"]
    assert by_q == pytest.approx([0.24, 0.20, 0.17, 0.151, 0.14, 0.14], abs=0.012)


@pytest.mark.slow
def test_the_published_svmguide1_figure(tmp_path):
    files = [
        "--data",
        real_data("formats/svmguide1"),
        "--test-data",
        real_data("formats/svmguide1.t"),
    ]
    selection = run(tmp_path, *files, "--section", "selection")["selection"]
    assert 1 - selection["test_errors"] / 4000 == pytest.approx(0.969, abs=0.003)
