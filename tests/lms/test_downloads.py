"""`grade` on each system's download, and with a roster."""

import shutil

import pytest

from classroom import code, write_tree, zipped

GRADESCOPE_INDEX = """
submission_1:
  :submitters:
  - {":name": Ada One, ":sid": "0012", ":email": ada@example.org}
  - :name: Bo Two
    :sid:
    :email: bo@example.org
  :created_at: 2027-03-28 22:00:00.861687000 Z
submission_2:
  :submitters:
  - :name: Ada One
    :sid: 0013
    :email: ada2@example.org
  :created_at: 2027-03-27 18:00:00.000000000 -05:00
"""
DOWNLOADS = {
    "Canvas": (
        {
            "oneada_11_501_stumps-1.py": code(10),
            "oneada_11_502_extra_2_go.py": code(5),
            "oneada_LATE_12_503_hw.zip": zipped({"hw/stumps.py": code(20)}),
            "oneada_LATE_12_499_hw-1.zip": zipped({"hw/stumps.py": code(1)}),
            "müllerzoë_13_text.html": "<p>see my e-mail</p>",
            "LATE_anon_aB3xZ_504_stumps.py": code(30),
        },
        {"oneada_11": 15, "oneada_12": 20, "müllerzoë_13": 0, "anon_aB3xZ": 30},
    ),
    "Moodle": (
        {
            "Ada One_11_assignsubmission_file/stumps.py": code(10),
            "Ada One_11_assignsubmission_onlinetext/onlinetext.html": "hello",
            "Ada One_12_assignsubmission_file_/hw.zip": zipped({"stumps.py": code(20)}),
            "李 雷_13_assignsubmission_file_stumps.py": code(30),
            "李 雷_13_assignsubmission_file_more.py": code(3),
        },
        {"Ada-One_11": 10, "Ada-One_12": 20, "李-雷_13": 33},
    ),
    "Blackboard": (
        {
            "HW_3_s_ada_attempt_2027-03-01-09-00-00_stumps.py": code(1),
            "HW_3_s_ada_attempt_2027-03-02-09-00-00_stumps.py": code(10),
            "HW_3_s_ada_attempt_2027-03-02-09-00-00.txt": "Name: Ada One (s_ada)\r\nAssignment:",
            "HW_3_s_bo_2_attempt_2027-03-01-10-00-00_my_hw.zip": zipped({"a.py": code(20)}),
        },
        {"s_ada": 10, "s_bo_2": 20},
    ),
    "Brightspace": (
        {
            "11-900 - Ada One - Mar 5, 2027 1149 AM - stumps.py": code(1),
            "11-900 - Ada One - Mar 5, 2027 120 PM - stumps.py": code(10),
            "11-900 - Ada One - Mar 5, 2027 1205 AM - stumps.py": code(2),
            "12-900 - Ada One - Mar 4, 2027 900 AM/stumps.py": code(20),
            "13-900 - Jo Smith-Lee - 4 March, 2027 2100 - a - b.py": code(30),
            "index.html": "",
        },
        {"Ada-One_11": 10, "Ada-One_12": 20, "Jo-Smith-Lee_13": 30},
    ),
    "Gradescope": (
        {
            "assignment_7_export/submission_metadata.yml": GRADESCOPE_INDEX,
            "assignment_7_export/submission_1/stumps.py": code(10),
            "assignment_7_export/submission_2/stumps.py": code(20),
        },
        {"Ada-One_0012": 10, "Bo-Two_bo@example.org": 10, "Ada-One_0013": 20},
    ),
    "folder": (
        {
            "hw3-ada/.git/old.py": code(1),
            "hw3-ada/stumps.py": code(10),
            "hw3-ann-lee/stumps.py": code(20),
            "hw3-j.doe.tar.zip": zipped({"stumps.py": code(30)}),
        },
        {"hw3-ada": 10, "hw3-ann-lee": 20, "hw3-j.doe": 30},
    ),
}


@pytest.mark.parametrize("packing", ["none", "zip", "gztar"])
@pytest.mark.parametrize("system", DOWNLOADS)
def test_each_system(course, system, packing):
    files, scores = DOWNLOADS[system]
    path = write_tree(course.folder / "class", files)
    if packing != "none":
        path = shutil.make_archive("download", packing, course.folder, "class")
    output = course.grade(path=path)
    assert f"({system}" in output
    assert "About the download" not in output
    assert course.scores == scores


def test_canvas_names_are_restored_and_the_newest_version_wins(course):
    files = {"a_1_10_stumps.py": code(1), "a_1_11_stumps-2.py": code(10)}
    course.grade(files | {"b_2_12_part-1.py": code(20), "b_2_13_part-2.py": code(2)})
    assert list(course.works["a_1"].files) == ["stumps.py"]
    assert course.scores == {"a_1": 10, "b_2": 22}
    assert "stumps.py was replaced" in course.result("a_1")["notes"][0]


def test_nothing_is_dropped_silently(course):
    attempt = "HW_ada_attempt_2027-03-0{}-09-00-00_{}"
    files = {attempt.format(1, "boosting.py"): code(1), attempt.format(2, "stumps.py"): code(10)}
    output = course.grade(files | {"emailed.py": code(20), "memo.pdf": "%PDF"})
    assert course.scores == {"ada": 10, "emailed": 20}
    assert "Only earlier attempts hold boosting.py" in output
    assert "emailed.py is not named as Blackboard names its files" in output
    assert "memo.pdf is nobody's submission" in output


def test_an_empty_folder_in_a_zip_is_still_a_student(course):
    files = {"ada/a.py": code(10), "bo/": "", "cy/.git/HEAD": "x", "__MACOSX/ada/._a.py": "x"}
    write_tree(course.folder, {"class.zip": zipped(files)})
    assert "Unreadable (2)" in course.grade(path="class.zip")
    assert course.scores == {"ada": 10, "bo": 0, "cy": 0}


def test_dates_in_names_are_not_canvas_ids(course):
    course.grade({"ada_2027_03_hw.py": code(10), "bo_2027_03_hw.py": code(20)})
    assert course.scores == {"ada_2027_03_hw": 10, "bo_2027_03_hw": 20}


def test_clashing_names_are_kept_apart(course):
    files = {"ada.zip": zipped({"a.py": code(1)}), "ada.py": code(2), "Bo/a.py": code(3)}
    output = course.grade(files | {"bo/a.py": code(4), "cy.pdf": "%PDF", "README.md": "Hello"})
    assert course.scores == {"ada.zip": 1, "ada.py": 2, "Bo": 3, "bo-2": 4, "cy": 0}
    assert output.count("Another entry is also called") == 4
    assert course.result("cy")["status"] == "unreadable"


@pytest.mark.parametrize("path", ["class/ada", "class/ada/stumps.py", "ada.zip"])
def test_one_students_work_is_a_class_of_one(course, path):
    files = {"stumps.py": code(10), "helper.py": "", "data/set.txt": "1"}
    write_tree(course.folder / "class/ada", files)
    write_tree(course.folder, {"ada.zip": zipped(files)})
    assert "looks like one student's work" in course.grade(path=path)
    assert list(course.scores.values()) == [10]


def test_a_stray_task_file_does_not_make_a_class_one_student(course):
    course.grade({"ada/hw.py": code(10), "bo/hw.py": code(20), "stumps.py": code(30)})
    assert course.scores == {"ada": 10, "bo": 20, "stumps": 30}


def test_a_class_of_one_keeps_the_students_name(course):
    course.grade({"ada/hw/part1.py": code(10), "ada/hw/part2.py": code(20)})
    assert course.scores == {"ada": 30}


@pytest.mark.parametrize("output", ["class/grades", "class/runs/first"])
def test_the_output_folder_is_not_a_student(course, output):
    write_tree(course.folder / "class", {"ada.py": code(10), "bo.py": code(20)})
    course.run("grade", "class", "-o", output)
    assert "2 submissions" in course.run("grade", "class", "-o", output)
    assert "another folder" in course.run("grade", "class", "-o", "class", status=1)


def test_a_bad_download_is_refused_before_anything_is_written(course):
    write_tree(course.folder, {"cut.zip": zipped({"ada.py": code(1)})[:-30], "class/.keep": ""})
    assert "Download it again" in course.grade(path="cut.zip", status=1)
    assert "holds no submissions" in course.grade(status=1)
    assert not course.out.exists()


ROSTERS = {
    "Canvas": (
        "Student,ID,SIS User ID,SIS Login ID,Section\n,,,,Manual Posting\n    Points Possible,,,,\n"
        '"One, Ada",11,12,a1,A\n"One, Ada",12,99,a2,A\n"Away, Al",14,13,al,A\n'
        '"Student, Test",15,,x,A\n',
        ["anon_aB3xZ", "müllerzoë_13"],
        ["Away, Al (14)"],
    ),
    "Moodle": (
        "Identifier,Full name,Grade\nParticipant 11,Ada One,\nParticipant 12,Ada One,\n"
        "Participant 14,李 雷,\n",
        ["李-雷_13"],
        ["李 雷 (Participant 14)"],
    ),
    "Blackboard": (
        "Last Name\tFirst Name\tUsername\nOne\tAda\tS_ADA\nTwo\tBo\ts_bo\n",
        ["s_bo_2"],
        ["Bo Two (s_bo)"],
    ),
    "Brightspace": (
        "OrgDefinedId,Last Name,First Name\n#11,One,Ada\n#77,Smith-Lee,Jo\n",
        ["Ada-One_11", "Ada-One_12"],
        ["Ada One (#11)"],
    ),
    "Gradescope": (
        "Name,SID,Email\nAda One,12,\nBo Two,5,BO@example.org\nAda One,14,other@example.org\n",
        ["Ada-One_0013"],
        ["Ada One (14)"],
    ),
    "folder": (
        "identifier,github_username,name\nA1,ada,\nA2,ann-lee,\nA3,lee,\n",
        ["hw3-j.doe"],
        ["A3"],
    ),
}


def listed(output, title):
    lines = output.partition(title)[2].splitlines()[1:]
    return [line.strip() for line in lines[: [line[0] for line in lines].index("O")]]


@pytest.mark.parametrize("system", ROSTERS)
def test_the_roster_shows_who_is_missing_and_never_guesses(course, system):
    roster, unmatched, missing = ROSTERS[system]
    write_tree(course.folder, {"roster.csv": roster})
    output = course.grade(DOWNLOADS[system][0], "--roster", "roster.csv")
    found = listed(output, "Not matched to the roster")
    assert [line.partition(":")[0] for line in found if ":" in line] == unmatched
    assert f"with no submission ({len(missing)}):\n  {missing[0]}\n" in output


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace(",", ";").replace("\n", "\r\n").encode("cp1252"),
        lambda text: text.replace(",", "\t").encode("utf-16"),
        lambda text: f"Class list\n\n{text}\n,\n".replace("Name,Username", " NAME , user name"),
    ],
)
def test_a_roster_as_people_save_it(course, saved):
    write_tree(course.folder, {"roster.csv": saved("Name,Username\nZoë Müller,zoe\nAl Away,al\n")})
    output = course.grade({"zoe.py": code(1)}, "--roster", "roster.csv")
    assert course.result("zoe")["name"] == "Zoë Müller"
    assert "with no submission (1):\n  Al Away (al)" in output


def test_a_few_chinese_names_among_latin_ones(course):
    name = "春哎夸惧" * 3
    rows = [f"Participant {n},{who},Submitted for grading" for n, who in enumerate([name, "Bo"])]
    write_tree(course.folder, {"roster.csv": "\n".join(["Identifier,Full name,Status", *rows])})
    course.grade({"Participant_0_assignsubmission_file/a.py": code(1)}, "--roster", "roster.csv")
    assert course.result("Participant_0")["name"] == name


@pytest.mark.parametrize(
    ("roster", "message"),
    [
        ("a,b\n1,2\n", "no header row"),
        ("Name,ID\n", "lists no students"),
        ("Name,ID\nAda,1.23457E+11\n", "row 2: a spreadsheet has rounded the id"),
        ("Name,ID\nOne, Ada,11\n", "row 2: '11' is in a column with no title"),
    ],
)
def test_a_bad_roster_is_explained(course, roster, message):
    write_tree(course.folder, {"roster.csv": roster})
    assert message in course.grade({"ada.py": code(1)}, "--roster", "roster.csv", status=1)
