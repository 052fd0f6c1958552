"""`marginkit similar` on 3,000 students. Their code is never run, so grading is a stand-in."""

import ast
import os
import random
import re
import sys
from unittest import mock

from classroom import read_csv, write_tree
from copying import ROOT, SEPARATE, TASKS, in_a_notebook, renamed
from marginkit.checking.results import CheckResult, CodeResult, TaskResult
from marginkit.course.run import grade_class
from support import marginkit

STUDENTS = 3000
COPIES = 30
LIMIT_SECONDS = 60
WORDS = re.findall(r"[a-z]+", (ROOT / "solutions/answers.md").read_text(encoding="utf-8"))


def sample_script(chance, versions):
    """Each function from any of the separate solutions, with one number in five changed."""
    script = "\n\n".join(chance.choice(choices) for choices in versions.values())

    def number(match):
        return str(chance.randrange(1000)) if chance.random() < 0.2 else match[0]

    return re.sub(r"(?<![\w.])\d\b(?!\.)", number, script)


def sample_class():
    """Every fourth hands in a notebook, and each has 560 words of answers."""
    chance, versions = random.Random(0), {}
    for code in SEPARATE.values():
        for node in ast.parse(code).body:
            text = ast.unparse(node)
            versions.setdefault(getattr(node, "name", text), []).append(text)
    scripts = [sample_script(chance, versions) for _ in range(STUDENTS - COPIES)]
    scripts += map(renamed, scripts[:COPIES])
    files = {}
    for number, script in enumerate(scripts):
        if number % 4:
            files[f"sample-{number}/work.py"] = script
        else:
            files[f"sample-{number}/work.ipynb"] = in_a_notebook(script)
        answers = (
            f"## W{n}\n{' '.join(chance.choices(WORDS, k=70))}\n" for n in (1, 3, 5, 6, 7, 8, 9, 10)
        )
        files[f"sample-{number}/answers.md"] = "\n".join(answers)
    return files


def full_marks(graders, works, **options):
    checks = [CheckResult(name=f"test_{n}", title="A check", public=n < 3) for n in range(8)]
    tasks = [
        TaskResult(id=id, function=function, status="passed", checks=checks)
        for function, id in TASKS.items()
    ]
    for student, _ in works:
        yield student, CodeResult(status="graded", tasks=tasks)


def large_class(folder):
    write_tree(folder / "class", sample_class())
    with mock.patch("marginkit.course.run.grade_all", full_marks):
        grade_class(folder / "class", folder / "grades", assignment_folder=ROOT)

    before = os.times()
    marginkit("similar", folder / "grades")
    after = os.times()
    cpu = (
        after.children_user + after.children_system - before.children_user - before.children_system
    )

    rows = read_csv(folder / "grades/similarity.csv")
    found = {frozenset((row["student"], row["other"])) for row in rows[:COPIES]}
    planted = {frozenset((f"sample-{n}", f"sample-{STUDENTS - COPIES + n}")) for n in range(COPIES)}
    print(f"{len(found & planted)} of {COPIES} copies head {len(rows)} rows", file=sys.stderr)
    work = f"similar, {STUDENTS:,} students, against the limit"
    yield f"{work} (CPU seconds)", cpu, LIMIT_SECONDS, 1
    yield f"{work} (seconds on the clock)", after.elapsed - before.elapsed, LIMIT_SECONDS, 1
