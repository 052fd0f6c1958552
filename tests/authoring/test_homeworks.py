"""Setting the assignment in pieces, and handouts that have less than the shipped one."""

import re
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

import tiny
from marginkit.assignment.homeworks import cut
from marginkit.assignment.layout import open_assignment
from marginkit.authoring.handout import student_files
from marginkit.cli import main
from marginkit.errors import UserError
from samples import SOLUTIONS, drop_mistakes, read_results, write
from support import ROOT, marginkit

WHOLE = open_assignment(ROOT).manifest
# name: (full marks, what the reference's code and numbers earn, the functions given away)
HOMEWORKS = {
    "kernels": (17, 14, []),
    "svm-vs-adaboost": (58, 62, ["rbf_kernel", "train_svm", "svm_scores"]),
    "committees": (25, 16, []),
}
TWO_HOMEWORKS = """
[tasks."2.1"]
file = "numbers_task.py"
function = "octuple"
points = 1
may_call = ["1.2"]

[late]
due = 2027-03-01T23:59:00
timezone = "UTC"
percent_per_day = 10

[homeworks.first]
title = "First"
parts = [1]

[homeworks.second]
title = "Second"
parts = ["2"]
late = { due = 2027-04-01T12:00:00, timezone = "UTC", percent_per_day = 5 }
"""


def run(*args):
    result = CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.output


@pytest.mark.parametrize("name", HOMEWORKS)
def test_a_homework_is_released_solved_and_graded_on_its_own(name, tmp_path):
    total, earned, given_away = HOMEWORKS[name]
    run("init", tmp_path / "course", "--assignment", ROOT)
    chosen = ["--homework", name, "--assignment", drop_mistakes(tmp_path / "course")]
    output = run("release", *chosen, "-o", tmp_path)
    assert re.findall(r"\d \((\w+)\)", output.partition("Warning")[2]) == given_away
    folder = tmp_path / "sample"
    shutil.unpack_archive(tmp_path / "handout.zip", folder)

    manifest = open_assignment(ROOT, name).manifest
    parts = manifest.homeworks[name].parts
    texts = ["README.md", "experiments.ipynb", "answers.md", "handout.toml", "*.py"]
    text = "\n".join(p.read_text("utf-8") for pattern in texts for p in folder.glob(pattern))
    assert f"**{total}**" in text
    assert set(re.findall(r"[Pp]art (\d)", text)) <= {*parts, "1"}
    assert set(re.findall(r"\bW\d+", text)) == set(manifest.questions)
    absent = [task.function for task in manifest.tasks.values() if task.mode == "omitted"]
    assert not re.findall(rf"\b(?:{'|'.join(absent)})[(`\"]", text)
    checks = {path.name[9] for path in folder.glob("checks/public/test_part*.py")}
    assert checks == set(parts)

    solved = {task.file: SOLUTIONS[task.file] for task in manifest.scored_tasks.values()}
    answers = "".join(f"## {id}\n{n}\n" for id, n in {"W2": 88, "W4": 80}.items() if id in text)
    write(folder, solved | {"sweep.py": SOLUTIONS["sweep.py"], "answers.md": answers})
    shutil.unpack_archive(tmp_path / "autograder.zip", tmp_path / "autograder")
    kit = tmp_path / "autograder/tests/kit"
    assert open_assignment(kit).manifest.homework == name
    run("grade", folder, "--assignment", kit, "-j1", "-o", tmp_path / "out")
    result = read_results(tmp_path / "out")["sample"]
    assert (result["score"], result["max_score"], result["lost"]) == (earned, total, {})
    named = " ".join(answer["message"] for answer in result["questions"])
    assert "README" not in named and "ipynb" not in named, "its own text is nobody's answer"


def test_the_homeworks_share_out_every_point_and_their_links_lead_somewhere():
    homeworks = [open_assignment(ROOT, name) for name in WHOLE.homeworks]
    assert sum(homework.manifest.max_score for homework in homeworks) == WHOLE.max_score
    for homework in homeworks:
        page = student_files(homework)["handout.html"].decode()
        links = set(re.findall(r'href="#(.+?)"', page))
        assert links <= set(re.findall(r'id="(.+?)"', page))
        assert sum(link.startswith("task-") for link in links) == len(
            homework.manifest.scored_tasks
        )


def test_a_homework_has_its_own_late_rule_and_is_given_what_it_calls(tmp_path):
    tiny.write_course(tmp_path, more_manifest=TWO_HOMEWORKS)
    first, second = (open_assignment(tmp_path, name).manifest for name in ("first", "second"))
    assert (first.title, first.late, first.tasks["2.1"].mode) == ("First", None, "omitted")
    assert (second.late.percent_per_day, second.max_score) == (5, 1)
    assert list(second.borrowed_tasks) == ["1.1", "1.2"]
    assert cut(second, "second") == second
    assert open_assignment(tmp_path).homework is None


@pytest.mark.parametrize(
    ("more", "name", "message"),
    [
        ("", "frist", "Choose from first, second"),
        ('[homeworks.third]\ntitle = "T"\nparts = [3]', "third", "there is no part 3"),
        ('[homeworks.x]\ntitle = "T"\nparts = [1]\ndata = ["d"]', "x", r"no \[data.d\] table"),
        ('[questions.W1]\nprompt = "Why?"\npoints = 1', "first", "questions.W1.part"),
    ],
)
def test_a_slip_is_named_once_the_homework_is_chosen(tmp_path, more, name, message):
    tiny.write_course(tmp_path, more_manifest=TWO_HOMEWORKS + more)
    open_assignment(tmp_path)
    with pytest.raises(UserError, match=message):
        open_assignment(tmp_path, name)


def test_with_no_report_and_no_conftest_the_handouts_commands_work(tmp_path):
    course = tiny.write_course(tmp_path / "course")
    shutil.copytree(ROOT / "solutions/handout", course / "solutions/handout", dirs_exist_ok=True)
    (course / "solutions/handout/text/part_1.md.jinja").unlink()
    shutil.copy(
        ROOT / "autograder/checks/public/tolerances.py", course / "autograder/checks/public"
    )
    marginkit("release", "--assignment", course, "-o", tmp_path)
    shutil.unpack_archive(tmp_path / "handout.zip", folder := tmp_path / "handout")
    write(folder, {"numbers_task.py": tiny.RIGHT})
    assert not re.search("marginkit report|ipynb", (folder / "README.md").read_text("utf-8"))
    assert not (folder / "experiments.ipynb").exists()
    assert "Receipt" in marginkit("pack", cwd=folder)
    done = subprocess.run([sys.executable, "-m", "pytest"], cwd=folder, capture_output=True)
    assert b"2 passed" in done.stdout, done.stdout
