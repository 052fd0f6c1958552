"""The facts that a gradebook records. Each names what it was about, so that a change shows."""

from datetime import datetime
from typing import NamedTuple, Self

from pydantic import BaseModel

from marginkit.assignment.manifest import Manifest, Question
from marginkit.checking.results import Place
from marginkit.gradebook.numbering import Numbering
from marginkit.lms.roster import Listed
from marginkit.lms.submission import Origin
from marginkit.sheets.reading import Sheet
from marginkit.stamps import stamp_of_data

# The subjects of decisions, beside those that `task_subject` and `question_subject` give.
TOTAL, DUE, SUBMITTED, PERSON, ACCEPTED = "total", "due", "submitted", "person", "accepted"
HEIRS = "heirs"  # the students to whom a dropped result's marks have passed


class Stamps(BaseModel):
    """Of the parts of an assignment that only grading can apply. Points are not among them."""

    checks: str = ""
    questions: str = ""


class Settings(BaseModel):
    """What holds for the whole class."""

    manifest: Manifest | None = None  # as the last command found it
    stamps: Stamps = Stamps()  # likewise
    assignment: str = ""  # its folder
    folder: str = ""  # where the gradebook itself was then
    is_bundled: bool = False
    lost: str = ""  # why the last command could not find the assignment
    accepted: dict[str, list[float]] = {}  # the answer key at the last grading
    fingerprint: str = ""  # of the last grading, with its libraries
    unfinished: bool = True
    had_download: bool = True  # whether the last grading, finished or not, was given one
    numbering: Numbering = Numbering()
    roster: Sheet | None = None
    system: str = ""
    notices: list[str] = []
    absent: list[str] = []  # the students who were not in the last download
    secret: str = ""
    graded_in_format_1: datetime | None = None  # until those results have been given stamps


class ListedHandIn(BaseModel):
    """What a worksheet said of a hand-in."""

    time: datetime | None = None
    digest: str = ""  # of the files that were graded when that time was first seen
    other_time: datetime | None = None  # from a later worksheet, with the same files
    extension: datetime | None = None
    is_late: bool = False
    is_draft: bool = False
    unreadable: str = ""

    @classmethod
    def of(cls, listed: Listed, digest: str) -> Self:
        return cls(time=listed.submitted_at, digest=digest, **vars(listed))


class KeptFiles(BaseModel):
    """A SubmissionFiles, with each content replaced by its hash."""

    hashes: dict[str, str]
    notes: tuple[str, ...] = ()
    unreadable: str | None = None
    skipped: tuple[str, ...] = ()


class StudentRecord(BaseModel):
    student: str
    origin: Origin
    has_submission: bool = True
    digest: str = ""
    files: KeptFiles | None = None  # None in a record from format 1, until the next grading
    stamps: Stamps = Stamps()  # of the assignment that graded it
    fingerprint: str = ""
    shared_key: str = ""  # of all that the code's result depends on, but the code of the checks
    code_key: str = ""  # equal only where running the code again would give the same result
    answers_key: str = ""  # likewise for reading the answers
    awaits_feedback: bool = False  # whether any task of the result does
    listed: ListedHandIn | None = None
    replaced: dict[str, float] = {}  # how recent each of their other hand-ins was, by digest
    maybe_renamed_to: str = ""  # a new student whose files were this absent one's


class Asked(BaseModel):
    """A question as it stood when an answer to it was marked."""

    question: Question
    accepted: list[float] = []

    @property
    def stamp(self) -> str:
        return stamp_of_data(self.model_dump(mode="json", exclude_defaults=True))


class Mark(BaseModel):
    """What a marker decided. It holds no points for the items, so those can change."""

    earned: list[str]
    adjust: float = 0
    comment: str = ""
    version: str  # of the answer that the marker read


class MarkBasis(BaseModel):
    """What a marker was shown of one student's answer."""

    student: str
    question: str
    version: str
    digest: str
    asked: str  # the stamp of an Asked
    revision: int  # of the last entry for that answer, or 0

    def about(self, version: str) -> Self:
        """The same, for what may be another version of the answer, from files that are unknown."""
        if version == self.version:
            return self
        return self.model_copy(update={"version": version, "digest": ""})


class MarkSource(BaseModel):
    who: str
    is_named: bool = False  # staff said who, so it is more than the account that ran the command
    place: str = ""  # as messages name it, such as a sheet's name
    path: str = ""
    saved_at: float = 0


class MarkEntry(BaseModel):
    """One line of an answer's history, which is only ever added to."""

    basis: MarkBasis
    mark: Mark | None  # None takes the mark away
    source: MarkSource
    is_dispute: bool = False  # it disagrees with the mark, which stands until staff decide
    revision: int = 0


class Decision(BaseModel):
    """An override, a time, a match to the roster, or the acceptance of a doubtful result."""

    label: str  # the item's id at the time
    value: str
    reason: str
    digest: str
    automatic: float | None = None  # the score that an override replaced
    maximum: float | None = None
    prompt: str = ""  # of an overridden question
    usual_due: datetime | None = None  # the deadline that an extension replaced
    members: list[str] = []  # who have had it, if it is for whoever shares the hand-in
    group: str = ""  # theirs at the time, if they had one


class CodeComment(BaseModel):
    """What a marker wrote to a student about one task's code."""

    function: str  # the task's, which outlasts a renumbering
    place: Place | None = None  # None if it is about the whole task
    text: str
    who: str
    digest: str  # of the files that the marker read
    id: int = 0


class Marker(BaseModel):
    """Someone with a link to `marginkit review`."""

    name: str
    secret: str
    is_instructor: bool  # may see names, decide for students, export, and make links


class Change(NamedTuple):
    student: str
    item: str  # a task, a question, "total", "due", "submitted" or "override of ..."
    old: str
    new: str


class LogLine(NamedTuple):
    time: str
    who: str
    change: Change
    reason: str


def task_subject(function: str) -> str:
    """A task is known by its function, which outlasts a renumbering."""
    return f"task:{function}"


def question_subject(id: str, prompt: str) -> str:
    """The id alone could pass to another question."""
    return f"question:{id}:{stamp_of_data(prompt)}"
