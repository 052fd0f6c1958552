"""The answers to one question that are for a person to mark, with identical ones together."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from statistics import fmean

from marginkit.gradebook.codes import letters
from marginkit.gradebook.grade import QuestionResult
from marginkit.gradebook.records import StudentRecord
from marginkit.review.cache import ClassState
from marginkit.stamps import stamp_of_data

# Words that send the marker to the student's other files, which must then be identical too.
POINTS_ELSEWHERE = re.compile(
    r"!\[|<img|\b(?:see|report|fig|plot|picture|image|photo|graph|table|attach|notebook)"
)


@dataclass
class AnswerGroup:
    code: str  # stands for it in addresses, and shuffles the class
    answers: list[QuestionResult]

    @property
    def students(self) -> list[str]:
        return [answer.basis.student for answer in self.answers]

    @property
    def is_waiting(self) -> bool:
        return any(answer.needs_marker for answer in self.answers)

    @property
    def latest(self) -> QuestionResult:
        """The one that was marked last, or any if none is marked."""
        return max(self.answers, key=lambda answer: (bool(answer.mark), answer.basis.revision))

    @property
    def shown(self) -> str:
        """Changes with the question, with who is in the group, and with any of their marks."""
        marks = [(answer.basis.student, answer.basis.revision) for answer in self.answers]
        return f"{self.answers[0].basis.asked}-{stamp_of_data(marks)}"

    def revision_by(self, marker: str) -> int:
        """When this marker last gave it a mark that still stands, or 0."""
        return max((a.basis.revision for a in self.answers if a.marker == marker), default=0)


@dataclass
class Progress:
    """Of the students whose answer to one question is for a person to mark."""

    total: int = 0
    waiting: int = 0
    scores: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))  # by marker
    earned: Counter[str] = field(default_factory=Counter)  # by rubric item

    @property
    def marked(self) -> int:
        return self.total - self.waiting

    def mean(self, marker: str | None = None) -> float | None:
        markers = list(self.scores) if marker is None else [marker]
        scores = [score for name in markers for score in self.scores.get(name, [])]
        return fmean(scores) if scores else None


def groups_of(state: ClassState, question: str) -> dict[str, AnswerGroup]:
    """By their codes, in the order in which they are handed out."""

    def compute() -> dict[str, AnswerGroup]:
        alike = defaultdict(list)
        for answer in _answers(state)[question]:
            alike[_content(answer, state.grades.records[answer.basis.student])].append(answer)
        salt = f"{state.grades.settings.secret}/{question}"
        by_code = {letters(f"{salt}/{content}", 12): same for content, same in alike.items()}
        return {code: AnswerGroup(code, by_code[code]) for code in sorted(by_code)}

    return state.derived(("answer groups", question), compute)


def progress_of(state: ClassState) -> dict[str, Progress]:
    def compute() -> Iterator[tuple[str, Progress]]:
        for id, answers in _answers(state).items():
            progress = Progress(len(answers), sum(answer.needs_marker for answer in answers))
            for answer in answers:
                if answer.mark:
                    given = state.summaries[answer.basis.student].automatic(id)
                    progress.scores[answer.marker].append(given or 0.0)
                    for item in answer.mark.earned:
                        progress.earned[item] += 1
            yield id, progress

    return state.derived("progress", lambda: dict(compute()))


def comments_on(state: ClassState, question: str) -> list[str]:
    """Each line of the comments that markers have given on this question, commonest first."""
    marks = [group.latest.mark for group in groups_of(state, question).values()]
    lines = Counter(line for mark in marks if mark for line in mark.comment.splitlines() if line)
    return [line for line, _ in lines.most_common()]


def _answers(state: ClassState) -> dict[str, list[QuestionResult]]:
    def compute() -> dict[str, list[QuestionResult]]:
        found: dict[str, list[QuestionResult]]
        found = {id: [] for id in state.grades.manifest.scored_questions}
        for student, grade in state.summaries.items():
            if not state.grades.records[student].origin.is_test_student:
                for answer in grade.questions:
                    if answer.mark or answer.needs_marker:
                        found[answer.id].append(answer)
        return found

    return state.derived("answers to mark", compute)


def _content(answer: QuestionResult, record: StudentRecord) -> str:
    """Equal only for answers that show a marker the same things."""
    hashes = record.files.hashes if record.files else {}
    files = sorted(hashes.get(name, record.digest) for name in answer.files)
    if POINTS_ELSEWHERE.search(answer.text.lower()) or not (answer.text or files):
        files.append(record.digest)
    return " ".join([*answer.text.split(), "/", *files])
