"""The wheel, installed in an environment of its own and used outside the checkout."""

import json
import subprocess
import sys
import sysconfig
import venv
import zipfile

import pytest

from samples import ALL_CODE, SOLUTIONS, make_quick, plus, posterior_doing, read_results, write
from support import ROOT


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    home = tmp_path_factory.mktemp("wheel")
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", home],
        cwd=ROOT,
        check=True,
    )
    venv.create(home / "venv", symlinks=True)
    packages = next(home.glob("venv/lib/*/site-packages"))
    with zipfile.ZipFile(next(home.glob("*.whl"))) as wheel:
        wheel.extractall(packages)
    write(packages, {"libraries.pth": sysconfig.get_path("purelib")})

    def run(*args, cwd=home, status=0):
        command = [home / "venv/bin/python", "-m", "marginkit", *args]
        done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    run.bundle = packages / "marginkit/bundled"
    return run


@pytest.mark.slow
def test_the_demo(installed, tmp_path, browser):
    output = installed("demo", "-o", tmp_path)
    assert f"Assignment: {installed.bundle}" in output
    results = read_results(tmp_path / "grades")
    assert results["sample-right"]["score"] == ALL_CODE + 3  # and the two numeric answers
    assert results["sample-blank"]["score"] == 0
    assert results["sample-hanging"]["lost"] == {"4.3": "timeout"}
    assert results["sample-partly-right"]["task"]["3.3"]["diagnosis"] == "split-inside-ties"
    assert (
        json.loads((tmp_path / "report/report.json").read_bytes())["committee"]["med_errors"] == 80
    )
    page = browser.new_page()
    page.goto((tmp_path / "grades/index.html").as_uri())
    page.get_by_role("link", name="Sample hanging").last.click()
    assert "did not finish" in page.inner_text("body")
    with zipfile.ZipFile(tmp_path / "release/handout.zip") as handout:
        secret = (
            "hidden",
            "solutions",
            "mistakes",
            "alternatives",
            "conclusions",
            "sweep.py",
            "answer_key.json",
        )
        assert not [name for name in handout.namelist() if any(word in name for word in secret)]
        assert b"rubric" not in handout.read("handout.toml")


def test_student_code_cannot_read_the_bundle(installed, tmp_path):
    solution = installed.bundle / "solutions/boosting.py"
    attempt = f"try: return open('{solution}').read()\nexcept PermissionError: pass"
    write(tmp_path / "class/sample", posterior_doing(attempt))
    installed("grade", "class", cwd=tmp_path)
    assert read_results(tmp_path / "grades")["sample"]["score"] == ALL_CODE


def test_a_leak_stops_the_release(installed, tmp_path):
    installed("init", tmp_path)
    make_quick(tmp_path)

    def read(name):
        return {name: (tmp_path / name).read_text("utf-8")}

    hidden = read("autograder/checks/hidden/oracles.py").popitem()[1]
    handout = "solutions/handout/handout.md.jinja"
    model = (
        (tmp_path / "solutions/answers.md")
        .read_text("utf-8")
        .split("## W5")[1]
        .split("\n", 1)[1][:400]
    )
    for name, code in {
        "reports/waiting.py": SOLUTIONS["med.py"],
        "data/generate.py": hidden,
    }.items():
        write(tmp_path, plus(name, code, read(name)))
    write(tmp_path, plus(handout, f"Hint: W4 is 80.\n\n{model}", read(handout)))
    output = installed("release", cwd=tmp_path, status=1)
    for find in (
        "fit_med from solutions/med.py",
        "checks/hidden/oracles.py",
        "the answer to W4",
        "solutions/answers.md",
    ):
        assert find in output
    assert not (tmp_path / "release").exists()
