"""Groups, times, excuses and returned feedback, as the course systems have them."""

import ast
import json
import zipfile
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from classroom import code, fill_in, read_csv, write_tree, zipped
from marginkit.lms.times import read_time

# Each group's id is also that of a participant in the other group.
TEAMS = {
    "Team Red_12_assignsubmission_file/stumps.py": code(10),
    "Team Red_12_assignsubmission_file/answers.md": "## W1\nRed's reason.",
    "Team Blue_13_assignsubmission_file/stumps.py": code(20),
}
WORKSHEET = (
    "Identifier,Full name,Group,Grade\nParticipant 11,Ada Sample,Team Red,\n"
    "Participant 12,Bo Sample,Team Blue,\nParticipant 13,Cy Sample,Team Red,\n"
)
CANVAS = "Student,ID,Section,Homework 3 (2),Group\nAda,1,A,,Red\nBo,2,A,,Red\nCy,3,A,,\n"


def grade(course, files, sheet):
    write_tree(course.folder, {"sheet.csv": sheet})
    return course.grade(files, "--roster", "sheet.csv")


def upload(course, system, *options):
    course.run("export", "grades", "--format", system, *options)
    rows = read_csv(course.out / f"export/{system}-upload.csv")
    return [row["Grade" if system == "moodle" else "Homework 3 (2)"] for row in rows]


def refusal(course, system, *options):
    return course.run("export", "grades", "--format", system, *options, status=1)


def mark(course):
    assert "W1.xlsx: 1 answer\n" in course.marks("write", "-o", "sheets")
    fill_in("sheets/W1.xlsx", lambda answer: ["y", "y"])
    course.marks("read", "sheets")


def returned(course, name):
    with zipfile.ZipFile(course.out / f"export/{name}.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def test_a_moodle_group_is_marked_once_and_each_member_gets_its_score(course):
    grade(course, TEAMS, WORKSHEET)
    mark(course)
    assert upload(course, "moodle") == ["14", "20", "14"]
    assert len(returned(course, "moodle-feedback")) == 2

    course.marks("override", "Cy Sample", "total", 0, "--reason", "Took no part")
    assert upload(course, "moodle") == ["14", "20", "0"]
    pages = returned(course, "moodle-feedback-by-hand")
    assert [b"Took no part" in page for page in pages.values()] == [False, True]


def test_groups_that_are_learnt_late_keep_their_marks(course):
    course.grade(TEAMS)
    mark(course)
    course.marks("override", "Team Blue", "1.1", 25, "--reason", "Agreed")
    write_tree(course.folder, {"sheet.csv": WORKSHEET})
    assert "Team Red's work" in refusal(course, "moodle", "--sheet", "sheet.csv")
    grade(course, None, WORKSHEET)
    assert upload(course, "moodle") == ["14", "25", "14"]

    grade(course, None, WORKSHEET.replace("Bo Sample,Team Blue", "Bo Sample,Team Red"))
    course.marks("override", "Bo Sample", "1.1", "--clear", "--reason", "Moved")
    assert upload(course, "moodle") == ["14", "14", "14"]


def test_a_groups_id_is_never_taken_for_a_participants(course):
    output = grade(course, TEAMS, WORKSHEET.replace("Group", "Other"))
    assert "Not matched to the roster (2)" in output


def test_a_group_column_shares_one_members_submission(course):
    grade(course, {"red_1_50_a.py": code(10), "cy_3_51_a.py": code(30)}, CANVAS)
    assert upload(course, "canvas") == ["10", "10", "30"]
    assert "Group" not in read_csv(course.out / "export/canvas-upload.csv")[0]
    course.marks("override", "Red", "1.1", 12, "--reason", "Agreed")
    assert upload(course, "canvas") == ["12", "12", "30"]

    write_tree(course.folder, {"fresh.csv": CANVAS.replace("Bo,2,A,,Red", "Bo,2,A,,")})
    assert "this sheet says otherwise" in refusal(course, "canvas", "--sheet", "fresh.csv")


def test_a_member_who_leaves_a_group_does_not_keep_its_score(course):
    grade(course, {"red_1_50_a.py": code(10)}, CANVAS)
    grade(course, None, CANVAS.replace("Bo,2,A,,Red", "Bo,2,A,,"))
    assert "Bo_2: It was graded in group Red" in refusal(course, "canvas")
    course.marks("drop", "Bo", "--reason", "Not in the group")
    assert upload(course, "canvas") == ["10", "", ""]


def test_a_group_with_two_submissions_is_left_to_staff(course):
    grade(course, {"ada_1_50_a.py": code(10), "bo_2_51_a.py": code(20)}, CANVAS)
    assert "Group Red has different submissions" in refusal(course, "canvas")
    Path("class/ada_1_50_a.py").unlink()
    course.grade()
    assert upload(course, "canvas") == ["20", "20", ""]


def test_a_student_with_no_submission_can_be_given_an_override(course):
    grade(course, {"red_1_50_a.py": code(10)}, CANVAS)
    course.marks("override", "Cy", "total", 40, "--reason", "Handed in on paper")
    assert "To settle" not in course.grade()
    assert upload(course, "canvas") == ["10", "10", "40"]
    assert "Cy_3: The work or score under the override" in course.grade({"cy_3_9_a.py": code(5)})


def test_canvas_excuses_and_its_test_student_hold_up_nothing(course):
    sheet = "LastName,FirstName,ID,Section,Homework 3 (2)\nOne,Ada,1,A,EX\nTwo,Bo,2,A,\n"
    files = {"oneada_1_5_answers.md": "## W1\nSo.", "twobo_2_6_a.py": code(20)}
    files["studenttest_9_7_answers.md"] = "## W1\nA trial."
    grade(course, files, sheet + "Student,Test,9,A,\n")
    assert upload(course, "canvas") == ["EX", "20", ""]


def test_returned_feedback_opens_under_the_name_that_canvas_gives_it(course):
    notebook = json.dumps({"cells": [{"cell_type": "code", "source": code(3)}]})
    files = {"a_1_5_x.zip": zipped({"a.py": code(1)}), "b_2_6_x.py": code(2)}
    course.grade(files | {"c_3_7_x.ipynb": notebook, "d_4_8_x.rar": "Rar!"})
    course.marks("override", "d_4", "total", 4, "--reason", "Seen")
    course.run("export", "grades", "--format", "csv")
    pages = returned(course, "csv-feedback")
    assert pages["a_1_5_x.zip"].startswith(b"PK")
    assert ast.parse(pages["b_2_6_x.py"]).body == [] and b"2 / 100" in pages["b_2_6_x.py"]
    assert "3 / 100" in json.loads(pages["c_3_7_x.ipynb"])["cells"][0]["source"]
    assert list(returned(course, "csv-feedback-by-hand")) == ["d_4.html"]


def test_moodles_statuses_are_read(course):
    course.add_late_rule()
    rows = [
        '"Submitted - Extension granted until: 29 March 2027, 11:59 PM","29 March 2027, 9 PM"',
        'Draft (not submitted),"Sunday, 28 March 2027, 21:00"',
        'Submitted for grading - 1 day late,"dimanche 28 mars 2027, 21:00"',
    ]
    sheet = "Identifier,Grade,Status,Last modified (submission),Online text,Feedback comments\n"
    sheet += "".join(f"Participant {n},,{row},{'A' * 200_000},- ok\n" for n, row in enumerate(rows))
    output = grade(course, {f"S_{n}_assignsubmission_file/a.py": code(50) for n in range(3)}, sheet)
    assert "S_1: The worksheet calls it a draft" in output
    assert "S_2: The worksheet's time cannot be read" in refusal(course, "moodle")
    course.run("export", "grades", "--format", "moodle", "--leave-blank")
    lines = (course.out / "export/moodle-upload.csv").read_text().splitlines()[1:]
    assert [line.split(",")[1] for line in lines] == ["50", "45", ""]
    assert all(line.endswith(",- ok") for line in lines)


def test_a_worksheet_in_another_language_is_refused_as_such(course):
    sheet = (
        "Identifiant,Nom complet,Adresse,Statut,Note,Note maximale\nParticipant7,A,a@b.c,Remis,,9"
    )
    write_tree(course.folder, {"sheet.csv": sheet})
    files = {"A_7_assignsubmission_file/a.py": code(1)}
    assert "in English" in course.grade(files, "--roster", "sheet.csv", status=1)


def test_a_typed_time_belongs_to_the_files_that_it_was_given_for(course):
    course.add_late_rule()
    course.grade({"ada_LATE_1_5_a.py": code(80), "bo_LATE_2_6_a.py": code(50)})
    times = "Late work\n\nID;Submitted;Extension\n1;Mar 28 at 1:05am;\n2;;30 March 2027, 23:59\n"
    write_tree(course.folder, {"times.csv": times, "bad.csv": times + "9;1/3/27 9:00;\n"})
    assert "row 6: '1/3/27 9:00' could have" in course.marks(
        "times", "bad.csv", "--reason", "x", status=1
    )
    assert course.scores == {"ada_1": 80, "bo_2": 50}
    course.marks("times", "times.csv", "--reason", "From Canvas")
    assert "To settle" not in course.marks("status")
    assert course.scores == {"ada_1": 72, "bo_2": 50}
    output = course.grade({"ada_LATE_1_7_a-1.py": code(90), "bo_LATE_2_8_a-1.py": code(60)})
    assert "ada_1: The hand-in time was recorded for other files" in output
    assert "bo_2: Marked late, but without a time" in output


def test_older_brightspace_and_gradescope_downloads(course):
    course.add_late_rule()
    files = {"1-9 - N01 - Ada One- Mar 28, 2027 9:26 PM - a.py": code(10)}
    files["2-9 - Bo Two - Mar 27, 2027 11_55 AM - a - b.py"] = code(20)
    assert "Not matched" not in grade(
        course, files, "OrgDefinedId,Name\n#N01,A. One\n#N02,Bo Two\n"
    )
    assert course.scores == {"Ada-One_1": 9, "Bo-Two_2": 20}

    one = "submission_{0}:\n  :submitters:\n  - :name: S{0}\n    :sid: '{0}'\n"
    export = {f"submission_{n}/a.py": code(n) for n in (1, 2)}
    export["submission_metadata.yml"] = f"---\n{one.format(1)}...\n{one.format(2)}"
    write_tree(course.folder / "export", export)
    assert "2 submissions (Gradescope" in course.run("grade", "export", "-o", "other")


@pytest.mark.parametrize(
    "text",
    [
        *("2027-03-01 21:05", "2027-03-01T21:05:00", "Mar 1 at 9:05pm", "Mar 1, 2027 at 9:05pm"),
        *(
            "Monday, 1 March 2027, 9:05 PM",
            "Monday, March 1, 2027 9:05:00 PM EST",
            "1-Mar-27 21:05",
        ),
        *("Mar 1 by 9:05pm", "2027/03/01 21:05", "01 Mar 2027 21:05 (1 day late)"),
    ],
)
def test_times_as_the_systems_show_them(text):
    time = read_time(text, datetime(2026, 12, 20), ZoneInfo("America/New_York"))
    assert time == datetime(2027, 3, 1, 21, 5)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("2027-03-01", "needs both a date and a time"),
        ("9:05pm", "needs both a date and a time"),
        ("03/01/2027 21:05", "day or its month first"),
        ("1.3.2027 21:05", "day or its month first"),
        ("Mar 1, 2027 9:05 PM PST", "not the late rule's zone"),
        ("1. März 2027, 21:00", "not a date and a time in English"),
    ],
)
def test_a_time_with_two_readings_or_none_is_refused(text, reason):
    with pytest.raises(ValueError, match=reason):
        read_time(text, datetime(2027, 3, 1), ZoneInfo("America/New_York"))
