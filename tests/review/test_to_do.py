"""Each thing that holds the export is settled where it is shown."""

import io
import random
import sqlite3
import time
from contextlib import closing

import pytest

import tiny
from classroom import code, read_csv, task, write_tree, zipped
from marginkit.checking.results import CodeResult
from marginkit.gradebook.grades import Grades
from marginkit.gradebook.store.database import open_gradebook
from marginkit.review.cache import ClassCache
from reviewing import text_of
from support import ROOT

ADA = {"ada/stumps.py": code(90), "ada/answers.md": "## W1\nMine."}


def exported(course, ines):
    page = ines().open("to-do")
    assert "all ready" in text_of(page, "#standing")
    ines().submit(page, "#export form", system="csv")
    return {row["name"]: row["score"] for row in read_csv(course.out / "export/csv-upload.csv")}


def open_every_page(person):
    seen, waiting = set(), ["to-do"]
    while waiting:
        for link in person.open(waiting.pop()).select("a[href^='/']:not([download]), iframe"):
            address = (link.get("href") or link["src"]).partition("#")[0]
            if address not in seen:
                seen.add(address)
                waiting.append(address)
    return seen


def test_a_stale_override_is_set_again(course, ines):
    course.grade({"ada.py": code(10)})
    ines().submit("students/ada", "#item-1\\.1 form", score="20", reason="Close")
    stale = ines().open("students/ada")
    course.grade({"ada.py": code(15)})
    ines().submit(stale, "#item-1\\.1 form", status=409, score="30")
    page = ines().open("to-do")
    assert "would now be 15" in text_of(page, "#override") and "`" not in text_of(page, "#override")
    ines().submit(page, "#override form")
    assert exported(course, ines) == {"ada": "20"}
    history = text_of(ines().open("students/ada"), "#item-1\\.1 .history")
    assert "ines · 1.1: 10 → 20 (Close)" in history


def test_a_doubt_and_a_grader_error(course, ines):
    course.results["ada"] = CodeResult(status="graded", tasks=[task(9)], doubts=["Two copies."])
    course.results["bo"] = CodeResult(status="grader_error", message="It broke.")
    course.grade({"ada.py": code(1), "bo.py": code(2)}, status=1)
    assert "Give a reason" in ines().submit("to-do", "#doubt form", status=400)["message"]
    ines().submit("to-do", "#doubt form", reason="The later one")
    ines().submit("to-do", "#error details form", score="50", reason="Read by hand")
    assert exported(course, ines) == {"ada": "9", "bo": "50"}


@pytest.mark.parametrize(
    "edit", [("Says why.", "Says why, too."), ('W1]\nprompt = "', 'W2]\nprompt = "So ')]
)
def test_marks_are_kept_after_an_edit(course, site, ines, edit):
    course.grade(ADA | {"ada/answers.md": "## W1\nMine.\n## W2\nMine too."})
    ines().submit("answers/W1/next", "#mark", earned="b")
    course.edit_manifest(*edit)
    course.grade()
    ines().submit("to-do", "#mark form", reason="Only the wording")
    assert exported(course, ines) == {"ada": "93"}


def test_times_from_a_sheet_an_extension_and_a_total_without_a_submission(course, ines):
    course.add_late_rule()
    roster = "Student,ID,SIS User ID,Section\nAda,101,,A\nBo,102,,A\n"
    write_tree(course.folder, {"roster.csv": roster})
    course.grade({"ada_LATE_101_1_stumps.py": code(90)}, "--roster", "roster.csv")
    refusal = ines().submit("to-do", "#time form", status=400, time="3/4", reason="Canvas")
    assert "day or its month first" in refusal["message"]
    sheet = (io.BytesIO(b"ID,submitted\n101,2027-03-29 10:00\n"), "times.csv")
    ines().submit("to-do", "#time details form", sheet=sheet, reason="Canvas")
    ines().submit("to-do", "#missing + form", person="Bo (102)", score="7", reason="On paper")
    assert exported(course, ines) == {"Ada": "72", "Bo": "7"}

    download = ines().open("to-do").select_one("#exported a")["href"]
    extension = {"subject": "due", "time": "2027-03-30 12:00", "reason": "Ill"}
    ines().submit("students/ada_101", "#times form", **extension)
    assert "Export again" in ines().open(download, status=404).text
    assert exported(course, ines)["Ada"] == "90"
    ines().submit("students/ada_101", "#times form:has([name=subject][value=due])")
    assert exported(course, ines)["Ada"] == "72"


def test_a_member_who_was_left_out_of_their_group(course, ines):
    write_tree(course.folder, {"roster.csv": "Username,Name,Group\nada,Ada,A\nbo,Bo,B\n"})
    course.grade({"ada.py": code(90)}, "--roster", "roster.csv")
    write_tree(course.folder, {"roster.csv": "Username,Name,Group\nada,Ada,A\nbo,Bo,A\n"})
    course.run("grade", "-o", "grades", "--roster", "roster.csv")
    ines().submit("to-do", "#left-out .matter form", score="90", reason="In group A")
    assert exported(course, ines) == {"Ada": "90", "Bo": "90"}


def test_every_page_opens_whatever_became_of_a_student(course, ines):
    course.add_late_rule()
    write_tree(course.folder, {"roster.csv": "Username,Name\nada,Ada\nbo,Bo\ncy,Cy\ndi,Di\n"})
    course.results["bo"] = CodeResult(status="grader_error", message="It broke.")
    files = {"bo.py": code(1), "cy.zip": b"", "<b> #1 100%.py": code(2), "ada/a.bin": b"\0\xff"}
    course.grade(ADA | files, "--roster", "roster.csv", status=1)
    course.marks("override", "di", "W1", 2, "--reason", "On paper")
    assert sum(address.endswith("/feedback") for address in open_every_page(ines())) == 5


def test_every_page_opens_for_a_gradebook_of_format_1(course, site, ines):
    course.add_late_rule()
    course.out.mkdir()
    script = (ROOT / "tests/gradebook/format_1/gradebook.sql").read_text("utf-8")
    with closing(sqlite3.connect(course.out / "gradebook.sqlite")) as db:
        db.executescript(script.replace("COURSE", course.folder.as_posix()))
    site.upkeep.run()
    assert any("/answers/W1/of/" in address for address in open_every_page(ines()))
    assert course.scores["Ada-Sample_11"] == 84.6


def test_a_renamed_student_keeps_their_marks(course, ines):
    course.grade(ADA)
    ines().submit("answers/W1/next", "#mark", earned="b")
    ines().submit("students/ada/files?name=stumps.py", "form.commenting", text="Tidy.")
    (course.folder / "class/ada").rename(course.folder / "class/lovelace")
    course.grade()
    ines().submit("to-do", "#renamed form", reason="The same person")
    assert exported(course, ines) == {"lovelace": "93"}
    assert "Tidy." in ines().open("students/lovelace/feedback").text


def test_an_old_download_can_be_let_stand(course, ines):
    for attachment, score in ((2, 20), (1, 10)):
        write_tree(course.folder, {f"{score}/ada_101_{attachment}_stumps.py": code(score)})
        course.grade(path=score)
    ines().submit("to-do", "#older form.matter", reason="The second was a draft")
    assert list(exported(course, ines).values()) == ["10"]


def test_a_team_is_overridden_together_unless_staff_say_otherwise(course, ines):
    write_tree(course.folder, {"roster.csv": "Username,Name,Group\nada,Ada,A\nbo,Bo,A\n"})
    course.grade({"ada.py": code(10)}, "--roster", "roster.csv")
    group = ines().open("code").select_one("#groups a")["href"]
    ines().submit(group, "article form:has([name=score])", score="20", reason="Close")
    assert exported(course, ines) == {"Ada": "20", "Bo": "20"}
    page = ines().open("students").select_one("#students a")["href"]
    ines().submit(page, "#item-1\\.1 form", score="30", whole_group=[])
    assert exported(course, ines) == {"Ada": "30", "Bo": "20"}
    ines().submit(page, "#item-1\\.1 form", clear="")
    assert exported(course, ines) == {"Ada": "10", "Bo": "10"}


def test_a_regrade_is_started_from_the_page(course, site, ines):
    tiny.write_course(course.folder)
    course.grade({"ada/numbers_task.py": tiny.RIGHT})  # by the stand-in, which gives it nothing
    write_tree(course.folder, {"solutions/records.py": '"""Edited."""\n'})
    site.upkeep.run()
    assert ines().open("to-do").select_one("#regrade form")
    download = zipped({"ada/numbers_task.py": tiny.RIGHT, "bo/numbers_task.py": tiny.DOUBLE})
    uploads = {
        "download": (io.BytesIO(download), "../class.zip"),
        "roster": (io.BytesIO(b"Username,Name\nada,Ada\nbo,Bo\n"), "roster.csv"),
    }
    ines().submit("to-do", "#newer form", **uploads)
    assert ines().open("to-do").select_one("#regrading")
    while site.regrader.is_running:
        ines().open("students/ada")
        time.sleep(0.2)
    assert "2 graded" in text_of(ines().open("to-do"), "#regraded")
    assert exported(course, ines) == {"Ada": "6", "Bo": "2"}


def test_the_cache_follows_any_other_commands_writes(course):
    chance, names = random.Random(0), ["ada", "bo", "cy"]
    course.add_late_rule()
    roster = "Username,Name,Group\nada,Ada,A\nal,Al,A\nbo,Bo,\ndi,Di,\n"
    write_tree(course.folder, {"roster.csv": roster})
    course.grade({f"{name}.py": code(1) for name in names}, "--roster", "roster.csv")
    steps = [
        lambda name: course.grade({f"{name}.py": code(chance.randrange(96))}),
        lambda name: course.marks("override", name, "1.1", chance.randrange(96), "--reason", "r"),
        lambda name: course.marks("submitted", name, "2027-03-29 10:00", "--reason", "r"),
        lambda name: course.marks("match", "cy", chance.choice(["bo", "di"]), "--reason", "r"),
        lambda name: (course.edit_manifest('title = "', 'title = "A'), course.marks("status")),
    ]
    cache = ClassCache()
    for step in chance.sample(steps * 4, 20):
        step(chance.choice(names))
        with open_gradebook(course.out) as book:
            assert cache.state_of(book).summaries == {g.student: g for g in Grades(book)}
