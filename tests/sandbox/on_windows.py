"""The commands that work on Windows, as users run them. Only .ci/windows collects this file."""

import sys
import zipfile

import pytest
from test_other_systems import *  # noqa: F403

from samples import ALL_CODE, SOLUTIONS, grade, plus, posterior_doing, write
from support import marginkit


@pytest.fixture(scope="module")
def kit(release, tmp_path_factory):
    folder = tmp_path_factory.mktemp("kit") / "My Études"
    with zipfile.ZipFile(release / "handout.zip") as archive:
        archive.extractall(folder)
    return folder


def test_this_is_windows_in_a_venv():
    assert sys.platform == "win32"
    assert sys.prefix != sys.base_prefix


def test_check_and_pack(kit):
    hanging = posterior_doing("while True: pass")
    write(kit, plus("med.py", "def fit_med(X, y):\n    import os; os._exit(3)", hanging))
    output = marginkit("check", "4.6", "5.1", cwd=kit, status=1)
    assert "did not finish" in output and "exit code 3" in output
    write(kit, SOLUTIONS)
    assert "25 of 25 passed" in marginkit("pack", "--no-report", cwd=kit)


def test_grade_refuses_and_names_wsl_unless_unconfined(tmp_path):
    write(tmp_path / "class/sample", SOLUTIONS)
    refusal = marginkit("grade", tmp_path / "class", "-o", tmp_path / "out", status=1)
    assert "wsl --install" in refusal
    assert grade(tmp_path, {}, "--unconfined")["sample"]["score"] == ALL_CODE
