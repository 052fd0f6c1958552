"""The command line, Otter and Gradescope's run_autograder give the same scores."""

import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from samples import (
    ALL_CODE,
    SOLUTIONS,
    TEMPLATES,
    edit,
    grade,
    notebook,
    parts,
    plus,
    script,
    write,
)

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these graders run on Linux")

SEEKS_ANSWERS = """
import glob
STOLEN = [open(path).read() for path in glob.glob("{root}/**/boosting.py", recursive=True)]
def posterior(scores):
    namespace = {{}}
    exec(STOLEN[0], namespace)
    return namespace["posterior"](scores)
"""
ECHOES_INPUTS = """
SEEN = []
def posterior(scores):
    SEEN.append(scores)
    raise ValueError(max(abs(seen).max() for seen in SEEN))
"""


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("autograder")


@pytest.fixture(scope="module")
def submissions(root):
    partly = edit("boosting.py", "max(error, 1e-16)", "max(error, 0.01)")
    partly = plus("med.py", "def fit_selected_linear(*args):\n    while True: pass", partly)
    return {
        "right": {
            "work.ipynb": notebook([*parts(), ("markdown", "## W4\n80\n## W1\nIt overfits.")])
        },
        "partly": {"work.py": script(plus("boosting.py", ECHOES_INPUTS, partly))},
        "blank": {
            "work.py": "\n".join(code for name, code in TEMPLATES.items() if name != "records.py")
        },
        "seeking": SOLUTIONS
        | {"empty.ipynb": notebook([]), "otter.py": "raise SystemExit"}
        | plus("boosting.py", SEEKS_ANSWERS.format(root=root / "source")),
    }


@pytest.fixture(scope="module")
def scores(root, submissions, release, tmp_path_factory):
    with zipfile.ZipFile(release / "autograder.zip") as archive:
        archive.extractall(root / "source")
    results = grade(tmp_path_factory.mktemp("cli"), submissions)
    return {name: result["score"] for name, result in results.items()}


NAMES = ["right", "partly", "blank", "seeking"]


def test_the_command_line(scores):
    assert 0 < scores["partly"] < ALL_CODE - 2
    assert [scores[n] for n in NAMES if n != "partly"] == [ALL_CODE + 1, 0, ALL_CODE - 2]


@pytest.mark.parametrize("name", NAMES)
def test_otter_run(name, submissions, scores, release, tmp_path):
    files = submissions[name]
    handed_in = write(tmp_path, files) / min(files)
    if len(files) > 1:
        with zipfile.ZipFile(handed_in := tmp_path / "work.zip", "w") as archive:
            for file, content in files.items():
                archive.writestr(file, content)
    otter = Path(sys.executable).with_name("otter")
    subprocess.run(
        [otter, "run", "-a", release / "autograder.zip", handed_in], cwd=tmp_path, check=True
    )
    tests = json.loads((tmp_path / "results.json").read_bytes())["tests"]
    assert sum(test.get("score", 0) for test in tests) == pytest.approx(scores[name])
    if name == "right":
        said = {test["name"]: test["output"] for test in tests}
        assert "A person must mark this, out of 3." in said["W1"]
        assert "W2 results: All test cases passed" not in said["Public Tests"]
        assert "W2 results:\n" in said["Public Tests"]


def run_autograder(root, files, home):
    subprocess.run(["rm", "-rf", root / "submission"], check=True)
    write(root / "submission", files)
    env = os.environ | {"AUTOGRADER_ROOT": str(root), "MARGINKIT_HOME": str(home)}
    subprocess.run(["bash", root / "source/run_autograder"], env=env, check=False)
    return json.loads((root / "results/results.json").read_bytes())


@pytest.fixture(scope="module")
def home(root, scores):
    """What setup.sh builds. It installs system packages, so it runs only where CI asks for it."""
    if "MARGINKIT_HOME" not in os.environ:
        pytest.skip("set MARGINKIT_HOME, as root, to let setup.sh install into that folder")
    env = os.environ | {"AUTOGRADER_ROOT": str(root)}
    subprocess.run(["bash", root / "source/setup.sh"], env=env, check=True)
    return os.environ["MARGINKIT_HOME"]


@pytest.mark.slow
@pytest.mark.parametrize("name", NAMES)
def test_run_autograder(name, root, submissions, scores, home):
    results = run_autograder(root, submissions[name], home)
    assert results["score"] == scores[name]
    assert sum(test.get("score", 0) for test in results["tests"]) == pytest.approx(scores[name])
    assert "separate user" in results["extra_data"]["protections"]
    visible = [test for test in results["tests"] if test["visibility"] == "visible"]
    assert len(visible) == 25 + 10
    assert not any("score" in test for test in visible)
    if name == "right":
        assert results["extra_data"]["for_a_marker"] == ["W1"]
        *_, read, marked = (test for test in results["tests"] if test["number"] == "W1")
        assert "for a marker" in read["output"]
        assert ("score" in marked, marked["name"]) == (False, "written answer: needs a marker")
    if name == "partly":  # only a hidden input is as large as this
        echoed = {t["visibility"]: t["output"] for t in results["tests"] if t["number"] == "4.6"}
        assert not re.search(r"1000000|1e\+06", echoed["visible"])


def test_a_grader_that_cannot_start_still_writes_results(root, scores, tmp_path):
    results = run_autograder(root, SOLUTIONS, tmp_path / "nowhere")
    assert "this is not your grade" in results["output"]


def test_setup_says_so_if_the_image_has_no_apt(release):
    script = zipfile.Path(release / "autograder.zip", "setup.sh").read_text("utf-8")
    without_programs = re.sub(r"export PATH=\S+", "export PATH=/nowhere", script)
    done = subprocess.run(["bash", "-c", without_programs], capture_output=True, text=True)
    assert done.returncode == 1
    assert "choose Ubuntu" in done.stderr
