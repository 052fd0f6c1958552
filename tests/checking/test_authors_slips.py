"""What an author declares is enforced, or refused with the reason."""

import pytest

from marginkit.assignment.layout import open_assignment
from marginkit.authoring.handout import student_files
from marginkit.errors import UserError
from marginkit.feedback.catalogue import read_catalogue
from tiny import DOUBLE, MANIFEST, grading, write_course

WRONG = '\ndef tripled(x):\n    """Three times."""\n    return 3 * x\n'


def catalogue(folder, text):
    write_course(folder, files={"autograder/mistakes/all.py": text + WRONG})
    return read_catalogue(open_assignment(folder), "mistake")


@pytest.mark.parametrize(
    "label",
    [
        'from marginkit.checking import api\n@api.mistake("1.1")',
        'from marginkit.checking.api import mistake as wrong\n@wrong("1.1")',
        'import marginkit.checking.api\n@marginkit.checking.api.mistake(\n"1.1")',
    ],
)
def test_a_label_is_found_however_it_is_imported(tmp_path, label):
    assert [(m.task, m.id) for m in catalogue(tmp_path, label)] == [("1.1", "tripled")]


@pytest.mark.parametrize(
    ("label", "message"),
    [
        ("@mistake", "line 1: name its task"),
        ('@alternative("1.1")', "belongs in the folder alternatives"),
        ("@mistake(TASK)", "write out its values"),
        ('@mistake("1.1", name="x")', "takes no name"),
    ],
)
def test_no_label_is_passed_over(tmp_path, label, message):
    with pytest.raises(UserError, match=message):
        catalogue(tmp_path, label)


def forbidding(folder, *names):
    manifest = MANIFEST.replace("[code]", f"[code]\nforbidden = {list(names)}")
    return write_course(folder, files={"assignment.toml": manifest})


def test_one_function_or_method_can_be_forbidden(tmp_path):
    uses = {
        "import statistics": "statistics.variance([0, 2]) * 2 * x",
        "from statistics import variance": "variance([0, 2]) * 2 * x",
        "from fractions import Fraction": "Fraction(4).limit_denominator() * x",
        "from numpy import argsort": "argsort([5, 4, 3, 2, 1])[0] * x",
    }
    names = "statistics.variance", "fractions.Fraction.limit_denominator", "numpy.argsort"
    with grading(forbidding(tmp_path, *names)) as grade:
        for imports, use in uses.items():
            task = grade(f"{imports}\n{DOUBLE}def quadruple(x): return {use}")["1.2"]
            assert (task.score, "is not allowed" in task.message) == (0, True), use
        rest = "numpy.unique([3, 1], return_inverse=True)[0].sum() * statistics.mean([x])"
        script = f"import numpy, statistics\n{DOUBLE}def quadruple(x): return {rest}"
        assert grade(script)["1.2"].score == 4


def test_a_misspelt_forbidden_name_is_refused(tmp_path):
    with pytest.raises(UserError, match=r"nothing called statistics\.varience"):
        student_files(open_assignment(forbidding(tmp_path, "statistics.varience")))


def test_a_class_is_not_a_task(tmp_path):
    write_course(tmp_path, files={"solutions/numbers_task.py": "class double:\n    pass\n"})
    with pytest.raises(UserError, match="double is a class, and tasks are functions"):
        student_files(open_assignment(tmp_path))
