"""Whatever staff and students do, in whatever order, each export is right or is held.

The model below knows only what the course system and the teacher know, and nothing of the store.
"""

import csv
import os
import shutil
import tempfile
from contextlib import ExitStack, chdir
from dataclasses import dataclass, field
from pathlib import Path
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

from classroom import Course, read_csv, write_tree
from marginkit.checking import scoring
from marginkit.checking.results import CheckResult, CodeResult, Failure, TaskResult

IDS = {"Ada": 11, "Bo": 12}
students = st.sampled_from(list(IDS))
CHECKS = 4


@dataclass(frozen=True)
class HandIn:
    passes: int
    answer: str
    day: int  # of March, at noon. Work is due at the end of the 10th.


@dataclass
class Sheet:
    folder: Path
    answers: dict[str, str]  # by student
    rubric: list[str]
    marks_seen: int  # how many judgements had been read when it was written
    is_filled: bool = False


@dataclass
class Judgement:
    student: str
    answer: str
    ticks: dict[str, bool]  # by the item's text
    marks_seen: int
    is_new: bool  # it says what no earlier one did


@dataclass
class World:
    """The truth, as a careful teacher would have it."""

    title: str = "Homework 3"
    task_id: str = "1.1"
    task_points: int = 8
    strictness: int = 0  # how many more checks everyone fails
    percent: int = 10
    rubric: dict[str, int] = field(default_factory=lambda: {"What.": 1, "Why.": 3})
    handed_in: dict[str, HandIn] = field(default_factory=dict)
    judgements: list[Judgement] = field(default_factory=list)
    overrides: dict[str, tuple] = field(default_factory=dict)  # score, of which work, out of
    extensions: dict[str, int] = field(default_factory=dict)

    def manifest(self):
        items = ", ".join(
            f'{{ id = "i{n}", points = {points}, text = "{text}" }}'
            for n, (text, points) in enumerate(self.rubric.items())
        )
        return (
            f'format = 1\ntitle = "{self.title}"\n[tasks."{self.task_id}"]\nfile = "stumps.py"\n'
            f'function = "stump_predict"\npoints = {self.task_points}\n'
            f'[questions.W1]\nprompt = "Why?"\npoints = {sum(self.rubric.values())}\n'
            f'rubric = [{items}]\n[late]\ndue = 2027-03-10T23:59:00\ntimezone = "UTC"\n'
            f"percent_per_day = {self.percent}\n"
        )

    def right_scores(self, student):
        """Those that could be signed. If there is none, the export must be held."""
        work = self.handed_in[student]
        code = self.task_points * max(work.passes - self.strictness, 0) / CHECKS
        if student in self.overrides:
            code, of_work, out_of = self.overrides[student]
            if (of_work, out_of) != ((work.passes, work.answer), self.task_points):
                return []
        days = max(work.day - self.extensions.get(student, 10), 0)
        kept = 1 - min(days * self.percent, 100) / 100
        return [(code + written) * kept for written in self._written(student, work.answer)]

    def _written(self, student, answer):
        own = {
            number: mark
            for number, mark in enumerate(self.judgements)
            if (mark.student, mark.answer) == (student, answer)
        }
        latest = max((mark.marks_seen for mark in own.values()), default=0)
        standing = [mark for number, mark in own.items() if number >= latest]
        rivals = [mark for mark in standing if mark.marks_seen == latest and mark.is_new]
        if len({str(mark.ticks) for mark in rivals}) > 1:
            return []
        return [
            sum(points for text, points in self.rubric.items() if mark.ticks[text])
            for mark in standing
            if self.rubric.keys() <= mark.ticks.keys()
        ]


def grade_all(graders, works, **options):
    assignment = graders.assignment
    strictness = int((assignment.root / "autograder/checks/strictness.txt").read_text())
    ((id, task),) = assignment.manifest.tasks.items()
    for student, work in works:
        passes = int(work.files["stumps.py"]) - strictness
        checks = [
            CheckResult(
                name=str(n),
                title=str(n),
                public=False,
                failure=None if n < passes else Failure(message="Wrong."),
            )
            for n in range(CHECKS)
        ]
        scoring.mark_earned(checks)
        result = TaskResult(id=id, function=task.function, status="failed", checks=checks)
        scoring.give_points(result, task)
        yield student, CodeResult(status="graded", tasks=[result])


class ChangesOfMind(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.stack = ExitStack()
        self.home = Path(self.stack.enter_context(tempfile.TemporaryDirectory()))
        self.stack.enter_context(chdir(self.home))
        self.stack.enter_context(patch("marginkit.course.run.grade_all", grade_all))
        self.stack.enter_context(patch("marginkit.course.recorder.fingerprint", self.fingerprint))
        self.run = Course(self.home).run
        (self.home / "assignment.toml").unlink()
        self.world, self.course, self.made = World(), self.home / "course", 0
        self.graded, self.sheets, self.worksheets = {}, [], []

    def fingerprint(self, inputs):
        return f"{self.world.strictness} {self.world.task_id}"

    def fresh(self, name):
        self.made += 1
        return self.home / f"{name}-{self.made}"

    def save_assignment(self):
        strictness = {"autograder/checks/strictness.txt": str(self.world.strictness)}
        write_tree(self.course, {"assignment.toml": self.world.manifest(), **strictness})

    def marks(self, command, *args):
        return self.run("marks", command, self.course / "grades", *args)

    def worksheet(self):
        rows = [
            f'Participant {IDS[name]},{name},,"{work.day} March 2027, 12:00 PM"'
            for name, work in self.world.handed_in.items()
        ]
        header = "Identifier,Full name,Grade,Last modified (submission)"
        self.worksheets.append(self.fresh("worksheet").with_suffix(".csv"))
        self.worksheets[-1].write_text("\n".join([header, *rows]))
        return self.worksheets[-1]

    def exported(self):
        options = ["--format", "moodle", "--sheet", self.worksheet(), "--leave-blank"]
        self.run("export", self.course / "grades", *options)
        rows = read_csv(self.course / "grades/export/moodle-upload.csv")
        scores = {row["Full name"]: float(row["Grade"]) for row in rows if row["Grade"]}
        for student, score in scores.items():
            right = self.world.right_scores(student)
            assert any(score == pytest.approx(one, abs=0.011) for one in right), (student, right)
        return scores

    @initialize(days=st.tuples(st.integers(9, 11), st.integers(9, 11)))
    def a_plain_run_is_never_held(self, days):
        for student, day in zip(IDS, days, strict=True):
            self.world.handed_in[student] = HandIn(3, f"{IDS[student]} says 0", day)
        self.save_assignment()
        self.grade("fresh", "--assignment", self.course)
        self.write_sheet()
        self.read_sheet(-1, 0b01)
        assert self.exported().keys() == IDS.keys()

    @rule(student=students, passes=st.integers(2, 4), answer=st.integers(0, 1))
    def resubmit(self, student, passes, answer):
        day = self.world.handed_in[student].day + 1
        self.world.handed_in[student] = HandIn(passes, f"{IDS[student]} says {answer}", day)

    @rule(roster=st.sampled_from(["fresh", "fresh", "none", "last given"]))
    def regrade(self, roster):
        self.grade(roster)

    def grade(self, roster, *options):
        download = self.fresh("download")
        for name, work in self.world.handed_in.items():
            files = {"stumps.py": str(work.passes), "answers.md": f"## W1\n{work.answer}"}
            write_tree(download / f"{name}_{IDS[name]}_assignsubmission_file", files)
        if roster == "fresh":
            self.roster = self.worksheet()
        if roster != "none":
            options += ("--roster", self.roster)
        self.run("grade", download, "-o", self.course / "grades", *options)
        self.graded = dict(self.world.handed_in)

    @rule()
    def edit_the_checks(self):
        self.world.strictness = 1 - self.world.strictness
        self.save_assignment()

    @rule(edit=st.integers(1, 8), number=st.integers(1, 3))
    def edit_the_assignment(self, edit, number):
        world, first = self.world, next(iter(self.world.rubric))
        match edit:
            case 1:
                world.task_points = 4 * number
            case 2:
                world.percent = 5 * number
            case 3:
                world.title = f"Homework {number}"
            case 4:
                world.task_id = f"1.{number}"
            case 5:
                world.rubric[first] = number
            case 6:
                world.rubric[f"Point {number}."] = 1
            case 7:  # the ids stay in order, so each passes to another item
                world.rubric = dict(reversed(world.rubric.items()))
            case 8 if len(world.rubric) > 1:
                del world.rubric[first]
        self.save_assignment()

    @rule()
    def write_sheet(self):
        self.marks("write", "--all", "--format", "csv", "-o", folder := self.fresh("sheets"))
        answers = {student: work.answer for student, work in self.graded.items()}
        self.sheets.append(Sheet(folder, answers, [*self.world.rubric], len(self.world.judgements)))

    @rule(which=st.integers(-3, -1), ticks=st.integers(0, 7))
    def read_sheet(self, which, ticks):
        """A sheet that was filled in before is read again as it is."""
        sheet = self.sheets[max(which, -len(self.sheets))]
        if not sheet.is_filled:
            self.fill_in(sheet, [bool(ticks >> n & 1) for n in range(len(sheet.rubric))])
        self.marks("read", sheet.folder, "--by", sheet.folder.name)

    def fill_in(self, sheet, ticks):
        sheet.is_filled = True
        with (sheet.folder / "W1.csv").open(encoding="utf-8-sig", newline="") as file:
            header, *rows = csv.reader(file)
        typed = ["y" if tick else "n" for tick in ticks]
        for row in rows:
            student = next(name for name in IDS if row[1] == sheet.answers[name])
            if row[3 : 3 + len(typed)] != typed:
                by_text = dict(zip(sheet.rubric, ticks, strict=True))
                earlier = [mark.ticks for mark in self.world.judgements if mark.student == student]
                judgement = student, row[1], by_text, sheet.marks_seen, by_text not in earlier
                self.world.judgements.append(Judgement(*judgement))
            row[3 : 3 + len(typed)] = typed
        with (sheet.folder / "W1.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *rows])

    @rule(student=students, score=st.integers(0, 4))
    def override(self, student, score):
        self.marks("override", student, self.world.task_id, score, "--reason", "Agreed")
        work = self.graded[student]
        self.world.overrides[student] = score, (work.passes, work.answer), self.world.task_points

    @precondition(lambda self: self.world.overrides)
    @rule()
    def clear_an_override(self):
        student, _ = self.world.overrides.popitem()
        self.marks("override", student, self.world.task_id, "--clear", "--reason", "Withdrawn")

    @rule(student=students, day=st.integers(11, 13))
    def extend(self, student, day):
        self.marks("extend", student, f"Mar {day} at 11:59pm", "--reason", "Ill")
        self.world.extensions[student] = day

    @rule(keeps_original=st.booleans())
    def move_or_copy(self, keeps_original):
        move = shutil.copytree if keeps_original else shutil.move
        self.course = Path(move(self.course, self.fresh("course")))

    @rule()
    def export(self):
        self.exported()

    def teardown(self):
        """Each hold's remedy works, so holding everything would not pass."""
        with self.stack:
            if not self.sheets:
                return
            self.exported()
            self.grade("fresh")
            while self.world.overrides:
                self.clear_an_override()
            for student, work in self.graded.items():
                self.marks("submitted", student, f"2027-03-{work.day:02} 12:00", "--reason", "Seen")
            self.write_sheet()
            self.read_sheet(-1, 0b110)
            assert self.exported().keys() == IDS.keys()


TestChangesOfMind = ChangesOfMind.TestCase
TestChangesOfMind.settings = settings(
    max_examples=int(os.environ.get("MARGINKIT_EXAMPLES", 10)),
    stateful_step_count=20,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
