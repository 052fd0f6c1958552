"""Mark sheets out and back, and the export."""

import csv
import zipfile
from pathlib import Path

import openpyxl
import pytest

from classroom import code, fill_in, read_csv, write_tree

ANSWERS = {"oneada_11": "=1+1 is my answer", "twobo_12": "Zoë said <b>so</b>, 因为"}


@pytest.fixture
def graded(course):
    files = {"threecy_13_5_stumps.py": code(10)}
    for student, answer in ANSWERS.items():
        files[f"{student}_1_stumps.py"] = code(50)
        files[f"{student}_2_answers.md"] = f"## W1\n\n{answer}\n"
    course.grade(files)
    return course


def mark_all(course, cells=("y", "n"), folder="sheets", *options):
    course.marks("write", "-o", folder, *options)
    fill_in(Path(folder, "W1.xlsx"), lambda answer: cells)
    return course.marks("read", folder, "--by", "kim")


def test_sheets_are_anonymous_and_hold_only_text(graded):
    graded.marks("write", "-o", "x")
    cells = [cell for row in openpyxl.load_workbook("x/W1.xlsx").active for cell in row]
    assert {cell.data_type for cell in cells if cell.value} == {"s"}
    text = " ".join(cell.value or "" for cell in cells)
    assert all(part in text for part in [*ANSWERS.values(), "Why?", "[b] Says why."])
    assert "ada" not in text.lower()

    graded.marks("write", "-o", "c", "--format", "csv")
    assert Path("c/W1.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert "'=1+1 is my answer" in Path("c/W1.csv").read_text(encoding="utf-8")
    assert "may hold a marker's work" in graded.marks("write", "-o", "x", status=1)


def test_a_signed_answer_is_unsigned(course):
    course.grade({"Ada One_7_assignsubmission_file/answers.md": "# W1\nOne reason. ADA ONE"})
    course.marks("write", "--format", "csv")
    assert "One reason. [name]" in (course.out / "sheets/W1.csv").read_text()


def test_markers_share_the_answers(graded):
    output = graded.marks("write", "-o", "sheets", "--marker", "kim", "--marker", "lee")
    assert "kim.xlsx: 1 answer\n" in output
    fill_in("sheets/lee.xlsx", lambda answer: [True, 1, -0.5, "=Good"])
    assert "Still pending: 1 answer" in graded.marks("read", "sheets")
    assert sorted(graded.scores.values()) == [10, 50, 53.5]


def test_changing_a_rubric_item_updates_everyone_who_has_it(graded):
    assert read_csv(graded.out / "grades.csv")[0]["W1"] == "pending"
    mark_all(graded)
    assert graded.scores == {"oneada_11": 51, "twobo_12": 51, "threecy_13": 10}
    graded.edit_manifest("points = 1,", "points = 2,")
    assert "oneada_11: 51 -> 52  (W1: 1 -> 2)" in graded.grade(None, "--preview")
    graded.marks("status")
    log = graded.marks("log", "oneada_11")
    assert "kim  oneada_11  W1: none -> 1  (marked in W1.xlsx)" in log
    assert "W1: 1 -> 2  (assignment.toml was edited" in log
    assert graded.scores == {"oneada_11": 52, "twobo_12": 52, "threecy_13": 10}


def test_a_mark_survives_a_new_answer_and_is_flagged(graded):
    mark_all(graded)
    assert "To settle" not in graded.grade({"oneada_11_1_stumps.py": code(60)})
    output = graded.grade({"oneada_11_2_answers.md": "## W1\nA better answer"})
    assert "oneada_11: The answer to W1 has changed since it was marked" in output
    assert graded.scores["oneada_11"] == 61
    assert "oneada_11: The answer to W1 has changed" in export(graded, "canvas", CANVAS, status=1)
    graded.marks("read", "sheets")  # the old sheet does not vouch for the new answer
    assert "has changed since" in graded.marks("status")
    assert "Recorded 1 mark, 1 in place" in mark_all(graded, ("y", "y"), "again")
    assert "Passed over 1 mark" in graded.marks("read", "sheets")
    assert graded.scores["oneada_11"] == 64
    assert "has changed since" not in graded.marks("status")


def test_a_mark_for_an_item_that_is_gone_is_made_again(graded):
    mark_all(graded)
    page = (graded.out / "feedback/oneada_11.html").read_text(encoding="utf-8")
    assert "Says what." in page
    assert "Not earned: Says why." in page
    graded.edit_manifest(
        'id = "a", points = 1, text = "Says what."', 'id = "c", points = 1, text = "New."'
    )
    assert "which the rubric has lost" in export(graded, "canvas", CANVAS, status=1)
    mark_all(graded, ("y", "n"), "again")
    export(graded, "canvas", CANVAS)
    assert column("canvas", "Homework 3 (2)")[2] == "51"


def test_a_full_sheet_reads_back_unchanged(graded):
    mark_all(graded, ("y", "n", 0.125, "-1 for =style"))
    for kind in ("csv", "xlsx"):
        graded.marks("write", "--all", "-o", kind, "--format", kind)
        assert "Recorded 0 marks" in graded.marks("read", kind)


@pytest.mark.parametrize(("separator", "encoding"), [(";", "utf-8"), ("\t", "utf-16")])
def test_a_sheet_as_people_save_it(graded, separator, encoding):
    graded.marks("write", "-o", "c", "--format", "csv")
    with Path("c/W1.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    rows = [[row[0].lower(), *row[1:3], " X", "", "0,5", "Très bien"] for row in rows]
    with Path("c/W1.csv").open("w", encoding=encoding, newline="") as file:
        table = [[cell.upper() for cell in header], *rows]
        csv.writer(file, delimiter=separator).writerows([["Kim"], [], *(r[::-1] for r in table)])
    graded.marks("read", "c/W1.csv")
    assert graded.scores["twobo_12"] == 51.5
    assert "Très bien" in (graded.out / "feedback/twobo_12.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["y", 3], "[b] is '3'. Type y or n"),
        (["y", "y", 1], "makes 5, and W1 is marked from 0 to 4"),
        (["y", "n", "half"], "must be a number"),
        ([None, None, None, "Nice"], "a comment but no mark"),
    ],
)
def test_one_bad_row_records_nothing(graded, cells, message):
    graded.marks("write", "-o", "sheets")
    fill_in("sheets/W1.xlsx", lambda answer: cells if "Zoë" in answer else ["y", "y"])
    assert message in graded.marks("read", "sheets", status=1)
    assert graded.scores["oneada_11"] == 50


def test_a_disagreement_is_held_and_a_foreign_sheet_refused(graded):
    for folder, tick in ("a", "y"), ("b", "n"):
        graded.marks("write", "-o", folder)
        fill_in(f"{folder}/W1.xlsx", lambda answer, tick=tick: [tick])
    graded.marks("read", "a", "--by", "kim")
    shown = "kim gave 1 in a/W1.xlsx and lee gave 0 in b/W1.xlsx"
    assert shown in graded.marks("read", "b", "--by", "lee")
    assert shown in export(graded, "canvas", CANVAS, status=1)
    mark_all(graded, ("y", "n"), "third")
    graded.marks("read", "b", "--by", "lee")
    export(graded, "canvas", CANVAS)
    assert graded.scores["oneada_11"] == 51
    graded.run("grade", "class", "-o", "other")
    assert "not a code of this gradebook" in graded.run("marks", "read", "other", "a", status=1)


CANVAS = """Student,ID,Section,Quiz (1),Homework 3 (2),Current Score
,,,,Manual Posting,
    Points Possible,,,10.00,100.00,(read only)
"One, Ada",11,A,7.00,,70
=1+1,12,A,EX,,
"Three, Cy",13,A,-1,,
"Away, Al",14,A,,,
"""


def export(course, system, sheet, *options, status=0):
    write_tree(course.folder, {"sheet.csv": sheet})
    args = ["--format", system, "--sheet", "sheet.csv", "-o", "up", *options]
    return course.run("export", "grades", *args, status=status)


def column(system, title, separator=","):
    return [row[title] for row in read_csv(Path(f"up/{system}-upload.csv"), separator)]


def test_export_waits_for_the_marks(graded):
    assert "oneada_11: W1 pending" in export(graded, "canvas", CANVAS, status=1)
    assert not Path("up").exists()
    export(graded, "canvas", CANVAS, "--leave-blank")
    assert column("canvas", "Homework 3 (2)")[2:] == ["", "", "10", ""]
    assert zipfile.ZipFile("up/canvas-feedback.zip").namelist() == ["threecy_13_5_stumps.py"]

    mark_all(graded)
    assert "with no submission (1): Away, Al (14)" in export(graded, "canvas", CANVAS)
    assert column("canvas", "Homework 3 (2)") == ["Manual Posting", "100.00", "51", "51", "10", ""]
    assert column("canvas", "Quiz (1)")[2:] == ["7.00", "EX", "-1", ""]
    assert column("canvas", "Student")[3] == "'=1+1"


def test_the_canvas_column_is_never_guessed(graded):
    mark_all(graded)
    sheet = CANVAS.replace("Homework 3", "SVM")
    assert "Quiz (1); SVM (2)" in export(graded, "canvas", sheet, status=1)
    sheet = sheet.replace(",", ";").replace("100.00", "10,00")
    assert "scaled" in export(graded, "canvas", sheet, "--column", "svm")
    assert column("canvas", "SVM (2)", ";")[2:] == ["5,1", "5,1", "1", ""]


def test_moodle_and_plain_exports(course):
    folder = "{}_assignsubmission_file/a.py"
    course.grade({folder.format("Zoë_7"): code(104), folder.format("Gone_9"): code(5)})
    sheet = "Identifier;Full name;Grade;Maximum Grade;Last modified (grade)\n"
    sheet += "Participant 7;Zoë;;100,00;-\nParticipant 8;Al;;100,00;-\n"
    assert "Gone_9: Matches nobody" in export(course, "moodle", sheet, status=1)
    assert "NOT exported (1): Gone_9" in export(course, "moodle", sheet, "--leave-blank")
    assert column("moodle", "Grade") == ["100", ""]
    assert read_csv(Path("up/moodle-bonus.csv")) == [
        {"Identifier": "Participant 7", "Full name": "Zoë", "Homework 3 bonus": "4"}
    ]
    assert column("moodle", "Last modified (grade)") == ["-", "-"]
    names = zipfile.ZipFile("up/moodle-feedback.zip").namelist()
    assert names == ["Zoë_7_assignsubmission_file_/feedback.html"]

    assert "not a Canvas gradebook" in export(course, "canvas", sheet, status=1)
    export(course, "csv", sheet)
    assert column("csv", "score") == ["5", "104", ""]
