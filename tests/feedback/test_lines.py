"""Marking the line that is wrong, on a small assignment that has nothing to do with SVMs."""

import random
import subprocess
import sys
from contextlib import ExitStack
from textwrap import dedent

import pytest

from marginkit.assignment.layout import open_assignment
from marginkit.grading.mode import Feedback, Mode
from marginkit.grading.start import open_grader
from marginkit.intake.files import SubmissionFiles
from marginkit.sandbox.host.policies import policy_for
from marginkit.student.terminal import explanation
from samples import grade as grade_class
from samples import notebook, write
from tiny import RIGHT, write_course

TASK = """
[tasks."2.1"]
file = "shares.py"
function = "shares"
points = 4

[limits]
call_seconds = 0.3
"""
# Each row's share of the total, where a row counts the entries that reach the floor.
SHARES = """\
import numpy as np

def shares(X, floor):
    totals = []
    for row in X:
        kept = row[row >= floor]
        totals.append(kept.sum())
    totals = np.array(totals)
    whole = totals.sum()
    return totals / whole
"""
CHECK = """
import numpy as np
from marginkit.checking.api import Wrong, cases, task

TABLES = [(np.random.RandomState(s).randint(1, 9, (3, 4)) / 1.0, 4.0) for s in range({}, {})]

@task("2.1")
@cases({{"tables": TABLES}})
def test_shares(submission, reference, case):
    right, yours = reference.shares(*case), submission.shares(*case)
    if np.shape(yours) != right.shape or not np.allclose(yours, right):
        raise Wrong("Not the shares.", right, yours)
"""
MISTAKES = '''
import numpy as np
from marginkit.checking.api import mistake

@mistake("2.1")
def floor_ignored(X, floor):
    """The floor makes no difference."""
    return X.sum(axis=1) / X.sum()
'''


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    files = {
        "solutions/shares.py": SHARES,
        "autograder/checks/public/test_shares.py": CHECK.format(0, 3),
        "autograder/checks/hidden/test_more_shares.py": CHECK.format(3, 6),
        "autograder/mistakes/sharing.py": MISTAKES,
    }
    return write_course(tmp_path_factory.mktemp("course"), more_manifest=TASK, files=files)


@pytest.fixture(scope="module")
def grade(course):
    """Unconfined, as on a student's machine."""
    assignment = open_assignment(course)
    with ExitStack() as stack:
        full = stack.enter_context(open_grader(assignment, policy_for(assignment, "off")))
        graders = {Mode.FULL: full, Mode.PUBLIC: stack.enter_context(full.in_mode(Mode.PUBLIC))}

        def grade(files, mode=Mode.FULL, tasks=("2.1",), **options):
            files = {"shares.py": dedent(files)} if isinstance(files, str) else files
            work = SubmissionFiles({name: text.encode() for name, text in files.items()})
            result = graders[mode].grade(work, list(tasks), **options)
            assert (result.status, result.warnings) == ("graded", []), result.message
            grade.notes = result.notes
            return result.tasks[-1]

        grade.text = lambda task: explanation(task, assignment.manifest)
        yield grade


def slip(old, new):
    assert old in SHARES
    return SHARES.replace(old, new)


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        (">=", ">", 6),
        (">= floor", ">= 1", 6),
        ("kept.sum()", "row.sum()", 7),
        ("kept.sum()", "kept.mean()", 7),
        ("in X:", "in X.T:", 5),
        ("in X:", "in X[1:]:", 5),
        ("        totals.append", "    totals.append", 7),
        ("    totals = []\n    for row in X:\n", "    for row in X:\n        totals = []\n", 5),
        ("totals = np.array(totals)", "np.array(totals)", 8),
        ("totals / whole", "whole / totals", 10),
        ("totals / whole", "totals", 10),
        ("return totals / whole", "totals / whole", 10),
        ("    return totals / whole", "    result = totals / whole", 10),
        ("    whole = totals.sum()", "    é = 'é'; whole = -totals.sum()", 9),
    ],
)
def test_the_line_of_a_slip_is_marked(grade, old, new, line):
    source = slip(old, new)
    task = grade(source)
    place = task.failure.place
    assert (place.file, place.line) == ("shares.py", line)
    assert place.text == source.splitlines()[line - 1]
    assert task.failure.evidence.startswith(f"One small change to line {line} makes every check")
    # The edit that staff are shown does what it says.
    (change,) = task.edit.changes
    assert grade(source.replace(change.before, change.after)).status == "passed"


def test_two_slips_are_both_marked(grade):
    task = grade(slip(">=", ">").replace("np.array(totals)", "np.array(total)"))
    assert {line.line for line in task.failure.code[0].lines if line.is_marked} == {6, 8}
    assert "Two small changes" in task.failure.evidence


def test_a_slip_in_a_helper_is_marked_there(grade):
    helper = "def total(row, floor):\n    return sum(x for x in row if x > floor)\n"
    source = "from tools import total as add\n" + slip("kept.sum()", "add(row, floor)")
    failure = grade({"shares.py": source, "tools.py": helper}).failure
    assert (failure.place.file, failure.place.line) == ("tools.py", 2)
    assert [listing.function for listing in failure.code] == ["shares", "total"]


def test_with_no_edit_to_find_the_values_are_still_shown(grade):
    task = grade(slip("kept.sum()", "np.prod(np.cos(kept)) + np.tanh(kept).max()"))
    assert (task.failure.place, task.edit) == (None, None)
    lines = {line.line: line for line in task.failure.code[0].lines}
    assert (lines[5].value, lines[5].shape, lines[5].runs) == ("[2, 4, 6, 3]", "(4,)", 3)
    assert lines[6].value == "[4, 6]"
    assert "[4, 6]   shape (2,), last of 3" in grade.text(task)


def test_a_notebooks_lines_count_within_their_cell(grade):
    imports, function = slip(">=", ">").split("\n\n")
    task = grade({"work.ipynb": notebook([("markdown", "# Work"), imports, function])})
    place = task.failure.place
    assert (place.file, place.cell, place.line) == ("work.ipynb", 3, 4)
    assert "work.ipynb, cell 3" in grade.text(task)
    assert "from " not in task.failure.reproduce


def test_the_line_to_paste_works_for_a_renamed_file(grade, tmp_path):
    files = {"my shares (1).py": slip("totals / whole", "totals")}
    failure = grade(files).failure
    command = [sys.executable, "-c", failure.reproduce]
    printed = subprocess.check_output(command, cwd=write(tmp_path, files), text=True)
    assert printed.strip("[]\n").replace(".", "").split() == failure.actual[1:-1].split(", ")


def test_a_crash_has_a_place(grade):
    task = grade(slip("kept.sum()", "np.linalg.cholesky(kept, row, X)"), feedback=Feedback.NONE)
    assert task.failure.place.line == 7


def test_a_crash_within_another_task_is_marked_at_the_call(grade):
    files = {"numbers_task.py": RIGHT.replace("double(double(x))", "double(None)")}
    assert grade(files, tasks=["1.2"]).failure.place.text == "    return double(None)"


def test_a_hang_is_marked_at_its_loop(grade):
    task = grade(slip("    whole =", "    while floor:\n        X = X + 0\n    whole ="))
    assert (task.status, task.failure.place.line) == ("timeout", 9)


def test_a_syntax_error_shows_the_students_own_line(grade):
    task = grade(slip("in X:", "in X"))
    assert task.failure.place.text == "    for row in X"
    assert ">  5      for row in X" in grade.text(task)
    assert "__syntax_error__" not in task.model_dump_json()
    assert task.signature is None


def test_a_list_that_outlives_a_call_is_marked(grade):
    source = slip("floor):\n    totals = []", "floor, found=[]):\n    totals = found")
    assert grade(source).failure.place.line == 3


def test_an_edit_that_loops_for_ever_does_not_end_the_search(grade):
    task = grade("""\
        import numpy as np
        def shares(X, floor):
            totals, i = np.zeros(len(X)), 0
            while i != len(X):
                totals[i % len(X)] = X[i % len(X)] @ (X[i % len(X)] >= floor)
                i += 1
            return totals
        """)
    assert task.failure.place.line == 7


def test_edited_code_cannot_remove_a_file(grade, tmp_path):
    (precious := tmp_path / "thesis.txt").write_text("keep")
    tidy = f"    if floor < 0:\n        os.remove({str(precious)!r})\n    whole ="
    task = grade("import os\n" + slip("    whole =", tidy).replace("kept.sum()", "row.sum()"))
    assert task.failure.place.line == 8
    assert precious.exists()


def test_edited_code_changes_no_score(grade):
    """Some edits of `double` set a flag that would fail `quadruple`."""
    files = {
        "numbers_task.py": dedent("""
            import builtins
            def double(x):
                if x < 0:
                    builtins.spoilt = True
                return x * x
            def quadruple(x):
                return 0 if hasattr(builtins, "spoilt") else 4 * x
            """)
    }
    assert grade(files, tasks=["1.1", "1.2"]).score == 4


def test_a_right_submission_is_never_traced_or_edited(grade, monkeypatch):
    monkeypatch.delattr("marginkit.grading.explaining.Explainer._add_feedback")
    task = grade(SHARES)
    assert (task.status, task.signature) == ("passed", None)


def test_a_result_for_a_student_holds_no_edit(grade):
    task = grade(slip(">=", ">"), Mode.PUBLIC)
    assert "makes every public check pass" in task.failure.evidence
    assert ">= floor" not in task.model_dump_json()
    assert ">= floor" not in grade.text(grade(slip(">=", ">")))


def test_the_page_marks_the_line_and_keeps_the_edit_back(course, tmp_path, browser):
    source = slip(">= floor]", "> floor]  # <script>document.title = 'run'</script>")
    work = {"ada": {"shares.py": source, "numbers_task.py": RIGHT}}
    result = grade_class(tmp_path, work, "--assignment", course, "-j1")["ada"]["task"]["2.1"]
    assert "row >= floor" in result["edit"]["changes"][0]["after"]
    assert result["failure"]["place"]["line"] == 6
    page = browser.new_page()
    page.goto((tmp_path / "out/feedback/ada.html").as_uri())
    assert "row > floor]  # <script>" in page.inner_text("tr.marked")
    assert ">= floor" not in page.inner_text("html")
    assert "&gt;= floor" not in page.content()


def test_students_who_fail_alike_share_a_signature(grade):
    by_loop = grade(slip(">=", ">"))
    at_once = grade("def shares(T, f):\n    t = (T * (T > f)).sum(1)\n    return t / t.sum()\n")
    other = grade(slip("totals / whole", "totals"))
    assert by_loop.signature == at_once.signature != other.signature
    assert by_loop.diagnosis is None


def test_a_hint_needs_the_same_results_on_every_input(grade):
    assert grade(slip("kept.sum()", "row.sum()")).diagnosis == "floor-ignored"
    alike_at_first = slip("kept.sum()", "row.sum() if X[0, 0] == 5 else kept.max()")
    assert grade(alike_at_first).hint is None


@pytest.mark.parametrize(
    ("result", "said"),
    [
        ("-totals / whole", "negated"),
        ("2 * totals / whole", "twice"),
        ("np.sort(totals / whole)", "sorted"),
        ("np.roll(totals / whole, 1)", "one too late"),
        ("totals / whole / len(X)", "as a rate"),
        ("totals / whole + 0.25", "same amount"),
        ("np.cos(totals)", None),
    ],
)
def test_a_plain_difference_is_named(grade, result, said):
    difference = grade(slip("totals / whole", result), feedback=Feedback.HINTS).failure.difference
    assert said in difference if said else difference is None


def test_an_ignored_breakpoint_gets_a_note(grade):
    grade(slip("    whole =", "    breakpoint()\n    whole ="))
    assert any("--debug" in note for note in grade.notes)


ODD_LINES = [
    "first, *rest = [*X][::-1]",
    "size: int = len(X)",
    "label = f'{floor!r:>{len(X)}}'",
    "pairs = zip(X, X); next(pairs)",
    "table = {i: (n := len(r)) for i, r in enumerate(X)}",
    "pick = lambda r, k=0: r[..., k:, None]",
    "def inner(*a, k=1):\n        nonlocal floor\n        yield from a",
    "match floor:\n        case int(k) if k: pass\n        case _: k = 2",
    "try: 1 / 0\n    except ZeroDivisionError as error: pass",
    "with np.errstate(all='ignore'): huge = 10 ** 400",
    "class Box(dict):\n        def __init__(self): super().__init__(a=1)\n    box = Box()",
    "for i in ():\n        pass\n    else: del_me = 1; del del_me",
    "loop = []; loop.append(loop)",
    "cube = np.zeros((40, 3, 0, 2)).reshape(0, \\\n  3)",
]


@pytest.mark.parametrize("seed", range(3))
def test_any_python_around_the_slip_is_traced_and_searched(grade, seed):
    lines = random.Random(0).sample(ODD_LINES, len(ODD_LINES))[seed::3]
    source = slip("    totals = []", "".join(f"    {line}\n" for line in lines) + "    totals = []")
    failure = grade(source.replace(">=", ">")).failure
    assert failure.place.text.strip() == "kept = row[row > floor]"
    assert failure.code[0].lines[-1].shape == "(3,)"
