"""The unzipped handout, as a student uses it."""

import os
import re
import subprocess
import sys
import zipfile

import nbformat
import pytest
from nbclient import NotebookClient

from marginkit.assignment.layout import open_handout
from marginkit.student.folder import read_folder
from marginkit.student.last_report import KEPT, LastReport
from samples import SOLUTIONS, edit, grade, notebook, plus, posterior_doing, write
from support import marginkit

# As on Windows: no fork, no Unix modules, no Unix signals.
NOT_UNIX = """
import os, psutil, signal, sys
del os.fork, signal.SIGALRM, signal.SIGUSR1
sys.modules["resource"] = sys.modules["fcntl"] = None
"""


@pytest.fixture
def kit(release, tmp_path):
    folder = tmp_path / "My Études" / "hand out"
    with zipfile.ZipFile(release / "handout.zip") as archive:
        archive.extractall(folder)
    return folder


def test_the_first_run_says_where_to_start(kit):
    output = marginkit("check", cwd=kit, status=1)
    assert output.count("to do") == 25
    assert "Start with 1.1, rbf_kernel in kernel_svm.py" in output
    assert "verify" not in marginkit("--help", cwd=kit)  # so this is the handout's own engine


def test_a_failure_is_explained_and_holds_up_its_callers(kit):
    write(kit, edit("kernel_svm.py", '"sqeuclidean"', '"euclidean"'))
    output = marginkit("check", "kernel_svm", cwd=kit, status=1)
    assert "Likely cause: The exponent holds the distance" in output
    assert output.count("Held up by 1.1 rbf_kernel") == 2
    assert "2.1" not in output
    assert "Tasks: 1.1" in marginkit("check", "9.9", cwd=kit, status=1)


def test_a_shape_is_charged_where_it_is_made_and_no_points_are_shown(kit):
    column = "\nright = svm_scores\ndef svm_scores(model, X): return right(model, X)[:, None]\n"
    write(kit, SOLUTIONS | {"kernel_svm.py": SOLUTIONS["kernel_svm.py"] + column})
    output = marginkit("check", "kernel_svm", cwd=kit, status=1)
    assert "should have shape (3,), but it has shape (3, 1)" in output
    outcomes = re.findall(r"(?m)^. 1\.\d \w+ +(.*)", output)
    assert outcomes == ["passed", "passed", "failed", "held up"]


def test_a_plain_tuple_that_trips_a_later_task_is_named(kit):
    loose = "\nright = train_svm\ndef train_svm(*given): return tuple(right(*given))\n"
    write(kit, SOLUTIONS | {"kernel_svm.py": SOLUTIONS["kernel_svm.py"] + loose})
    output = marginkit("check", "1.4", cwd=kit, status=1)
    assert "1.2 train_svm returns a plain tuple in place of the record Svm" in output
    assert "Next: 1.2" in output


def test_prints_and_a_traceback_of_the_students_own_lines(kit):
    write(kit, posterior_doing("print('got', len(scores))\nnp.stack([])"))
    output = marginkit("check", "4.6", cwd=kit, status=1)
    assert "got 3" in output
    assert re.findall(r"\S+\.py, line \d+, in (\w+)", output) == ["posterior"]


def test_debug_stops_at_a_breakpoint(kit):
    write(kit, posterior_doing("breakpoint()"))
    command = [sys.executable, "-m", "marginkit", "check", "4.6", "--debug"]
    keys = "p len(scores) * 111\n" + "c\n" * 12
    done = subprocess.run(command, cwd=kit, input=keys, capture_output=True, text=True)
    assert "(Pdb) 333" in done.stdout
    assert done.returncode == 0


def test_watch_checks_again_at_a_save(kit):
    command = [sys.executable, "-u", "-m", "marginkit", "check", "4.6", "--watch"]
    with subprocess.Popen(command, cwd=kit, stdout=subprocess.PIPE, encoding="utf-8") as watcher:
        try:
            verdicts = (line for line in watcher.stdout if "passed the public" in line)
            assert next(verdicts).startswith("0 of 1")
            write(kit, SOLUTIONS)
            assert "1 of 1" in next(verdicts)
        finally:
            watcher.kill()


def test_plain_pytest(kit):
    write(kit, edit("boosting.py", "expit(2 * scores)", "expit(scores)"))
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST")}
    done = subprocess.run(
        [sys.executable, "-m", "pytest"], cwd=kit, env=env, capture_output=True, text=True
    )
    assert re.search(r"\b3 failed, \d+ passed", done.stdout), done.stdout
    assert "half the log-odds" in done.stdout


def test_the_check_in_a_notebook_sees_its_cells(kit):
    cells = ["import numpy as np\nTWO = 2", "def posterior(f): return 1 / (1 + np.exp(-TWO * f))"]
    run = nbformat.reads(notebook([*cells, "from marginkit import check; check('4.6')"]), 4)
    NotebookClient(run, resources={"metadata": {"path": kit}}).execute()
    assert "1 of 1 passed" in "".join(output.text for output in run.cells[-1].outputs)


def test_otter_check_runs_the_public_checks(kit):
    write(kit, edit("boosting.py", "expit(2 * scores)", "expit(scores)"))
    command = [sys.executable, "-m", "otter", "check", "boosting.py"]
    output = subprocess.check_output(command, cwd=kit, encoding="utf-8")
    assert output.count("All test cases passed") == 24
    assert "half the log-odds" in output


def test_pack_has_the_report_and_the_hash_of_the_feedback(kit, tmp_path):
    write(kit, {"med.py": "from data.mine import *", "data/mine.py": SOLUTIONS["med.py"]})
    write(kit, {".venv/lib/junk.py": "", "env/pyvenv.cfg": "", "env/x.py": "", "old.zip": "stale"})
    marginkit("report", cwd=kit)
    output = marginkit("pack", cwd=kit)
    assert "Adding the last report" in output and "environment" not in output
    assert "4 of 25 passed" in output
    assert "These written answers are blank: W1" in output
    with zipfile.ZipFile(kit / "submission.zip") as archive:
        assert [name for name in archive.namelist() if re.search("/|zip", name)] == ["data/mine.py"]
        assert "not done yet" in archive.read("report.html").decode().lower()
    write(tmp_path / "class", {"sample.zip": (kit / "submission.zip").read_bytes()})
    assert grade(tmp_path, {})["sample"]["score"] == 8
    receipt = re.search(r"hash +(\w{12})", output)[1]
    assert receipt in (tmp_path / "out/feedback/sample.html").read_text("utf-8")


def test_a_kept_report_is_stale_once_anything_that_went_into_it_changes(kit):
    def last():
        handout = open_handout(kit)
        return LastReport(handout, read_folder(handout))

    write(kit, SOLUTIONS | {"report/report.html": "<p>λ", "grid.csv": "1"})
    last().keep(kit / "report/report.html")
    write(kit, {"answers.md": "## W1\nWritten after reading the report.", "plot.png": b"new"})
    assert last().if_current() == {"report.html": "<p>λ".encode()}
    for name in (
        "sweep.py",
        "grid.csv",
        "data/sets/ribbon.txt",
        "reports/report.py",
        "handout.toml",
    ):
        before = (kit / name).read_bytes()
        write(kit, {name: before + b"\n# more\n"})
        assert not last().if_current(), name
        write(kit, {name: before})
    assert last().if_current()
    write(kit, {KEPT: b"\xff cut short"})
    assert not last().if_current()


@pytest.mark.slow
def test_without_unix_and_on_a_cp1252_console(kit, tmp_path):
    files = posterior_doing("print('λ'); raise ValueError('→')")
    write(kit, plus("med.py", "def fit_med(X, y):\n    import os; os._exit(3)", files))
    write(tmp_path, {"site-packages/sitecustomize.py": NOT_UNIX})
    env = os.environ | {"PYTHONPATH": str(tmp_path / "site-packages"), "PYTHONIOENCODING": "cp1252"}
    output = marginkit("pack", "--no-report", cwd=kit, env=env)
    assert "23 of 25 passed" in output
    assert "x 4.6 posterior" in output and "exit code 3" in output


def test_a_missing_package_gets_a_remedy(kit):
    done = subprocess.run(
        [sys.executable, "-S", "-m", "marginkit", "check"], cwd=kit, capture_output=True, text=True
    )
    assert "pip install -r requirements.txt" in done.stderr
    assert "Traceback" not in done.stderr
