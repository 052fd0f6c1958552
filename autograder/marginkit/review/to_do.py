"""Everything that holds the export, sorted by how it is settled."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from marginkit.gradebook import rollbacks
from marginkit.gradebook.export import conflict, obstacle
from marginkit.gradebook.grade import Grade
from marginkit.gradebook.grades import Grades
from marginkit.review.cache import ClassState
from marginkit.stamps import stamp_of_data

NAMES_A_COMMAND = re.compile(r"`(?:marks|marginkit|grade)\b| --\w|^If not,")


class Matter(NamedTuple):
    """One thing to settle for one student."""

    kind: str  # a Hold's, or "error", "unmatched", "conflict" or "older"
    grade: Grade
    item: str
    message: str


@dataclass
class ToDo:
    matters: dict[str, list[Matter]] = field(default_factory=lambda: defaultdict(list))  # by kind
    regrade: dict[str, list[Grade]] = field(default_factory=dict)  # by the reason
    needs_download: bool = False  # to regrade a result from format 1, which kept no files
    outdated_marks: dict[str, Counter[str]] = field(default_factory=dict)  # by question
    keepable: set[str] = field(default_factory=set)  # questions that were edited under their marks
    unreadable: list[Grade] = field(default_factory=list)
    warnings: list[tuple[Grade, str]] = field(default_factory=list)
    held: int = 0  # students
    ready: int = 0


def to_do(state: ClassState, grades: Grades) -> ToDo:
    found = ToDo(held=len(grades.matches.left_out))
    for grade in state.summaries.values():
        if grades.records[grade.student].origin.is_test_student:
            continue
        matters = matters_of(grades, grade)
        for matter in matters:
            if matter.kind == "regrade":
                found.regrade.setdefault(matter.message, []).append(grade)
                record = grades.records[grade.student]
                found.needs_download |= record.has_submission and not record.files
            elif matter.kind == "mark":
                found.outdated_marks.setdefault(matter.item, Counter())[matter.message] += 1
                if not any(
                    q.id == matter.item and q.changed_since_marking for q in grade.questions
                ):
                    found.keepable.add(matter.item)
            elif matter.kind != "renamed" or grades.records[grade.student].maybe_renamed_to:
                found.matters[matter.kind].append(matter)
        if matters or obstacle(grade):
            found.held += 1
        elif grade.score is not None:
            found.ready += 1
        if grade.status == "unreadable" and not grade.overrides:
            found.unreadable.append(grade)
        found.warnings += [(grade, warning) for warning in grade.warnings]
    return found


def matters_of(grades: Grades, grade: Grade) -> list[Matter]:
    found = [
        ("older" if rollbacks.DOUBT in hold.message else hold.kind, hold.item, hold.message)
        for hold in grade.holds
    ]
    others = []
    if grade.status == "grader_error" and not grade.is_overridden:
        others.append(("error", "", grade.message))
    if reason := grades.matches.unmatched.get(grade.student):
        others.append(("unmatched", "", reason))
    elif not found and (reason := conflict(grades, grade, grades.roster, grades.matches)):
        others.append(("conflict", "", reason))
    return [
        Matter(kind, grade, item, without_commands(message))
        for kind, item, message in (*others, *found)
    ]


def without_commands(message: str) -> str:
    """A hold's message ends with the command that settles it, and a page has a form for that."""
    sentences = re.split(r"(?<=[.?]) (?=[A-Z`])", message)
    return " ".join([sentences[0], *(s for s in sentences[1:] if not NAMES_A_COMMAND.search(s))])


def shown_of(grade: Grade, item: str = "") -> str:
    """Changes with what a decision about this item, or about the hand-in, would rest on."""
    if item in ("total", *grade.scores):
        override = grade.override_of(item)
        return stamp_of_data([grade.hash, grade.automatic(item), override and override.score])
    late = grade.lateness
    return stamp_of_data([grade.hash, str(late and (late.due, late.submitted_at))])
