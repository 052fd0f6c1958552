"""The feedback pages, packed under the names by which a course system hands them back."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from marginkit.gradebook.grade import Grade
from marginkit.gradebook.grades import Grades
from marginkit.lms import canvas
from marginkit.lms.submission import Origin


@dataclass
class Feedback:
    for_the_system: bytes
    by_hand: bytes | None  # the pages that it has no way to hand back
    students_by_hand: list[str]


def pack_feedback(
    grades: Grades, students: list[str], page_of: Callable[[Grade], bytes]
) -> Feedback:
    by_place = defaultdict(list)  # a system has one place for all of a group's members
    for student in students:
        by_place[_place(grades.records[student].origin) or student].append(student)

    returned, others, students_by_hand = io.BytesIO(), io.BytesIO(), []
    with _archive(returned) as for_the_system, _archive(others) as by_hand:
        for sharing in by_place.values():
            members = [grades.of(student) for student in sharing]
            if file := _file_to_return(grades, members, page_of):
                for_the_system.writestr(*file)
                continue
            students_by_hand += sharing
            for member in members:
                by_hand.writestr(f"{member.student}.html", page_of(member))
    left = others.getvalue() if students_by_hand else None
    return Feedback(returned.getvalue(), left, students_by_hand)


def _place(origin: Origin) -> str | None:
    return origin.source if origin.system == "canvas" else origin.return_as


def _file_to_return(
    grades: Grades, members: list[Grade], page_of: Callable[[Grade], bytes]
) -> tuple[str, bytes] | None:
    grade = members[0]
    origin = grades.records[grade.student].origin
    if _place(origin) is None:
        return f"{grade.student}.html", page_of(grade)
    if origin.group:
        # What staff decided for one member is not for the others to read.
        is_whole = len(members) == len(grades.group_of(grade.student))
        if not is_whole or any(member.overrides != grade.overrides for member in members):
            return None
        grade = grade.model_copy(update={"name": origin.group})
    if origin.system == "canvas":
        return canvas.feedback_file(origin, page_of(grade))
    return origin.return_as or "", page_of(grade)


def _archive(content: io.BytesIO) -> zipfile.ZipFile:
    return zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED)
