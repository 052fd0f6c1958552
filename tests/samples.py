"""Sample submissions, made from the solutions, and grading them through the command line."""

import json
import re
import textwrap

from support import ROOT, marginkit

SOLUTIONS = {path.name: path.read_text("utf-8") for path in (ROOT / "solutions").glob("*.py")}
TEMPLATES = {path.name: path.read_text("utf-8") for path in (ROOT / "student").glob("*.py")}
ALL_CODE = 89  # 82, and the bonus tasks
IN_ORDER = "sweep kernel_svm cross_validation stumps boosting med committee comparison"


def plus(name, code, files=SOLUTIONS):
    """The files with code added to the end of one."""
    return files | {name: f"{files.get(name, '')}\n{textwrap.dedent(code)}\n"}


def edit(name, old, new, files=SOLUTIONS):
    assert old in files[name]
    return files | {name: files[name].replace(old, new)}


def posterior_doing(body, files=SOLUTIONS):
    """Task 4.6, worth 2 points and called by no other, runs this before its right answer."""
    steps = textwrap.indent(textwrap.dedent(body), "    ")
    code = f"def posterior(scores):\n{steps}\n    return expit(2 * scores)"
    return plus("boosting.py", code, files)


def parts(files=SOLUTIONS):
    own_import = re.compile(rf"^from ({'|'.join(IN_ORDER.split())}) import .*", re.MULTILINE)
    return [own_import.sub("", files[f"{name}.py"]) for name in IN_ORDER.split()]


def script(files=SOLUTIONS):
    return "\n".join(parts(files))


def notebook(cells):
    """A cell is its code, or (kind, text)."""
    pairs = [("code", cell) if isinstance(cell, str) else cell for cell in cells]
    extras = {"code": {"outputs": [], "execution_count": None}}
    listed = [{"cell_type": k, "source": s, "metadata": {}, **extras.get(k, {})} for k, s in pairs]
    return json.dumps({"cells": listed, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def drop_mistakes(course):
    """Running the whole catalogue is most of the time that `release` takes."""
    for path in (course / "autograder/mistakes").glob("[a-z]*.py"):
        path.unlink()
    return course


def make_quick(course):
    """A copy of the course with no catalogue, and with short experiments."""
    drop_mistakes(course)
    with (course / "reports/settings.py").open("a", encoding="utf-8") as file:
        file.write("CS = GAMMAS = (0.1, 1, 10)\nRUNS, REPEATS = 5, 2\n")
    return course


def grade(folder, submissions, *options, **settings):
    """Each result by name. Its `lost` has the status of every task that did not pass."""
    for name, files in submissions.items():
        write(folder / "class" / name, files)
    marginkit("grade", folder / "class", "-o", folder / "out", *options, **settings)
    return read_results(folder / "out")


def read_results(output):
    results = {p.stem: json.loads(p.read_bytes()) for p in (output / "results").glob("*.json")}
    for result in results.values():
        result["task"] = {task["id"]: task for task in result["tasks"]}
        result["lost"] = {t["id"]: t["status"] for t in result["tasks"] if t["status"] != "passed"}
    return results
