"""`marginkit init` and `marginkit build`: the handout follows an instructor's edits."""

import ast
import json
import re
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

from marginkit.assignment.layout import open_assignment
from marginkit.authoring import html_page
from marginkit.authoring.handout import student_files
from marginkit.authoring.solution_files import SolutionFile
from marginkit.cli import main
from marginkit.intake.files import SubmissionFiles
from marginkit.written.key import answer_key
from marginkit.written.marking import mark_answers
from support import ROOT, real_data


def run(*args, status=0):
    result = CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


class Course:
    def __init__(self, root):
        self.root = root

    def read(self, name):
        return (self.root / name).read_text(encoding="utf-8")

    def append(self, name, text):
        with (self.root / name).open("a", encoding="utf-8") as file:
            file.write(text)

    def edit(self, old, new, name="assignment.toml"):
        assert old in self.read(name)
        (self.root / name).write_text(self.read(name).replace(old, new, 1), encoding="utf-8")

    def set_mode(self, mode, *ids):
        for id in ids:
            table = f"[questions.{id}]" if id.startswith("W") else f'[tasks."{id}"]'
            old = re.search(rf"{re.escape(table)}\n(.+\n)+", self.read("assignment.toml"))[0]
            self.edit(old, old.replace('mode = "bonus"\n', "") + f'mode = "{mode}"\n')

    def build(self, *args, status=0):
        return run("build", "--assignment", self.root, *args, status=status)

    def python(self, code):
        command = [sys.executable, "-B", "-c", code]
        return subprocess.check_output(command, cwd=self.root / "student", text=True).strip()


@pytest.fixture(scope="module")
def pristine(tmp_path_factory):
    folder = tmp_path_factory.mktemp("init") / "my cöurse"
    run("init", folder, "--assignment", ROOT)
    Course(folder).build()
    return folder


@pytest.fixture
def course(pristine, tmp_path):
    return Course(shutil.copytree(pristine, tmp_path / "course"))


def test_the_committed_files_are_up_to_date():
    assert "Full marks are 100 points" in run("build", "--check", "--assignment", ROOT)


def test_init_copies_the_assignment_without_the_engine(pristine):
    assert (pristine / "solutions/sweep.py").is_file()
    assert (pristine / "autograder/checks/public/tolerances.py").is_file()
    assert not (pristine / "autograder/marginkit").exists()
    assert not (pristine / "tests").exists()


def test_init_overwrites_nothing(tmp_path):
    (tmp_path / "data").mkdir()
    assert "already has data" in run("init", tmp_path, "--assignment", ROOT, status=1)
    assert [path.name for path in tmp_path.rglob("*")] == ["data"]


def test_templates_hold_contracts_and_nothing_of_the_solutions():
    assignment = open_assignment(ROOT)
    files = student_files(assignment)
    for id, task in assignment.manifest.tasks.items():
        stub = SolutionFile(ROOT / "student" / task.file).functions[task.function]
        solution = SolutionFile(ROOT / "solutions" / task.file).functions[task.function]
        assert ast.get_docstring(stub) == ast.get_docstring(solution)
        assert ast.unparse(stub.args) == ast.unparse(solution.args)
        (statement,) = stub.body[1:]
        assert ast.unparse(statement).startswith(f"raise NotImplementedError('Task {id}:")
    assert b"import SVC" in files["kernel_svm.py"]
    assert b"import best_stump_fast, best_stump_naive, stump_predict" in files["boosting.py"]
    text = b"".join(files[name] for name in files if name.endswith((".py", ".md", ".ipynb")))
    for giveaway in ("Sweep", "cdist", "expit", "_count_errors", "precomputed", "one sort"):
        assert giveaway.encode() not in text
    for question in assignment.manifest.questions.values():
        assert not any(item.text.encode() in text for item in question.rubric)
    for values in answer_key(assignment).accepted.values():
        assert not re.search(rb"(?<![\d.-])%d(?![\d.])" % values[0], text)


def test_a_given_task_comes_with_just_what_it_needs(course):
    course.set_mode("given", "3.1", "3.3", "2.2")
    assert "Full marks are 92 points" in course.build()
    search = "best_stump_fast(np.array([[1.0], [2]]), np.array([1, -1]), np.ones(2) / 2)"
    assert course.python(f"from stumps import *; print({search}[1])") == "0.0"
    validation = course.read("student/cross_validation.py")
    assert "def _count_errors" in validation
    assert "precomputed" not in validation
    assert "Task 3.2: write" in course.read("student/stumps.py")
    assert "Task 3.3: best_stump_fast (given)" in course.read("student/README.md")

    course.edit('may_call = ["3.1"]\nmode = "given"', 'may_call = ["3.1"]')
    assert "removed  student/sweep.py" in course.build()
    assert not list((course.root / "student").glob("sweep*"))


def test_omitted_tasks_and_questions_vanish(course):
    course.set_mode("omitted", "3.3", "6.1", "6.2", "W3", "W5", "W6", "W7", "W8")
    assert "Full marks are 84 points" in course.build()
    assert not (course.root / "student/committee.py").exists()
    for name in ("README.md", "handout.html", "experiments.ipynb", "answers.md", "boosting.py"):
        text = course.read(f"student/{name}").replace("base64", "\n")
        text = re.sub(r'\n,[^"]*', "", text)
        assert not re.search(r"best_stump_fast|boost_three|Part 6|\bW[35678]\b", text), name
    assert "**84**" in course.read("student/README.md")


NEW_TASK = '''"""Another kernel."""

import functools

import numpy as np
from scipy.linalg import blas as secret_library

DEGREE = 3
SECRET_CONSTANT = 1


@functools.wraps(np.dot)
def poly_kernel(
    X,  # secret comment
    Z,
    degree: int = DEGREE,
):  # secret remark
    """Return (1 + x.z)**degree, for $5 or <b>less</b>."""
    return (SECRET_CONSTANT + secret_library.dgemm(1, X, Z.T)) ** degree


def one_liner(x): return "secret"
'''


def test_a_new_task_and_question_need_only_the_manifest(course):
    course.append("solutions/poly.py", NEW_TASK)
    course.append(
        "assignment.toml",
        '[tasks."1.5"]\nfile = "poly.py"\nfunction = "poly_kernel"\npoints = 2.5\n'
        'may_call = ["1.1"]\n'
        '[tasks."8.1"]\nfile = "poly.py"\nfunction = "one_liner"\npoints = 1\n'
        '[questions.W11]\nprompt = "Is 2*3*4 even?"\npoints = 1\n'
        'choices = { a = "Yes", b = "No" }\ncorrect = "a"\n'
        '[late]\ndue = 2027-03-01T23:59:00\ntimezone = "Europe/London"\npercent_per_day = 10\n',
    )
    course.edit('may_call = ["1.1"]', 'may_call = ["1.1", "8.1"]')  # the two files call each other
    course.edit("call_seconds = 2", "call_seconds = 7")
    course.edit("KERNEL = 1e-3", "KERNEL = 7e-3", "autograder/checks/public/tolerances.py")
    assert "Full marks are 104.5 points" in course.build()
    assert "secret" not in course.read("student/poly.py").lower()
    assert course.python("import poly, kernel_svm; print(poly.poly_kernel.__defaults__)") == "(3,)"
    page = course.read("student/handout.html")
    assert page.index("Task 1.5: poly_kernel (2.5 points)") < page.index('id="part-2')
    assert "(1 + x.z)**degree, for $5 or &lt;b&gt;less&lt;/b&gt;." in page
    for fact in ("Task 8.1", "Is 2*3*4 even?", "(b) No", ">7 s<", "0.007", "2027-03-01 at 23:59"):
        assert fact in page
    assert "W11" in course.read("student/experiments.ipynb")
    answers = SubmissionFiles({"answers.md": (course.root / "student/answers.md").read_bytes()})
    assert mark_answers(open_assignment(course.root), answers)[-1].status == "missing"


@pytest.mark.slow
def test_numeric_answers_follow_the_courses_own_data(course):
    shutil.copyfile(real_data("course/assign3.mat"), course.root / "assign3.mat")
    course.edit("data/sets/clouds.txt", "assign3.mat")
    course.set_mode("omitted", "W2")
    answer = SubmissionFiles({"answers.md": b"## W4\n82"})
    unbuilt = {a.id: a.status for a in mark_answers(open_assignment(course.root), answer)}
    assert unbuilt["W4"] == "passed"
    assert "solutions/answer_key.json" in course.build("--check", status=1)
    output = course.build()
    assert output.count("reword") == 1
    assert 'W8 does not bear out "The two single classifiers are each one line, and no' in output
    assert "MED from <!-- computed: W5.med -->20.5%" in course.read("solutions/answers.md")
    assert json.loads(course.read("solutions/answer_key.json"))["accepted"] == {"W4": [82]}
    assert "W4 -->82\n" in course.read("solutions/answers.md")
    run("init", course.root.parent / "next year", "--assignment", course.root)
    Course(course.root.parent / "next year").build("--check")


PART_1 = "solutions/handout/text/part_1.md.jinja"


@pytest.mark.parametrize(
    ("old", "new", "file", "message"),
    [
        ('"rbf_kernel"', '"rbf"', None, 'tasks."1.1".function'),
        ('"kernel_svm.py"', '"kernel.py"', None, 'tasks."1.1".file'),
        ('["records.py"]', '["records.py", "med.py"]', None, 'tasks."5.1".file'),
        ('["records.py"]', '["record.py"]', None, "code.provided"),
        ('mode = "bonus"', 'mode = "optional"', None, 'tasks."3.3".mode'),
        ("points = 3", "pionts = 3", None, 'tasks."1.1".pionts'),
        ("sets/sweep.txt", "sets/gone.txt", None, "data.sweep.file"),
        ('data = "sweep"', 'data = "swept"', None, "questions.W1.data"),
        ('points = 3\ndata = "sweep"', 'points = 4\ndata = "sweep"', None, "questions.W1.rubric"),
        ("max_words = 100", 'correct = "a"', None, "questions.W3.correct"),
        ('"tuned_test_errors"', '"tuned"', None, "questions.W2.number"),
        ("data/sets/sweep.txt", "solutions/answers.md", None, "data.sweep: Cannot use"),
        ("def rbf_kernel(", "def rbf_kernel((", "solutions/kernel_svm.py", "not valid Python"),
        ("\\ln 2", "\\nosuch 2", PART_1, "\\nosuch is not supported"),
        ("\\ln 2", "\\frac{1}", PART_1, "cannot be shown"),
        ("\\ln 2", "\\begin{aligned} a &= b \\end{aligned}", PART_1, "cannot be shown"),
        ("handout.task(", "handout.tsak(", PART_1, "part_1.md.jinja, line"),
        ("kernel.png", "kernal.png", PART_1, "kernal.png"),
        ("### By hand", "### W1 hints", PART_1, "starts with W1"),
    ],
)
def test_a_slip_is_named_and_nothing_is_written(course, old, new, file, message):
    course.edit('"Kernels and boosting"', '"Changed"')
    course.edit(old, new, file or "assignment.toml")
    assert message in course.build(status=1)
    assert "Changed" not in course.read("student/README.md")


def test_a_given_task_cannot_rest_on_an_omitted_one(course):
    course.set_mode("given", "3.2")
    course.set_mode("omitted", "3.1")
    assert 'tasks."3.1".mode' in course.build(status=1)


def test_drift_is_reported_and_no_ones_work_is_destroyed(course):
    course.append("student/stumps.py", "# my own line\n")
    course.edit("<main>", "<main>Edited", "student/handout.html")
    course.append("student/notes.txt", "mine")
    course.append("student/sweep.py", "mine too")
    report = course.build("--check", status=1)
    named = set(re.findall(r"student/\S+", report))
    # The ledger is named too where another version of a library draws the formulas.
    assert named - {"student/.generated.json"} == {"student/handout.html", "student/stumps.py"}
    assert "my own line" in course.read("student/stumps.py")
    course.build()
    course.build("--check")
    assert "my own line" in course.read("student/stumps.py.edited-1")
    assert "my own line" not in course.read("student/stumps.py")
    assert course.read("student/notes.txt") + course.read("student/sweep.py") == "minemine too"


def test_other_line_endings_and_library_versions_are_not_drift(course, monkeypatch):
    for path in course.root.rglob("*"):
        if path.suffix in (".py", ".md", ".jinja", ".html", ".json", ".ipynb", ".txt", ".toml"):
            path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    convert = html_page.to_mathml
    monkeypatch.setattr(html_page, "to_mathml", lambda *a, **k: convert(*a, **k) + " ")
    course.build("--check")
    course.edit("\\ln 2", "\\ln 3", PART_1)
    assert "student/handout.html" in course.build("--check", status=1)


@pytest.mark.parametrize("width", [390, 1280])
def test_the_page_works_offline_with_real_formulas(browser, width):
    page = browser.new_page(viewport={"width": width, "height": 800})
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((ROOT / "student/handout.html").as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate("[...document.images].filter(i => i.naturalWidth && i.alt).length") == 7
    assert page.evaluate("[...document.links].every(a => document.getElementById(a.hash.slice(1)))")
    top, bottom = (page.locator("mfrac").first.locator("> *").nth(k).bounding_box() for k in (0, 1))
    assert top["y"] + top["height"] <= bottom["y"]
    assert not re.search(r"[$\\]|\{[{%]", page.inner_text("main").replace("\\Scripts\\", ""))
    assert page.locator("h3[id^=task-]").count() == 25
    assert page.locator("h3[id^=written-answer-]").count() == 10
    page.close()
