"""A generated class, from download to upload, by the commands in the instructor's guide.

The checks and the sandbox are the real ones. The first run is killed in the middle, and a check
is corrected after the marking.
"""

import json
import re
import shlex
import sqlite3
import subprocess
import sys
import time
import zipfile
from contextlib import closing, suppress
from urllib.request import ProxyHandler, build_opener

from classroom import fill_in, read_csv, write_tree, zipped
from support import ROOT, marginkit

GUIDE = (ROOT / "docs/instructors.md").read_text(encoding="utf-8")
SIZE = 60
MANIFEST = """
format = 1
title = "Signs"

[tasks."3.1"]
file = "signs.py"
function = "sign"
points = 6

[questions.W1]
prompt = "Why?"
points = 4
rubric = [{ id = "a", points = 1, text = "What." }, { id = "b", points = 3, text = "Why." }]
"""
CHECKS = """
from marginkit.checking.api import task

@task("3.1")
def test_positive(submission):
    assert submission.sign(2.0) == 1, "A positive number has sign +1."

@task("3.1")
def test_zero(submission):
    assert submission.sign(0.0) == {}, "The sign of zero is wrong."
"""
RIGHT = "def sign(x):\n    return 1 if x >= 0 else -1\n"
WRONG = RIGHT.replace(">=", ">")
SLOW = "import time\n" + RIGHT.replace("    return", "    time.sleep(0.3)\n    return")


def write_course(folder):
    """Odd ids get the sign of zero right. The check and the solution do not, at first."""
    names = {101: "sampleada", 102: "samplebo"}
    download, sheet = {}, ["Student,ID,SIS User ID,Section,Homework 3 (7)", "Points Possible,,,,10"]
    for id in range(101, 101 + SIZE):
        script = SLOW if id == 141 else RIGHT if id % 2 else WRONG
        files = {"signs.py": f"{script}# {id}\n", "answers.md": f"## W1\nAnswer {id % 3}"}
        prefix = f"{names.get(id, f'samplen{id}')}{'_LATE' * (id == 101)}_{id}_9{id}"
        download[f"{prefix}_hw-1.zip"] = zipped(files)
        sheet.append(f'"Sample, N{id}",{id},,A,')
    files = {
        "assignment.toml": MANIFEST + re.search(r"```toml\n(.*?)```", GUIDE, re.DOTALL)[1],
        "solutions/signs.py": WRONG,
        "autograder/checks/hidden/test_signs.py": CHECKS.format(-1),
        "submissions.zip": zipped(download),
        "canvas.csv": "\n".join([*sheet, '"Sample, Absent",99,,A,']),
    }
    packages = [f"autograder/checks/{part}__init__.py" for part in ("", "public/", "hidden/")]
    write_tree(folder, files | dict.fromkeys(packages, ""))


def recorded(folder):
    uri = f"{(folder / 'grades/gradebook.sqlite').as_uri()}?mode=ro"
    with suppress(sqlite3.OperationalError), closing(sqlite3.connect(uri, uri=True)) as db:
        return db.execute("SELECT count(*) FROM students").fetchone()[0]
    return 0


def test_from_download_to_upload(tmp_path):
    write_course(tmp_path)
    commands = [shlex.split(line) for line in re.findall(r"^marginkit (.*)", GUIDE, re.MULTILINE)]

    def next_command(start):
        assert " ".join(commands[0]).startswith(start)
        return marginkit(*commands.pop(0), cwd=tmp_path)

    def scores():
        rows = read_csv(tmp_path / "grades/grades.csv")
        return {int(row["student"][-3:]): float(row["score"]) for row in rows}

    with subprocess.Popen([sys.executable, "-m", "marginkit", *commands[0]], cwd=tmp_path) as run:
        while run.poll() is None and recorded(tmp_path) < 10:
            time.sleep(0.01)
        run.kill()
    kept = recorded(tmp_path)
    assert 10 <= kept < SIZE
    output = next_command("grade")
    assert f"{SIZE - kept} graded, {kept} unchanged" in output
    assert "Sample, Absent (99)" in output
    assert scores() == {id: 3 if id % 2 else 6 for id in range(101, 101 + SIZE)}
    assert "W1 pending" in marginkit("export", "grades", "--format", "csv", cwd=tmp_path, status=1)

    review = [sys.executable, "-m", "marginkit", *commands.pop(0), "--port=0", "--no-browser"]
    with subprocess.Popen(review, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
        try:
            link = server.stdout.readline().split()[-1]
            with build_opener(ProxyHandler({})).open(link) as page:
                assert b"Marked late, but without a time" in page.read()
            assert server.stdout.readline().startswith("For kim: http://127.0.0.1:")
        finally:
            server.terminate()
            server.communicate()

    next_command("marks write")
    for marker in ("kim", "lee"):
        fill_in(tmp_path / f"sheets/{marker}.xlsx", lambda text: ["y", "yn"[text != "Answer 0"]])
        next_command("marks read")
    manifest = tmp_path / "assignment.toml"
    manifest.write_text(manifest.read_text().replace('"What."', '"Says what."'))
    assert f"Kept {SIZE} marks" in next_command("marks keep")
    assert "sampleada_101: 4 -> 3.2" in next_command("marks submitted")
    write_tree(tmp_path, {"late.csv": "ID,submitted\n101,2027-03-04 09:30\n"})
    assert "sampleada_101: 3.2 -> 2.8" in next_command("marks times")
    assert "sampleada_101: 2.8 -> 3.2" in next_command("marks extend")
    next_command("marks override")
    assert "3.1: 6 -> 2  (Right, apart from a typo)" in next_command("marks log")

    write_tree(tmp_path, {"autograder/checks/hidden/test_signs.py": CHECKS.format("+1")})
    write_tree(tmp_path, {"solutions/signs.py": RIGHT})
    before = scores()
    preview = next_command("grade")
    assert f"would move for {SIZE - 1} students" in preview
    assert "samplen103_103: 4 -> 7  (3.1: 3 -> 6)" in preview
    assert scores() == before
    assert f"{SIZE} graded" in next_command("grade")
    refusal = marginkit("export", "grades", "--format", "csv", cwd=tmp_path, status=1)
    assert "samplebo_102: The work or score under the override" in refusal
    assert "samplebo_102: 6 -> 7" in next_command("marks override")
    assert "To settle" not in next_command("marks status")

    next_command("export")
    assert not commands
    expected = {id: (6 if id % 2 else 3) + (1 if id % 3 else 4) for id in range(101, 101 + SIZE)}
    expected |= {101: 5.6, 99: ""}
    upload = read_csv(tmp_path / "grades/export/canvas-upload.csv")[1:]
    assert {int(row["ID"]): row["Homework 3 (7)"] for row in upload} == {
        id: str(score) for id, score in expected.items()
    }
    with zipfile.ZipFile(tmp_path / "grades/export/canvas-feedback.zip") as feedback:
        assert len(feedback.namelist()) == SIZE
        with zipfile.ZipFile(feedback.open("sampleada_LATE_101_9101_hw-1.zip")) as returned:
            assert b"2 days late" in returned.read("feedback.html")
    assert json.loads((tmp_path / "grades/results/samplebo_102.json").read_bytes())["protections"]

    unchanged = [sys.executable, "-X", "importtime", "-m", "marginkit", "grade", "submissions.zip"]
    done = subprocess.run(unchanged, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert "0 graded" in done.stdout
    assert "numpy" not in done.stderr
