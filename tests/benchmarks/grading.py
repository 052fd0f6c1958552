"""Whole commands, start-up and pages included. Each yields (work, ours, the peer's, target)."""

import os
import random
import shutil
import statistics
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import nbclient
import nbformat

from marginkit.assignment.layout import open_assignment
from marginkit.feedback.catalogue import as_work, read_catalogue
from samples import ALL_CODE, SOLUTIONS, TEMPLATES, edit, plus, read_results, script, write
from support import ROOT, marginkit

TRIVIAL_TEST = """
from otter.test_files import test_case
OK_FORMAT, name = False, "q1"

@test_case(points=1)
def test_alpha(stump_weight):
    assert stump_weight(0.5) == 0
"""
# Each is a file of the checks, a text in it, and what replaces that.
EDITS = {
    "a new case for 1.2": (
        "hidden/test_hidden_kernel_svm.py",
        "(*clouds(11, 20, 2, plus=13), 2.5, 0.3)",
        "(*clouds(11, 20, 2, plus=13), 2.5, 0.3), (*clouds(99, 25, 2, plus=11), 1.5, 0.5)",
    ),
    "a new case for 3.2": (
        "hidden/test_hidden_stumps.py",
        '@cases(BEST_STUMP, simpler("X y w"))\ndef test_naive',
        '@cases(BEST_STUMP | {"more": [weighted(9, 20, 3, 7, 1)]}, simpler("X y w"))\n'
        "def test_naive",
    ),
    "a new tolerance for all of 4.3": ("public/judge_boosting.py", "= 2e-3", "= 2.01e-3"),
}
IN_LOOPS = """kernel_in_loops prediction_in_a_loop midpoints_and_infinity_in_loops
    sweep_in_plain_python boosting_inline_with_the_closed_form curves_in_loops grid_cell_by_cell
    last_of_the_tied_pairs"""


clock = time.perf_counter


def commands_cpu_seconds():
    """A clock for a busy machine. It adds up what ran side by side, and leaves out the disk."""
    return os.times().children_user + os.times().children_system


def seconds(action, *args, **kwargs):
    started = clock()
    action(*args, **kwargs)
    return clock() - started


def write_class(folder, submissions):
    """No two students have any file in common, so nothing can be reused."""
    for number, files in enumerate(submissions):
        own = {name: f"{code}\nSAMPLE = {number}\n" for name, code in files.items()}
        write(folder / f"sample-{number}", own)
    return folder


def having(variants):
    files = as_work(variants, open_assignment(ROOT)).files
    return {name: code.decode() for name, code in files.items()}


def realistic_class():
    """Of 50: 17 with two mistakes each, 10 with eight functions in plain loops, one hanging."""
    assignment, chance = open_assignment(ROOT), random.Random(0)
    mistakes = read_catalogue(assignment, "mistake")
    loops = [v for v in read_catalogue(assignment, "alternative") if v.name in IN_LOOPS.split()]
    hanging = plus("boosting.py", "def adaboost(*args):\n    while True: pass")
    submissions = [having(chance.sample(mistakes, 2)) for _ in range(17)]
    submissions += [having(loops)] * 10 + [hanging] + [SOLUTIONS] * 22
    chance.shuffle(submissions)
    return submissions


def varied_class():
    """50 right submissions. Each has eight functions of its own choosing in another style."""
    chance, by_task = random.Random(0), {}
    for variant in read_catalogue(open_assignment(ROOT), "alternative"):
        by_task.setdefault(variant.task, []).append(variant)
    choices = list(by_task.values())
    return [having(list(map(chance.choice, chance.sample(choices, 8)))) for _ in range(50)]


def grading_seconds(students, output, course, *options):
    return seconds(marginkit, "grade", students, "-o", output, "--jobs", 1, *options, cwd=course)


def otter_seconds(folder):
    """The median of three runs of one trivial test on a right submission."""
    write(folder, {"tests/q1.py": TRIVIAL_TEST})
    write(folder, {"work.py": SOLUTIONS["records.py"] + script().replace("from records", "# ")})

    def otter(*args):
        command = [Path(sys.executable).with_name("otter"), *args]
        return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True)

    def run():
        assert "1.000 / 1.000" in otter("run", "work.py").stdout

    otter("generate")
    return statistics.median(seconds(run) for _ in range(3))


def against_otter(folder):
    """Each class is graded with one job, and then again after each edit to the assignment."""
    peer = otter_seconds(folder / "otter")
    classes = {  # the class, how many are right, and the targets
        "right": ([SOLUTIONS] * 100, 100, (15, 0)),
        "varied": (varied_class(), 50, (0, 0)),
        "realistic": (realistic_class(), 32, (6, 3)),
    }
    for name, (submissions, right, targets) in classes.items():
        students, output = write_class(folder / name, submissions), folder / f"{name} grades"
        marginkit("init", course := folder / f"{name} course")
        size, work = len(submissions), f"class of {len(submissions)} {name}"
        first = grading_seconds(students, output, course, "--scores-only")
        yield f"{work}, s each, against otter run", first / size, peer, targets[0]
        if right < size:
            shutil.rmtree(output)
            first = grading_seconds(students, output, course)
            yield "  with all its feedback", first / size, peer, targets[1]
        results = read_results(output)
        assert sum(result["score"] == ALL_CODE for result in results.values()) == right
        for change, target in edits(course):
            again = grading_seconds(students, output, course)
            yield f"  regrading after {change}, s, against the first run", again, first, target
        assert _lost(read_results(output)) == _lost(results)
    both = seconds(marginkit, "grade", folder / "right", "-o", folder / "two", "--jobs", 2)
    yield "class of 100 right with two jobs, s each, against otter run", both / 100, peer, 0


def edits(course):
    """Makes each edit in turn. None changes which tasks anyone passes."""
    changes = {"a change of points": ("../../assignment.toml", "points = 3", "points = 4"), **EDITS}
    for name, (file, old, new) in changes.items():
        path = course / "autograder/checks" / file
        text = path.read_text("utf-8")
        assert old in text
        path.write_text(text.replace(old, new, 1), "utf-8")
        yield name, 8 if name in EDITS else 0


def _lost(results):
    return {student: result["lost"].keys() for student, result in results.items()}


def jobs_and_regrading(folder):
    students = write_class(folder / "class", [SOLUTIONS] * 300)
    marginkit("init", course := folder / "course")
    one, two, again = (
        seconds(marginkit, "grade", students, "-o", folder / f"out{jobs}", "-j", jobs, cwd=course)
        for jobs in (1, 2, 2)
    )
    yield "class of 300, s with two jobs, against one", two, one, 1.8
    yield "regrading it unchanged, s, against the first run", again, two, 50
    for change, target in edits(course):
        again = grading_seconds(students, folder / "out1", course)
        yield f"regrading it after {change} with one job, s, against the first", again, one, target


def scale(folder):
    """Only parts 3 and 4 are written, so that the grader's own share of the time is large."""
    half_done = TEMPLATES | {
        name: SOLUTIONS[name] for name in ("stumps.py", "sweep.py", "boosting.py")
    }
    measured = {}
    for size in (300, 3000):
        students = write_class(folder / f"class{size}", [half_done] * size)
        command = [sys.executable, "-m", "marginkit", "grade", students, "-o", folder / str(size)]
        started, peak = time.perf_counter(), 0
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as run:
            while run.poll() is None:
                peak = max(peak, _resident_mb(run.pid))
                time.sleep(0.5)
        measured[size] = (time.perf_counter() - started) / size, peak
    yield "s each in a class of 3,000, against 300", measured[3000][0], measured[300][0], 0
    yield "peak MB of all processes, the same", measured[3000][1], measured[300][1], 0


def _resident_mb(pid):
    import psutil

    try:
        family = [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
        return sum(process.memory_full_info().pss for process in family) / 2**20
    except psutil.Error:
        return 0


def finished_handout(folder, files=SOLUTIONS):
    marginkit("release", "-o", folder)
    with zipfile.ZipFile(folder / "handout.zip") as archive:
        archive.extractall(folder / "kit")
    return write(folder / "kit", files)


def plain_solution():
    """As a student writes it: a broadcast kernel, a grid cell by cell, and a sort in each round."""
    files = edit("kernel_svm.py", 'cdist(X, Z, "sqeuclidean")', "((X[:, None] - Z) ** 2).sum(2)")
    files = edit("boosting.py", "sweep.best_stump(w)", "Sweep(X, y).best_stump(w)", files)
    grid = "np.array([[cv_error(X, y, folds, C, gamma) for gamma in gammas] for C in Cs])"
    code = f"def cv_grid(X, y, folds, Cs, gammas):\n    return {grid}"
    return plus("cross_validation.py", code, files)


def long_waits(folder):
    """A student's report, the pack after it, and the notebook, each beside `check`."""
    kit = finished_handout(folder, plain_solution())
    report, pack, check = (
        statistics.median(seconds(marginkit, command, cwd=kit) for _ in range(3))
        for command in ("report", "pack", "check")
    )
    with zipfile.ZipFile(kit / "submission.zip") as archive:
        assert archive.read("report.html") == (kit / "report/report.html").read_bytes()
    yield "report on plain NumPy code, s, against check", report, check, 0
    yield "pack just after report, s, against check", pack, check, 0.8
    notebook = nbformat.read(kit / "experiments.ipynb", 4)
    client = nbclient.NotebookClient(notebook, resources={"metadata": {"path": kit}})
    yield "the notebook from top to bottom, s, against check", seconds(client.execute), check, 0


def student_commands(folder):
    kit = finished_handout(folder)
    for task, libraries in {"1.2": "sklearn.svm", "3.2": "scipy.sparse"}.items():
        ours = min(seconds(marginkit, "check", task, cwd=kit) for _ in range(3))
        importing = [sys.executable, "-c", f"import {libraries}"]
        peer = min(seconds(subprocess.run, importing) for _ in range(3))
        yield f"check {task}, s, against importing {libraries}", ours, peer, 0
    command = [sys.executable, "-u", "-m", "marginkit", "check", "--watch"]
    with subprocess.Popen(command, cwd=kit, stdout=subprocess.PIPE, encoding="utf-8") as watcher:
        verdicts = (line for line in watcher.stdout if "passed the public" in line)
        next(verdicts)
        waits = []
        for name in ("kernel_svm.py", "cross_validation.py", "stumps.py", "boosting.py", "med.py"):
            time.sleep(0.2)
            os.utime(kit / name)
            waits.append(seconds(next, verdicts))
        watcher.kill()
    yield "check --watch, slowest s from a save, against half a second", max(waits), 0.5, 1
