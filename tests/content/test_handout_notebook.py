"""The notebook runs on the reference, and prints the numbers that are marked right."""

import re
import shutil
from types import SimpleNamespace

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient

from marginkit.assignment.layout import open_assignment
from marginkit.authoring.copying import copy_assignment
from marginkit.written.key import answer_key
from samples import SOLUTIONS, make_quick, write
from support import ROOT, marginkit


def solved_handout(release, folder):
    """A student's folder with every task done, and with fewer random runs to save time."""
    shutil.unpack_archive(release / "handout.zip", folder)
    write(folder, SOLUTIONS)
    with (folder / "reports" / "settings.py").open("a", encoding="utf-8") as file:
        file.write("RUNS = 5\n")


def run_notebook(release, folder):
    solved_handout(release, folder)
    notebook = nbformat.read(folder / "experiments.ipynb", 4)
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    pictures = sum("image/png" in output.get("data", {}) for output in outputs)
    return "".join(output.get("text", "") for output in outputs), pictures


def printed_answers(text):
    return {
        "W2": int(re.search(r"(\d+) of \d+ test rows are wrong", text)[1]),
        "W4": int(re.search(r"MED gets (\d+) of", text)[1]),
    }


@pytest.mark.slow
def test_the_notebook_prints_the_numbers_that_are_marked_right(release, tmp_path):
    assignment = open_assignment(ROOT)
    text, pictures = run_notebook(release, tmp_path)
    assert answer_key(assignment).accepted == {id: [n] for id, n in printed_answers(text).items()}
    assert pictures == 14

    # The model answers quote these figures, which no random choice affects.
    model = re.sub("<!--.*?-->", "", (ROOT / "solutions/answers.md").read_text(encoding="utf-8"))
    held_out = re.findall(r"(?m)^ +\d+ +[\d.]+% +([\d.]+)%$", text)
    assert f"held-out errors {', '.join(held_out)}%" in model
    svm, tuned, long = re.findall(r"(?m)^(?:SVM|AdaBoost).* ([\d.]+%) +([\d.]+%)$", text)
    assert "{} training error and {} test".format(*svm) in model
    assert "has {} and {}".format(*tuned) in model and "has {} and {}".format(*long) in model
    assert "held-out error\n                    MED: mean 20" in text


@pytest.mark.slow
def test_the_notebook_follows_swapped_data_and_omitted_tasks(tmp_path):
    course = tmp_path / "course"
    copy_assignment(open_assignment(ROOT), course)
    rng = np.random.default_rng(0)
    labels = np.arange(46) % 2
    table = np.column_stack([rng.normal(labels[:, None], 1, (46, 3)).round(2), labels])
    np.savetxt(course / "data/own.csv", table, fmt="%g", delimiter=",")
    manifest = (course / "assignment.toml").read_text(encoding="utf-8")
    manifest = re.sub(r"test_file = .*\n", "", manifest)
    manifest = re.sub(r"data/sets/\w+\.txt", "data/own.csv", manifest)
    manifest = manifest.replace('mode = "bonus"', 'mode = "omitted"')
    manifest = manifest.replace('"fit_selected_linear"', '"fit_selected_linear"\nmode = "omitted"')
    (course / "assignment.toml").write_text(manifest, encoding="utf-8")
    assignment = open_assignment(make_quick(course))
    marginkit("release", "--assignment", course, "-o", tmp_path)
    text, _ = run_notebook(tmp_path, tmp_path / "handout")
    assert "the data has 3 features" in text
    assert "of 23 test rows" in text
    assert "selected-linear" not in text
    for id, number in printed_answers(text).items():
        assert number in answer_key(assignment).accepted[id]


def test_every_tied_cell_gives_an_accepted_answer(monkeypatch):
    from cross_validation import cv_grid
    from data import Dataset
    from kernel_svm import svm_scores, train_svm
    from reports import answers
    from reports.settings import fixed_folds

    grid = (0.1, 1, 10, 100)
    monkeypatch.setattr(answers, "CS", grid)
    monkeypatch.setattr(answers, "GAMMAS", grid)
    rng = np.random.default_rng(1)
    y = np.resize([1, -1], 220)
    X = rng.normal(y[:, None], 0.8, (220, 2))
    errors = cv_grid(X[:20], y[:20], fixed_folds(y[:20]), grid, grid)
    tied = [(grid[i], grid[j]) for i, j in np.argwhere(errors == errors.min())]
    models = [train_svm(X[:20], y[:20], *cell) for cell in tied]
    counts = {int(np.sum(svm_scores(model, X[20:]) * y[20:] < 0)) for model in models}
    accepted = answers.tuned_test_errors(Dataset("", X[:20], y[:20], X[20:], y[20:], (), ()))
    assert len(counts) > 1
    assert counts <= accepted
    assert max(accepted) <= max(counts) + 2


def test_a_long_run_gets_an_estimate_and_advice_before_its_progress_bar(monkeypatch, capsys):
    from reports import waiting

    clock = [0]
    monkeypatch.setattr(waiting, "time", SimpleNamespace(perf_counter=lambda: clock[0]))

    def run(rounds, seconds=0.3):
        clock[0] += 1 + seconds * rounds
        return rounds, capsys.readouterr().out

    assert waiting.with_progress(lambda n: run(n, 0.001), 400, "Hurry.") == (400, "")
    assert waiting.with_progress(run, 400, "Hurry.") == (
        400,
        "This will take about 2 minutes.\nTo go faster, stop this cell. Hurry.\n",
    )
    assert "100%" in capsys.readouterr().out
    seen = [run(0)[1] for _ in waiting.progress(range(10), "Hurry.")]
    assert "about 10 s." in seen[1] and "Hurry" not in seen[1] and "50%, about 5 s to go" in seen[5]
