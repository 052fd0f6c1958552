"""Sheets, times and names that come back after something around them has changed."""

import shutil
from datetime import UTC, date, datetime
from pathlib import Path

import openpyxl
import pytest

from classroom import MANIFEST, code, fill_in, write_tree
from marginkit.gradebook.records import CodeComment
from marginkit.gradebook.store.database import open_gradebook
from marginkit.lms.times import read_time

ADA = {"ada/stumps.py": code(50), "ada/answers.md": "## W1\nBecause."}
WHY = ("--reason", "Agreed")


def export(course, status=0):
    return course.run("export", "grades", "--format", "csv", status=status)


def blackboard(name, day):
    return {f"HW_{name}_attempt_2027-03-{day}-23-00-00_a.py": code(50)}


def test_two_markers_sheets_are_not_one_markers_revision(course):
    course.grade(ADA)
    course.marks("write", "-o", "sheets")
    shutil.copy("sheets/W1.xlsx", "sheets/lee.xlsx")
    fill_in("sheets/W1.xlsx", lambda answer: ["y", "n"])
    fill_in("sheets/lee.xlsx", lambda answer: ["y", "y"])
    assert "disagree" in course.marks("read", "sheets", "--by", "the instructor")
    export(course, status=1)


def test_an_untouched_row_undoes_nothing_after_a_change_of_points(course):
    course.grade(ADA)
    course.marks("write", "-o", "first")
    fill_in("first/W1.xlsx", lambda answer: ["y", "n"])
    course.marks("read", "first", "--by", "kim")
    course.edit_manifest("points = 1,", "points = 0.5,")
    course.marks("write", "--all", "-o", "revised")
    fill_in("revised/W1.xlsx", lambda answer: ["y", "y"])
    course.marks("write", "--all", "-o", "untouched")
    course.marks("read", "revised", "--by", "kim")
    course.marks("read", "untouched", "--by", "kim")
    export(course)
    assert course.scores == {"ada": 53.5}


def test_moving_marks_does_not_lose_them_to_other_marks(course):
    course.manifest.write_text(MANIFEST + '[questions.W2]\nprompt = "How?"\npoints = 2\n')
    course.grade(ADA | {"ada/answers.md": "## W1\nBecause.\n## W2\nSo."})
    course.marks("write", "-o", "sheets")
    fill_in("sheets/W1.xlsx", lambda answer: ["y", "y"])
    fill_in("sheets/W2.xlsx", lambda answer: [2])
    course.marks("read", "sheets")
    assert "one would be lost" in course.marks("keep", "W1", "--as", "W2", *WHY, status=1)
    assert course.scores == {"ada": 56}


def test_a_listed_deadline_that_is_everyones_is_no_extension(course):
    course.add_late_rule()
    course.grade({"ada_LATE_1_5_a.py": code(80), "bo_2_6_a.py": code(50)})
    write_tree(course.folder, {"times.csv": "ID,Due\n1,Mar 27 at 11:59pm\n2,Mar 27 at 11:59pm\n"})
    course.marks("times", "times.csv", *WHY)
    assert "ada_1: Marked late" in export(course, status=1)


def test_a_date_in_excel_is_not_taken_for_the_start_of_that_day(course):
    course.add_late_rule()
    course.grade(blackboard("ada", 29))
    book = openpyxl.Workbook()
    book.active.append(["username", "extension"])
    book.active.append(["ada", date(2027, 3, 29)])
    book.save("times.xlsx")
    assert "needs both a date and a time" in course.marks("times", "times.xlsx", *WHY, status=1)
    book.active["B2"].number_format = "yyyy-mm-dd h:mm"
    book.active["B2"] = datetime(2027, 3, 30)
    book.save("times.xlsx")
    course.marks("times", "times.xlsx", *WHY)
    assert course.scores == {"ada": 50}


def test_a_groups_members_cannot_be_given_different_times(course):
    course.add_late_rule()
    times = "name,submitted\nada,Mar 27 at 9pm\nbo,Mar 29 at 9pm\n"
    write_tree(course.folder, {"times.csv": times, "r.csv": "username,group\nada,Red\nbo,Red\n"})
    course.grade({"ada.py": code(50), "cy.py": code(1)}, "--roster", "r.csv")
    assert "row 2 has another time" in course.marks("times", "times.csv", *WHY, status=1)


def test_a_typed_time_is_held_when_the_rules_zone_is_corrected(course):
    course.add_late_rule()
    course.grade(blackboard("ada", 29))
    course.marks("extend", "ada", "Mar 29 at 11:59pm", *WHY)
    course.edit_manifest("Europe/London", "America/New_York")
    assert "had another zone" in export(course, status=1)
    course.marks("extend", "ada", "Mar 29 at 11:59pm", *WHY)
    export(course)
    assert course.scores == {"ada": 50}


@pytest.mark.parametrize("zone", ["UTC+1", "(UTC+1)", "GMT +01:00", "+01:00"])
def test_an_offset_is_ahead_of_utc(zone):
    assert read_time(f"1 March 2027 21:05 {zone}") == datetime(2027, 3, 1, 20, 5, tzinfo=UTC)


@pytest.mark.parametrize("text", ["Mon 1/3/2027 21:05", "1 March 2027 21:05 (PST)"])
def test_a_weekday_or_brackets_hide_no_doubt(text):
    with pytest.raises(ValueError, match=r"month first|not the late rule's zone"):
        read_time(text, zone=UTC)


def test_an_anonymous_download_keeps_its_marks_once_it_has_names(course):
    course.grade({"anon_Xy1_70_answers.md": "## W1\nBecause.", "anon_Zz2_71_a.py": code(9)})
    course.marks("write", "-o", "sheets")
    fill_in("sheets/W1.xlsx", lambda answer: ["y", "y"])
    course.marks("read", "sheets")
    shutil.rmtree("class")
    course.grade({"ada_1_70_answers.md": "## W1\nBecause.", "bo_2_71_a.py": code(9)})
    export(course)
    assert sorted(course.scores.values()) == [4, 9]


def test_a_student_who_has_left_does_not_hold_up_the_group(course):
    write_tree(course.folder, {"r.csv": "username,group\nada,Red\nbo,Red\ncy,\n"})
    course.grade({"ada.py": code(10), "cy.py": code(1)}, "--roster", "r.csv")
    write_tree(course.folder, {"r.csv": "username,group\nada,Red\ncy,\n"})
    course.grade({"ada.py": code(20)}, "--roster", "r.csv")
    refusal = export(course, status=1)
    assert "1 of 3" in refusal and "bo: It was graded in group Red" in refusal
    course.marks("drop", "bo", *WHY)
    export(course)


def test_a_renamed_homework_is_followed_or_asked_for(course):
    homework = '[homeworks.one]\ntitle = "First"\nparts = [1]\n'
    course.manifest.write_text(MANIFEST.replace("points = 4", "part = 1\npoints = 4") + homework)
    course.grade({"ada.py": code(10), "bo.py": code(20)}, "--homework", "one")
    course.edit_manifest("homeworks.one", "homeworks.two")
    export(course)
    course.edit_manifest('two]\ntitle = "First"', 'three]\ntitle = "Third"')
    assert "as --homework" in export(course, status=1)
    course.grade(None, "--homework", "three")
    export(course)
    assert Path("grades/export/csv-upload.csv").read_text("utf-8").count(",100") == 2


def choices(*questions):
    template = '[questions.{}]\nprompt = "{}"\npoints = 2\ncorrect = "{}"\n'
    options = 'choices = { a = "Yes", b = "No" }\n'
    return MANIFEST + "".join(template.format(*question) + options for question in questions)


def test_an_answer_is_not_read_against_the_question_that_took_its_heading(course):
    first = choices(("W2", "Is it?", "a"), ("W3", "Was it?", "b"))
    swapped = choices(("W3", "Is it?", "a"), ("W2", "Was it?", "b"))
    course.manifest.write_text(first)
    course.grade(ADA | {"ada/answers.md": "## W1\n\n## W2\na\n## W3\nb\n"})
    course.marks("override", "ada", "W2", 1, *WHY)
    course.manifest.write_text(swapped)
    assert "W2 was W3 when the class was first graded" in course.grade()
    course.marks("override", "ada", "W2", 0.5, *WHY)
    assert {o["item"]: o["score"] for o in course.result("ada")["overrides"]} == {
        "W3": 1,
        "W2": 0.5,
    }
    course.marks("override", "ada", "W2", "--clear", *WHY)
    course.manifest.write_text(first)
    course.grade()
    export(course)
    assert course.scores == {"ada": 53}


def test_staff_can_vouch_for_the_new_headings(course):
    course.manifest.write_text(choices(("W2", "Is it?", "a")))
    course.grade(ADA | {"ada/answers.md": "## W3\na\n"})
    course.manifest.write_text(choices(("W3", "Is it?", "a")))
    assert "marks keep W3" in course.grade()
    course.marks("keep", "W3", *WHY)
    export(course)
    assert course.scores == {"ada": 52}


def test_a_deleted_questions_mark_does_not_pass_on_with_its_id(course):
    how, when = ('prompt = "How?"\npoints = 2\n', 'prompt = "When?"\npoints = 2\n')
    course.manifest.write_text(f"{MANIFEST}[questions.W2]\n{how}[questions.W3]\n{when}")
    course.grade(ADA | {"ada/answers.md": "## W1\n\n## W2\nSo.\n## W3\nThen."})
    course.marks("write", "-o", "sheets")
    for id, score in (("W3", 1), ("W2", 2)):
        fill_in(f"sheets/{id}.xlsx", lambda answer, score=score: [score])
        course.marks("read", f"sheets/{id}.xlsx")
    course.manifest.write_text(f"{MANIFEST}[questions.W2]\n{when}")
    assert "old-W2, which is no longer a question" in course.grade()
    assert course.result("ada")["scores"]["W2"] == 1


TEAM = {f"Red_7_assignsubmission_file/{name[4:]}": text for name, text in ADA.items()}


def with_members(course, *names):
    rows = "".join(f"Participant {n},{name},Red\n" for n, name in enumerate(names, 1))
    write_tree(course.folder, {"r.csv": f"Identifier,Full name,Group\n{rows}"})
    return course.grade(TEAM, "--roster", "r.csv")


def test_a_sheet_that_is_out_reaches_those_who_have_its_work_by_then(course):
    course.grade(TEAM)
    course.marks("write", "-o", "sheets")
    for names, ticks, score in (("Ada", "Bo"), "yn", 51), (("Ada", "Bo", "Cy"), "yy", 54):
        with_members(course, *names)
        fill_in("sheets/W1.xlsx", lambda answer, ticks=ticks: ticks)
        course.marks("read", "sheets")
        assert list(course.scores.values()) == [score] * len(names)


def test_a_new_member_gets_what_was_decided_for_the_group_and_no_more(course):
    course.add_late_rule()
    with_members(course, "Ada", "Bo")
    course.marks("override", "Red", "1.1", 60, *WHY)
    course.marks("override", "Ada", "W1", 4, *WHY)
    course.marks("submitted", "Bo", "Mar 29 at 9pm", *WHY)
    with_members(course, "Ada", "Bo", "Cy")
    assert course.scores == {"Ada_1": 51.2, "Bo_2": 48, "Cy_3": 48}
    course.marks("override", "Cy", "1.1", "--clear", *WHY)
    course.grade()
    assert course.scores["Cy_3"] == 40
    course.marks("override", "Red", "1.1", "--clear", *WHY)
    assert course.scores["Bo_2"] == 40


def test_a_longer_extension_in_moodle_outlasts_one_that_staff_gave_before(course):
    course.add_late_rule()
    sheet = "Identifier,Status,Last modified (submission)\nParticipant 1,{},30 March 2027 9 PM\n"
    files = {"Ada_1_assignsubmission_file/a.py": code(50)}
    write_tree(course.folder, {"r.csv": sheet.format("Submitted")})
    course.grade(files, "--roster", "r.csv")
    course.marks("extend", "Ada", "Mar 28 at 11pm", *WHY)
    write_tree(
        course.folder, {"r.csv": sheet.format("Extension granted until: 31 March 2027 9 AM")}
    )
    course.grade(None, "--roster", "r.csv")
    assert course.scores == {"Ada_1": 50}
    course.marks("extend", "Ada", "Mar 28 at 11pm", *WHY)
    assert course.scores == {"Ada_1": 40}


def test_an_extension_given_beforehand_meets_the_entry_that_staff_match(course):
    course.add_late_rule()
    write_tree(course.folder, {"r.csv": "name,username\nAda Sample,ada\nBo Sample,bo\n"})
    course.grade(blackboard("bo", 20), "--roster", "r.csv")
    course.marks("extend", "ada", "Mar 30 at 9am", *WHY)
    course.grade(blackboard("other", 29))
    course.marks("match", "other", "ada", *WHY)
    export(course)
    assert course.scores == {"bo": 50, "other": 50}


def test_kept_files_do_not_stand_in_for_a_download_that_was_not_read(course, monkeypatch):
    course.grade({"ada.py": code(1), "bo.py": code(2)})
    files = {"ada.py": code(10), "bo.py": code(20)}

    def killed(*args, **options):
        yield next(course.grade_all(*args, **options))
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr("marginkit.course.run.grade_all", killed)
        write_tree(course.folder / "class", files)
        course.grade(status=1)
    assert "Give that download again" in course.run("grade", "-o", "grades", status=1)

    with monkeypatch.context() as patch:
        patch.setattr("marginkit.course.recorder.gather", lambda entries: 1 / 0)
        course.grade(status=1)
    assert "has not kept their files" in course.run("grade", "-o", "grades", status=1)
    assert "bo: grader error" in export(course, status=1)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("ada_1_50_a.py", "ada_1_60_a-1.py"),
        ("HW_ada_attempt_2027-03-01-09-00-00_a.py", "HW_ada_attempt_2027-03-02-09-00-00_a.py"),
        ("Ada_1_assignsubmission_file/a.py", "Ada_1_assignsubmission_file/a.py"),
    ],
)
def test_an_old_download_does_not_undo_a_resubmission(course, first, second):
    write_tree(course.folder, {f"old/{first}": code(10), f"new/{second}": code(20)})
    for download in ("old", "new"):
        assert "To settle" not in course.grade(path=download)
    course.grade(path="old")
    assert "Is this download an old one?" in export(course, status=1)
    [student] = course.scores
    course.marks("accept", "--download" if "attempt" in first else student, *WHY)
    export(course)


def test_work_that_matches_no_row_of_the_worksheet_does_not_escape_the_late_rule(course):
    course.add_late_rule()
    sheet = "Identifier,Full name,Last modified (submission)\nParticipant 1,Bo,30 March 2027 9 PM\n"
    write_tree(course.folder, {"r.csv": sheet})
    course.grade({"Ada_1_assignsubmission_file/a.py": code(50)}, "--roster", "r.csv")
    assert "No row of the worksheet has a time" in export(course, status=1)


def test_a_maximum_that_cannot_be_read_is_not_ignored(course):
    write_tree(
        course.folder, {"r.csv": 'Identifier,Grade,Maximum Grade\nParticipant 1,,"1,000.00"'}
    )
    course.grade({"Ada_1_assignsubmission_file/a.py": code(50)}, "--roster", "r.csv")
    assert "must be one number" in course.run("export", "grades", "--format", "moodle", status=1)


def test_the_next_assignments_download_does_not_replace_this_ones(course, monkeypatch):
    course.grade({"ada.py": code(10), "bo.py": code(20)})
    files = {"assignment.toml": MANIFEST.replace("Homework 3", "Homework 4"), "new/ada.py": code(0)}
    monkeypatch.chdir(write_tree(course.folder / "next", files))
    assert "has another assignment" in course.run("grade", "new", "-o", course.out, status=1)
    course.run("export", course.out, "--format", "csv")
    assert course.scores == {"ada": 10, "bo": 20}


def test_a_comment_on_code_reaches_each_member_once(course):
    course.grade(TEAM)
    digest = course.result("Red_7")["hash"]
    with open_gradebook(course.out) as book:
        comment = CodeComment(function="stump_predict", text="Neat.", who="kim", digest=digest)
        book.add_comment("Red_7", comment)
    with_members(course, "Ada", "Bo")
    with_members(course, "Ada", "Bo", "Cy")
    assert [len(course.result(student)["comments"]) for student in course.scores] == [1, 1, 1]
