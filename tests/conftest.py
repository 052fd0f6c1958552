import os
import shutil
import sys

import pytest
from filelock import FileLock

from marginkit.assignment.layout import open_assignment
from samples import SOLUTIONS
from support import ROOT, marginkit

# The tests start hundreds of commands, and each would compile the engine again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def own_modules():
    own = {"reports", "data", "checks", *(name.removesuffix(".py") for name in SOLUTIONS)}
    return {name: module for name, module in sys.modules.items() if name.split(".")[0] in own}


@pytest.fixture(scope="session")
def collected_modules():
    """The assignment's modules, as the test files imported them."""
    return own_modules()


@pytest.fixture(scope="module", autouse=True)
def own_modules_again(collected_modules):
    """A test that opens another course in this process replaces them with that course's."""
    if any(sys.modules.get(name) is not module for name, module in collected_modules.items()):
        open_assignment(ROOT).import_module("records")  # so that imports look here again
        for name in own_modules():
            del sys.modules[name]
        sys.modules.update(collected_modules)
    path = list(sys.path)
    yield
    sys.path[:] = path  # pytest adds the other course's folder, and spawned processes inherit it


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    names = ("chromium", "chromium-browser", "google-chrome")
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)
    if path is None:
        pytest.skip("Chromium is not on PATH; install it, or set CHROMIUM")
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=path, args=quiet)


@pytest.fixture
def course(tmp_path, monkeypatch):
    from classroom import Course

    course = Course(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("marginkit.course.run.grade_all", course.grade_all)
    monkeypatch.setattr("marginkit.course.recorder.fingerprint", lambda *_: course.fingerprint)
    return course


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """Made once, by whichever of pytest's processes needs it first."""
    own = tmp_path_factory.getbasetemp()
    folder = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "shared-release"
    with FileLock(folder.with_suffix(".lock")):
        if not (folder / "autograder.zip").exists():
            marginkit("release", "-o", folder)
    return folder
