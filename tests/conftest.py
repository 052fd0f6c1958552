import os
import shutil

import pytest

from support import marginkit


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
    folder = tmp_path_factory.mktemp("release")
    marginkit("release", "-o", folder)
    return folder
