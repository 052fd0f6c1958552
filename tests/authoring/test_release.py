"""The handout holds what the allowlist names, and nothing else."""

import zipfile

import pytest

from marginkit.assignment.layout import open_assignment
from marginkit.authoring.allowlist import allowed_files
from marginkit.errors import UserError
from tiny import write_course

DECLARED = """
[entry_points]
report = "pictures.page:draw"
answers = "pictures.key"

[handout]
files = ["pictures/*.css"]
"""
PICTURES = {
    "pictures/__init__.py": "",
    "pictures/page.py": "def draw():\n    from . import axes\n",
    "pictures/axes.py": "from data.sizes import WIDTH\n",
    "pictures/look.css": "",
    "pictures/key.py": "",
    "pictures/notes_for_staff.py": "",
    "data/sizes.py": "WIDTH = 3\n",
    "data/last_years_marks.csv": "",
}


def test_students_get_what_is_listed_and_what_that_imports(tmp_path):
    assignment = open_assignment(write_course(tmp_path, "", DECLARED, PICTURES))
    assert {name for name in allowed_files(assignment, {}) if not name.startswith("checks/")} == {
        "pictures/__init__.py",
        "pictures/page.py",
        "pictures/axes.py",
        "pictures/look.css",
        "data/sizes.py",
    }


def test_handed_out_code_may_not_import_the_answers(tmp_path):
    write_course(tmp_path, "", DECLARED, PICTURES | {"pictures/axes.py": "import pictures.key"})
    with pytest.raises(UserError, match=r"axes\.py is handed out, and imports pictures/key\.py"):
        allowed_files(open_assignment(tmp_path), {})


def test_students_get_the_students_side_of_the_engine(release):
    with zipfile.ZipFile(release / "handout.zip") as handout:
        names = [name for name in handout.namelist() if name.startswith("marginkit/")]
        engine = b"".join(map(handout.read, names)).lower()
        needed = handout.read("requirements.txt")
    assert not [word for word in (b"canvas", b"moodle", b"dask", b"sqlite") if word in engine]
    assert not [name for name in (b"nbformat", b"landlock", b"openpyxl") if name in needed]
