"""Grading a class: find what changed, grade that, and record each result as it arrives."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from marginkit.assignment.inputs import read_inputs
from marginkit.assignment.layout import Assignment
from marginkit.checking.results import CodeResult
from marginkit.course.batch import grade_all
from marginkit.course.fingerprint import fingerprint
from marginkit.errors import UserError
from marginkit.gradebook.changes import settle
from marginkit.gradebook.grades import Grades
from marginkit.gradebook.store import Change, Gradebook, open_gradebook, scratch_copy, to_json
from marginkit.intake import archives
from marginkit.intake.files import SubmissionFiles
from marginkit.lms.downloads import file_key, open_download
from marginkit.lms.roster import read_roster
from marginkit.lms.submission import Download, Submission
from marginkit.sandbox.policy import Confinement
from marginkit.sheets.reading import Sheet
from marginkit.stamps import stamp_of_data, stamps_of_files
from marginkit.written.marking import Marker

Progress = Callable[[int, int], None]  # how many are done, and of how many


@dataclass
class Run:
    system: str
    graded: int = 0
    unchanged: int = 0
    new: set[str] = field(default_factory=set)
    errors: dict[str, str] = field(default_factory=dict)  # the message, by student
    changes: list[Change] = field(default_factory=list)


def grade_class(
    assignment: Assignment,
    path: Path,
    output: Path,
    *,
    jobs: int | None = None,
    confinement: Confinement = "required",
    roster: Path | None = None,
    scheduler: str | None = None,
    preview: bool = False,
    progress: Progress = lambda done, total: None,
) -> Run:
    """Bring the gradebook in `output` up to date. A preview works on a copy of it."""
    if path.resolve() == output.resolve():
        raise UserError(f"{path} holds the submissions. Give -o another folder for the results.")
    manifest = assignment.manifest
    sheet = read_roster(roster) if roster else None
    expected = {task.file for task in manifest.tasks.values()}
    expected |= {*manifest.code.provided, "answers.md"}
    ours = [output, roster] if roster else [output]
    with (
        open_download(path, expected, ours) as download,
        scratch_copy(output) if preview else open_gradebook(output, create=True) as book,
    ):
        _refuse_another_assignment(book, assignment)
        recorder = _Recorder(book, assignment, download, progress, confinement == "off")
        results = grade_all(
            assignment,
            recorder.changed_works(),
            jobs=jobs,
            confinement=confinement,
            private=[own.resolve() for own in (path, *ours)],
            scheduler=scheduler,
        )
        with closing(results):  # stops the workers at once if a result cannot be recorded
            for student, result in results:
                recorder.record(student, result)
        return recorder.finish(sheet)


def _refuse_another_assignment(book: Gradebook, assignment: Assignment) -> None:
    """An assignment may be moved or retitled. One that is both would inherit another's marks."""
    moved = book.get("assignment") not in (None, str(assignment.root))
    if moved and book.manifest.title != assignment.manifest.title:
        raise UserError(
            f"{book.folder} holds the grades of {book.manifest.title}. Give -o another folder."
        )


class _Waiting(NamedTuple):
    """What is recorded with a result, kept while its submission is being graded."""

    digest: str
    code_key: str
    answers_key: str
    answers: str


class _Recorder:
    def __init__(
        self,
        book: Gradebook,
        assignment: Assignment,
        download: Download,
        progress: Progress,
        unconfined: bool,
    ) -> None:
        self.book, self.assignment, self.download = book, assignment, download
        self.progress, self.run = progress, Run(download.system)
        self.fingerprint = fingerprint(read_inputs(assignment))
        self.unconfined = unconfined  # such code could have cheated, so a confined run redoes it
        self.marker = Marker(assignment)
        self.questions_key = assignment.manifest.model_dump_json(include={"questions"})
        self.submissions = _named_as_before(book, download.submissions)
        self.waiting: dict[str, _Waiting] = {}
        self.reasons: dict[str, str] = {}

    def changed_works(self) -> Iterator[tuple[str, SubmissionFiles]]:
        """The submissions whose code must be run. The others are brought up to date on the way."""
        for student, submission in self.submissions.items():
            query = "SELECT * FROM students WHERE student = ?"
            old = self.book.db.execute(query, (student,)).fetchone()
            if old is None:
                self.run.new.add(student)
            try:
                work = archives.gather(submission.entries())
                code_key = _key(self.fingerprint, self.unconfined, _work_key(work))
                answers_key = _key(code_key, self.questions_key)
                if old and old["answers_key"] == answers_key:
                    answers = old["answers"]
                else:
                    answers = to_json([a.model_dump() for a in self.marker.mark(work)])
            except UserError:
                raise
            except Exception as error:  # a damaged download or a fault of ours: not the student's
                self.waiting[student] = _Waiting("", "", "", "[]")
                message = f"The files could not be read: {type(error).__name__}: {error}"
                self.record(student, CodeResult(status="grader_error", message=message))
                continue
            waiting = _Waiting(work.digest, code_key, answers_key, answers)
            if not old or old["code_key"] != code_key:
                if old and old["digest"] != work.digest:
                    self.reasons[student] = "the submission changed"
                elif old and not old["code_key"]:
                    self.reasons[student] = "graded again after a grader error"
                self.waiting[student] = waiting
                yield student, work
                continue
            if (old["answers_key"], old["origin"]) != (answers_key, self._origin(student)):
                self._store(student, waiting, old["code"])
            self.run.unchanged += 1

    def record(self, student: str, result: CodeResult) -> None:
        waiting = self.waiting.pop(student)
        if result.status == "grader_error":
            waiting = waiting._replace(code_key="")  # matches nothing, so the next run tries again
            self.run.errors[student] = result.message
        self._store(student, waiting, to_json(result.model_dump()))
        self.run.graded += 1
        self.progress(self.run.graded + self.run.unchanged, len(self.submissions))

    def _origin(self, student: str) -> str:
        return to_json(self.submissions[student].origin.model_dump(mode="json"))

    def _store(self, student: str, waiting: _Waiting, code: str) -> None:
        who = (student, self.submissions[student].origin.identity, self._origin(student))
        keys = (waiting.digest, self.fingerprint, waiting.code_key, waiting.answers_key)
        with self.book.db:
            self.book.put("students", *who, *keys, code, waiting.answers)
            self.book.set(unfinished=True)

    def finish(self, roster: Sheet | None) -> Run:
        known = [student for (student,) in self.book.db.execute("SELECT student FROM students")]
        settings = {
            "unfinished": False,
            "assignment": str(self.assignment.root),
            "manifest": self.assignment.manifest.model_dump_json(),
            "fingerprint": self.fingerprint,
            "roster": roster.model_dump(mode="json") if roster else self.book.get("roster"),
            "system": self.download.system,
            "notices": self.download.notices,
            "absent": sorted(student for student in known if student not in self.submissions),
            "secret": self.book.get("secret") or secrets.token_hex(16),
        }
        # Storing anything marks the run unfinished, so equal settings mean that no score has moved.
        if any(self.book.get(key) != value for key, value in settings.items()):
            reason = "regraded after a change to the assignment, the download or a library"
            with self.book.db:
                self.book.set(**settings)
                self.run.changes = settle(Grades(self.book), None, reason, self.reasons)
        return self.run


def _named_as_before(book: Gradebook, submissions: list[Submission]) -> dict[str, Submission]:
    """Each submission under a NAME that is its own, and the same in every run."""
    names = dict(book.db.execute("SELECT identity, student FROM students"))
    taken = set(map(file_key, names.values()))
    named: dict[str, Submission] = {}
    for submission in submissions:
        while names.get(submission.origin.identity) in named:
            submission.origin.identity += "+"  # two entries that differ only in unprintable ways
        if (identity := submission.origin.identity) not in names:
            name = wanted = submission.student.encode()[:200].decode(errors="ignore")
            number = 1
            while file_key(name) in taken:
                number += 1
                name = f"{wanted}-{number}"
            names[identity] = name
            taken.add(file_key(name))
        named[names[identity]] = submission
    return named


def _key(*parts: object) -> str:
    return stamp_of_data(parts)


def _work_key(work: SubmissionFiles) -> str:
    """Unlike the digest, this covers the names, which decide which file is graded."""
    return _key(stamps_of_files(work.files), work.notes, work.unreadable)
