"""The students who fail one task in the same way, whether or not the mistake has a name."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

from marginkit.checking.results import TaskResult
from marginkit.gradebook.codes import letters
from marginkit.gradebook.grade import Grade
from marginkit.gradebook.records import CodeComment
from marginkit.review.cache import ClassState
from marginkit.stamps import stamp_of_data
from marginkit.wording import points


class Member(NamedTuple):
    grade: Grade
    task: TaskResult

    @property
    def automatic(self) -> float:
        return self.grade.automatic(self.task.id) or 0.0

    @property
    def is_near_miss(self) -> bool:
        return bool(self.task.edit and self.task.edit.passes)

    @property
    def is_credited(self) -> bool:
        return self.grade.override_of(self.task.id) is not None

    @property
    def comments(self) -> list[CodeComment]:
        return [each for each in self.grade.comments if each.function == self.task.function]


@dataclass
class MistakeGroup:
    code: str  # stands for it in addresses
    members: list[Member]

    @property
    def task(self) -> TaskResult:
        return self.members[0].task

    @cached_property
    def near_misses(self) -> int:
        return sum(member.is_near_miss for member in self.members)

    @cached_property
    def automatic_scores(self) -> list[float]:
        return [member.automatic for member in self.members]

    @property
    def score_range(self) -> str:
        ends = min(self.automatic_scores), max(self.automatic_scores)
        return " to ".join(dict.fromkeys(map(points, ends)))

    @cached_property
    def comment_counts(self) -> Counter[str]:
        return Counter(each.text for member in self.members for each in member.comments)

    @property
    def description(self) -> str:
        return Counter(m.task.hint or m.task.message for m in self.members).most_common(1)[0][0]

    @property
    def urgency(self) -> tuple[bool, float, int, str]:
        """Near misses come first, and among them those that scored least."""
        share = fmean(self.automatic_scores) / (self.task.max_score or 1)
        return not self.near_misses, round(share, 2), -len(self.members), self.code


def shown_of(members: list[Member]) -> str:
    """Changes with who they are, with their files, and with their scores for the task."""
    return stamp_of_data(
        [(m.grade.student, m.grade.hash, m.automatic, m.task.score) for m in members]
    )


def mistake_groups(state: ClassState) -> dict[str, MistakeGroup]:
    """By their codes, most urgent first. A task that was not attempted is in none."""

    def compute() -> dict[str, MistakeGroup]:
        alike = defaultdict(list)
        for grade in state.summaries.values():
            for task in grade.tasks:
                if task.status not in ("passed", "missing"):
                    way = task.signature or (task.status, task.diagnosis or task.message)
                    alike[task.function, way].append(Member(grade, task))
        groups = []
        for key, members in alike.items():
            members.sort(key=lambda m: (not m.is_near_miss, m.automatic, m.grade.hash))
            groups.append(MistakeGroup(letters(repr(key), 12), members))
        return {group.code: group for group in sorted(groups, key=lambda group: group.urgency)}

    return state.derived("mistake groups", compute)
