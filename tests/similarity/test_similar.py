"""`marginkit similar`, on sample classes whose grading is a stand-in."""

import json
import random

from classroom import read_csv, write_tree, zipped
from copying import ROOT, SEPARATE, in_a_notebook, partly_copied, renamed, reordered
from marginkit.checking.results import CheckResult, CodeResult, Failure, TaskResult
from marginkit.similarity.findings import read_evidence
from samples import SOLUTIONS, TEMPLATES

ESSAY = (
    "Picture each training point carrying a little lantern whose glow fades with distance. With a "
    "small gamma the lanterns flood the whole square and blend into one gentle frontier, whereas a "
    "huge gamma leaves every lantern lighting only its own feet, so that stray points get private "
    "ponds of their own colour and a newcomer who lands between the ponds is simply guessed at."
)


def pairs(rows):
    return [(row["student"], row["other"]) for row in rows]


def folder_of(student, files):
    return {f"{student}/{name}": text for name, text in files.items()}


def graded(*tasks):
    return CodeResult(status="graded", tasks=list(tasks))


def wrong(id, function, signature, **more):
    failure = Failure(message="Wrong.", expected="[1]", actual="[-1]")
    known = {"id": id, "function": function, "signature": signature, "failure": failure}
    known["checks"] = [CheckResult(name="test", title="Test", public=True, failure=failure)]
    return TaskResult(**known, status="failed", score=1, **more)


def test_disguised_copies_are_listed_and_nothing_else_changes(course, compare):
    blank = folder_of("blank-a", TEMPLATES) | folder_of("blank-b", TEMPLATES)
    assert compare(blank) == [] and "No pair stands out." in course.said

    copies = {
        "x-renamed/work.py": renamed(SEPARATE["sample-1"]),
        "x-reordered/other.py": reordered(SEPARATE["sample-2"], random.Random(0)),
        "x-notebook/work.ipynb": in_a_notebook(renamed(SEPARATE["sample-4"])),
        "sample-3/work.py": partly_copied(SEPARATE["sample-3"], SEPARATE["sample-5"], "56"),
    }
    rows = compare(copies)
    assert set(pairs(rows[:3])) == {
        ("sample-1", "x-renamed"),
        ("sample-2", "x-reordered"),
        ("sample-4", "x-notebook"),
    }
    assert pairs(rows[3:]) == [("sample-3", "sample-5")]
    assert "6.1 boost_three" in rows[3]["evidence"] and "adaboost" not in rows[3]["evidence"]
    strengths = [float(row["strength"]) for row in rows]
    assert strengths == sorted(strengths, reverse=True)
    assert not any(row["cluster"] for row in rows)

    graded_files = [course.out / "grades.csv", *course.out.glob("[fr]e*/*")]
    before = [path.read_bytes() for path in graded_files]
    course.run("similar", "grades")
    course.run("grade", "class", "-o", "grades", "--assignment", ROOT)
    assert len(before) > 20 and before == [path.read_bytes() for path in graded_files]


def test_a_cluster_shares_the_same_things(compare):
    borrower = partly_copied(SEPARATE["sample-3"], SEPARATE["sample-5"], "56")
    rows = compare(
        {
            "x/work.py": renamed(SEPARATE["sample-1"]),
            "y/work.py": SEPARATE["sample-1"] + "# mine",
            "sample-3/work.py": partly_copied(borrower, SEPARATE["sample-6"], "23"),
        }
    )
    assert {pair: row["cluster"] for pair, row in zip(pairs(rows), rows, strict=True)} == {
        ("sample-1", "x"): "1",
        ("sample-1", "y"): "1",
        ("x", "y"): "1",
        ("sample-3", "sample-5"): "",
        ("sample-3", "sample-6"): "",
    }


def test_a_group_is_no_pair_even_if_its_files_differ(course, compare):
    separate = {name: SEPARATE[name] for name in ("sample-1", "sample-2", "sample-4")}
    people = {"sample-1": "red", "ada": "red", "sample-2": "blue", "bo": "blue", "cy": "green"}
    roster = "id,name,group\n" + "".join(f"{n},{n},{group}\n" for n, group in people.items())
    write_tree(course.folder, {"roster.csv": roster})
    more = {"ada/work.py": renamed(SEPARATE["sample-1"]), "cy/work.py": SEPARATE["sample-2"]}
    (row,) = compare(more, grading=["--roster", "roster.csv"], separate=separate)
    assert row["other"].startswith("cy") and "handed in with sample-2" in row["evidence"]


def test_a_leak_of_the_reference_to_most_of_the_class_is_one_cluster(course, compare):
    leaked = {}
    for number in range(12):
        leaked |= folder_of(f"leak-{number}", SOLUTIONS)
    rows = compare(leaked)
    from_reference = [row["student"] for row in rows if row["other"] == "the reference solutions"]
    assert sorted(from_reference) == sorted(f"leak-{number}" for number in range(12))
    assert {row["cluster"] for row in rows} == {"1"} and len(rows) < 12 * 4
    assert not any("sample" in row["student"] + row["other"] for row in rows)


def test_against_a_gradebook_a_download_and_public_solutions(course, compare):
    write_tree(course.folder, {"before/zed/work.py": renamed(SEPARATE["sample-1"])})
    course.run("grade", "before", "-o", "last-year", "--assignment", ROOT)
    under_other_names = SEPARATE["sample-4"]
    for node in (
        "adaboost",
        "stump",
        "boost_three",
        "best_",
        "cv_",
        "svm",
        "med",
        "fit_",
        "_curves",
    ):
        under_other_names = under_other_names.replace(node, f"{node}x")
    download = {"yan/work.py": SEPARATE["sample-2"], "yin/work.py": SEPARATE["sample-2"]}
    write_tree(course.folder, {"old.zip": zipped(download), "web/blog.py": under_other_names})

    rows = compare({}, "--against", "last-year", "--against", "old.zip", "--against", "web")
    assert set(pairs(rows)) == {
        ("sample-1", "zed in last-year"),
        ("sample-2", "yan in old.zip"),
        ("sample-4", "blog in web"),
    }
    assert "is this class" in course.run("similar", "grades", "--against", "grades", status=1)

    course.run("similar", "grades")
    assert [path.name for path in (course.out / "similarity").iterdir()] == ["findings.json"]


def test_passages_count_but_quotations_of_the_handout_do_not(course, compare):
    quoted = " ".join((ROOT / "student/README.md").read_text(encoding="utf-8").split()[300:500])
    quoted = quoted.replace("#", "").replace("`", "")
    rows = compare(
        {
            "sample-1/answers.md": f"## W1\n{ESSAY}\n",
            "sample-2/answers.md": f"## W1\nAs I see it.\n{ESSAY.replace('huge', 'big').upper()}\n",
            "sample-3/answers.md": f"## W1\n{quoted}\n",
            "sample-4/answers.md": f"## W1\n{quoted}\n",
        }
    )
    assert pairs(rows) == [("sample-1", "sample-2")] and "passages in W1" in rows[0]["evidence"]
    runs = read_evidence(course.out, 1).comparisons[0].right[0].runs
    assert [text.strip() for shade, text in runs if not shade] == ["As I see it.", "BIG"]


def test_two_rare_wrong_results_count_but_one_or_catalogued_ones_do_not(course, compare):
    rare = [wrong("4.2", "reweight", "a"), wrong("3.1", "stump_predict", "b")]
    known = [
        wrong("4.2", "reweight", "c", diagnosis="x"),
        wrong("2.2", "cv_error", "d", diagnosis="y"),
    ]
    one = [wrong("4.6", "posterior", "e"), wrong("4.5", "loss_curves", "f")]
    one[1].failure.actual = None  # as when an argument is changed
    mistakes = {1: rare, 6: rare, 2: known, 3: known, 4: one, 8: one}
    course.results = {f"sample-{number}": graded(*tasks) for number, tasks in mistakes.items()}
    more = {
        f"few-{n}/work.py": f"def reweight(w): return {n}\ndef stump_predict(s): return {n}"
        for n in range(4)
    }
    (row,) = compare(more)
    assert (row["student"], row["other"]) == ("sample-1", "sample-6")
    assert "wrong results in 4.2 reweight; 3.1 stump_predict" in row["evidence"]
    result, code = read_evidence(course.out, 1).comparisons[:2]
    assert result.right[0].pieces[-1] == ("returned: [-1]", "rare")
    assert code.right[0].pieces[0][0].startswith("def reweight")


def test_a_right_number_without_the_code_for_it(course, compare):
    def task(id, function, status, **more):
        score = {"missing": 0, "failed": 1, "passed": 2}[status]
        return TaskResult(id=id, function=function, status=status, score=score, **more)

    no_error, no_grid = task("2.2", "cv_error", "missing"), task("2.3", "cv_grid", "missing")
    course.results = {
        "sample-1": graded(no_error, no_grid),
        "sample-2": graded(no_error, task("2.3", "cv_grid", "passed", stood_in=["2.2"])),
        "sample-3": graded(no_error, task("2.3", "cv_grid", "passed")),
        "sample-4": graded(no_grid, task("2.5", "tune_and_test", "passed")),
        "sample-5": graded(task("2.3", "cv_grid", "failed"), task("4.3", "adaboost", "missing")),
        "sample-6": graded(no_error, no_grid),
    }
    right = json.loads((ROOT / "solutions/answer_key.json").read_bytes())["accepted"]["W2"][0]
    answers = {f"sample-{n}/answers.md": f"## W2\n{right + (n == 6):g}\n" for n in range(1, 7)}
    rows = compare(answers)
    assert pairs(rows) == [("sample-1", ""), ("sample-2", "")]
    assert rows[1]["evidence"] == f"W2 is right ({right:g}), but needs 2.2 cv_error (not written)."


def test_odd_work_is_passed_over_and_a_file_of_the_staff_is_kept(course, compare):
    deep = "def posterior(s):\n    return " + "+".join(["s"] * 900) + "\n"
    odd = {
        "deep/work.py": deep + "def reweight(w): return 0x" + "f" * 9000,
        "broken/work.py": "def adaboost(:\n",
        "cut/work.ipynb": '{"cells": [{"cell_type": "code", "source": "def adaboost',
        "=cmd/work.ipynb": in_a_notebook(SEPARATE["sample-1"]).replace("X):", "X): # \\ud800"),
    }
    (row,) = compare(odd)
    assert not row["student"].startswith("=")
    assert "No code to compare was found in: broken; cut." in course.said

    (course.out / "similarity.csv").write_text("my notes")
    assert "Kept your edited copy" in course.run("similar", "grades")
    assert (course.out / "similarity.edited-1.csv").read_text() == "my notes"
    assert len(read_csv(course.out / "similarity.csv")) == 1


def test_code_is_exported_as_plain_files_while_scores_are_held(course):
    script = "def stump_predict(stump, X):\r\n    return 'é'\r\n"
    work = {
        "ada/stumps.py": script.encode("utf-16"),
        "ada/old/stumps.py": "OLD = 1\n",
        "ada/checks/public/test_stumps.py": "GIVEN = 1\n",
        "ada/answers.md": "## W1\nBecause.\n",
        "bo/My work.ipynb": in_a_notebook(script),
    }
    course.grade(work)
    course.run("export", "grades", "--format", "csv", status=1)
    course.run("export", "grades", "--format", "code")
    folder = course.out / "export/code"
    texts = {p.relative_to(folder).as_posix(): p.read_bytes().decode() for p in folder.glob("*/*")}
    assert texts.keys() == {"ada/stumps.py", "ada/stumps-2.py", "bo/My-work.py"}
    assert texts["ada/stumps.py"] == script.replace("\r", "")
    assert "# %% cell 2\ndef stump_predict" in texts["bo/My-work.py"]
    compile(texts["bo/My-work.py"], "exported", "exec")

    (course.folder / "class/ada/old/stumps.py").unlink()
    (folder / "ada/notes.py").write_text("# the marker's own")
    course.grade()
    course.run("export", "grades", "--format", "code")
    assert sorted(path.name for path in folder.glob("ada/*")) == ["notes.py", "stumps.py"]
