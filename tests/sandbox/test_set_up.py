"""Pythons as people install them, and machines that cannot give student code what it needs."""

import dataclasses
import signal
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from marginkit.assignment.layout import open_assignment
from marginkit.errors import UserError
from marginkit.grading.set_up import prove_set_up
from marginkit.grading.start import open_grader
from marginkit.intake.files import SubmissionFiles
from marginkit.sandbox.host.launcher import ForkLauncher
from marginkit.sandbox.host.policies import library_paths, policy_for
from samples import write
from tiny import QUADRUPLE, RIGHT, write_course

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")

# A link, its target, the prefix within it, and whether sys.path goes by the link too.
LAYOUTS = {
    "Homebrew": ("opt/python", "Cellar/3.12.4", "Frameworks/Python.framework/Versions/3.12", False),
    "uv": ("uv/cpython-3.12", "uv/cpython-3.12.4", "", False),
    "conda": ("home/conda", "scratch/conda", "envs/ml", True),
    "pyenv": ("versions/3.12", "versions/3.12.4", "", True),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_the_standard_library_is_found_and_the_users_files_are_not(name, tmp_path, monkeypatch):
    link, target, inside, by_link = LAYOUTS[name]
    (tmp_path / target).mkdir(parents=True)
    (tmp_path / link).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / link).symlink_to(tmp_path / target)
    prefix, on_path = tmp_path / link / inside, tmp_path / (link if by_link else target) / inside
    parts = ["python312.zip", "python3.12", "python3.12/lib-dynload", "python3.12/site-packages"]
    libraries = [str(on_path / "lib" / part) for part in parts]
    monkeypatch.setattr(sys, "base_prefix", str(prefix))
    monkeypatch.setattr(
        sys, "path", ["", str(tmp_path / "homework"), *libraries, str(prefix / "x")]
    )
    assert library_paths() == libraries


def test_a_python_whose_prefix_is_a_link_can_start_workers(tmp_path):
    (tmp_path / "opt").symlink_to(sys.base_prefix)
    write(write_course(tmp_path / "course"), {"numbers_task.py": RIGHT})
    as_homebrew = f"import sys; sys.base_prefix = sys.base_exec_prefix = {str(tmp_path / 'opt')!r}"
    script = f"{as_homebrew}; from marginkit.cli import main; main()"
    command = [sys.executable, "-c", script, "check"]
    assert b"2 of 2 passed" in subprocess.check_output(command, cwd=tmp_path / "course")


@pytest.fixture
def packages(tmp_path, monkeypatch):
    """Beside a library that works, one that is linked from where confined code may not read."""
    write(tmp_path, {"elsewhere/linked/__init__.py": "", "site-packages/plain.py": "TWO = 2"})
    (tmp_path / "site-packages/linked").symlink_to(tmp_path / "elsewhere/linked")
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    return tmp_path / "site-packages"


@pytest.mark.parametrize(
    ("library", "cause"), [("absent", "No module named 'absent'"), ("linked", "PermissionError")]
)
def test_a_listed_library_that_cannot_be_used_stops_grading(library, cause, packages, tmp_path):
    assignment = open_assignment(write_course(tmp_path / "course"))
    policy = dataclasses.replace(policy_for(assignment, "required"), preload=["plain", library])
    stopped = pytest.raises(UserError, match=f"cannot use {library} .*{cause}")
    with stopped, open_grader(assignment, policy):
        pass


def test_solutions_that_can_be_read_stop_grading(packages):
    assignment = open_assignment(write_course(packages / "course"))
    policy = dataclasses.replace(policy_for(assignment, "required"), private=[])
    stopped = pytest.raises(UserError, match=r"can read .*solutions")
    with closing(ForkLauncher(policy)) as launcher, stopped:
        prove_set_up(assignment, launcher)


def test_another_library_that_cannot_be_used_is_put_to_staff(packages, tmp_path):
    assignment = open_assignment(write_course(tmp_path / "course"))
    with open_grader(assignment, policy_for(assignment, "required")) as grader:

        def doubts(script):
            work = SubmissionFiles({"numbers_task.py": f"{script}\n{QUADRUPLE}".encode()})
            return grader.grade(work).doubts

        for library in ("absent", "linked"):
            (doubt,) = doubts(f"import {library}\ndef double(x): return {library}.TWO * x")
            assert f"imports {library}" in doubt and "1.1" in doubt
        assert not doubts("import absent\ndef double(x): return 3 * x")
        assert not doubts("from plain import THREE\ndef double(x): return THREE * x")


def test_a_worker_that_is_not_waited_for_is_still_cleared_away(tmp_path):
    assignment = open_assignment(write_course(tmp_path))
    with closing(ForkLauncher(policy_for(assignment, "off"))) as launcher:
        first, second = launcher.start(), launcher.start()
        first.end(False)
        assert second.scratch.is_dir()
        assert second.end(True) == -signal.SIGKILL
        assert not first.scratch.exists() and not Path(f"/proc/{first.pid}").exists()
