"""The class at a glance: what needs a person, and how each task went."""

import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from marginkit.gradebook.grade import Grade
from marginkit.gradebook.grades import Grades
from marginkit.lms.roster import Person
from marginkit.lms.submission import Origin


class Row(NamedTuple):
    student: str
    name: str
    status: str
    score: float | None
    passed: int
    pending: int
    late_days: int
    diagnoses: str
    ids: str  # logins, numbers and the group, for the search
    lists: list[str]  # those that it is on, such as "wrong:3.2" and "mistake:3.2:ties"


@dataclass
class Mistake:
    task: str
    id: str
    hint: str
    count: int = 0


@dataclass
class Overview:
    title: str
    max_score: float
    system: str
    functions: dict[str, str]  # by task
    notices: list[str]
    missing: list[str]
    unmatched: dict[str, str]
    waiting: Counter[str]  # answers, by question
    people: dict[str, Person]  # by student
    without_work: list[Person]
    rows: list[Row] = field(default_factory=list)
    errors: dict[str, str] = field(default_factory=dict)
    unreadable: dict[str, str] = field(default_factory=dict)
    unsettled: list[tuple[str, str]] = field(default_factory=list)
    warnings: list[tuple[str, str]] = field(default_factory=list)
    outcomes: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    mistakes: dict[tuple[str, str], Mistake] = field(default_factory=dict)
    protections: Counter[str] = field(default_factory=Counter)
    kept_files: list[Path] = field(default_factory=list)  # edited by hand, and so moved aside
    origins: dict[str, Origin] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)  # by student
    late_rule: bool = False
    untimed: int = 0
    feedback_notice: str | None = None

    @classmethod
    def start(cls, grades: Grades) -> "Overview":
        manifest = grades.manifest
        return cls(
            title=manifest.title,
            max_score=manifest.max_score,
            system=grades.settings.system,
            functions={id: task.function for id, task in manifest.scored_tasks.items()},
            notices=grades.settings.notices,
            missing=[str(person) for person in grades.matches.missing],
            unmatched=grades.matches.unmatched,
            unsettled=[(str(person), why) for person, why in grades.matches.left_out.items()],
            waiting=Counter(dict.fromkeys(manifest.scored_questions, 0)),
            people=grades.matches.people,
            without_work=grades.matches.missing,
            origins={student: record.origin for student, record in grades.records.items()},
            late_rule=manifest.late is not None,
            feedback_notice=grades.feedback_notice,
        )

    def add(self, grade: Grade) -> None:
        if grade.status == "grader_error":
            self.errors[grade.student] = grade.message
        elif grade.status == "unreadable":
            self.unreadable[grade.student] = grade.message
        elif grade.status == "graded":
            self.protections[", ".join(grade.protections) or "none"] += 1
        self.unsettled += [(grade.student, matter) for matter in grade.unsettled]
        self.warnings += [(grade.student, warning) for warning in grade.warnings]
        self.waiting.update(grade.pending)
        is_held = any(hold.kind == "time" for hold in grade.holds)
        if grade.lateness and grade.lateness.submitted_at is None and not is_held:
            self.untimed += 1
        self.names[grade.student] = grade.name
        lists = [f"pending:{id}" for id in grade.pending]
        for task in grade.tasks:
            self.outcomes[task.id][task.status] += 1
            if task.status != "passed":
                lists.append(f"{'undone' if task.status == 'missing' else 'wrong'}:{task.id}")
            if task.diagnosis:
                lists.append(f"mistake:{task.id}:{task.diagnosis}")
                mistake = Mistake(task.id, task.diagnosis, task.hint or "")
                self.mistakes.setdefault((task.id, task.diagnosis), mistake).count += 1
        row = Row(
            student=grade.student,
            name=grade.name,
            status=grade.status,
            score=grade.score,
            passed=sum(task.status == "passed" for task in grade.tasks),
            pending=len(grade.pending),
            late_days=grade.lateness.days if grade.lateness else 0,
            diagnoses=", ".join(task.diagnosis for task in grade.tasks if task.diagnosis),
            ids=self._ids(grade),
            lists=lists,
        )
        self.rows.append(row)

    def _ids(self, grade: Grade) -> str:
        person = self.people.get(grade.student)
        ids = [*self.origins[grade.student].ids, *(person.ids if person else ())]
        return " ".join(sorted({grade.group, *(value for _, value in ids)})).strip()

    @property
    def pending(self) -> Counter[str]:
        """The questions that have answers waiting, in the manifest's order."""
        return +self.waiting

    @property
    def scores(self) -> list[float]:
        return [row.score for row in self.rows if row.score is not None]

    @property
    def median(self) -> float:
        return statistics.median(self.scores or [0])

    @property
    def mean(self) -> float:
        return statistics.fmean(self.scores or [0])

    @property
    def histogram(self) -> list[int]:
        """How many scores lie in each tenth of full marks, and then at full marks or above."""
        tenths = Counter(min(10, int(10 * s / (self.max_score or 1))) for s in self.scores)
        return [tenths[tenth] for tenth in range(11)]

    @property
    def commonest_mistakes(self) -> list[Mistake]:
        return sorted(self.mistakes.values(), key=lambda mistake: (-mistake.count, mistake.task))

    @property
    def time_notice(self) -> str | None:
        if not self.untimed:
            return None
        return (
            f"The download gives no hand-in time for {self.untimed} of {len(self.rows)} "
            "submissions, so the late rule was not applied to them."
        )
