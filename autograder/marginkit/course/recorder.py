"""The gradebook's side of one run of `grade`: which files to grade, and recording what is found."""

import secrets
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from marginkit.assignment.inputs import Inputs, files_matching
from marginkit.assignment.layout import Assignment
from marginkit.checking.results import CodeResult
from marginkit.course import enrolment
from marginkit.course.fingerprint import assignment_stamps, fingerprint, without_checks
from marginkit.course.opening import follow
from marginkit.errors import UserError
from marginkit.gradebook.changes import differences, log_moves
from marginkit.gradebook.grades import Grades
from marginkit.gradebook.marks import asked_now
from marginkit.gradebook.records import TOTAL, Change, StudentRecord
from marginkit.gradebook.rollbacks import replaced_files
from marginkit.gradebook.store.tables import Gradebook
from marginkit.intake.archives import gather
from marginkit.intake.files import SubmissionFiles
from marginkit.lms.submission import Download
from marginkit.sheets.reading import Sheet
from marginkit.stamps import stamp_of_data, stamps_of_files
from marginkit.written.key import answer_key
from marginkit.written.marking import Marker, WrittenAnswer

Progress = Callable[[int, int], None]  # how many are done, and of how many
REGRADED = "regraded after a change to the assignment, the download or a library"


@dataclass
class Run:
    system: str
    graded: int = 0
    unchanged: int = 0
    new: set[str] = field(default_factory=set)
    errors: dict[str, str] = field(default_factory=dict)  # the message, by student
    changes: list[Change] = field(default_factory=list)
    awaiting_feedback: int = 0  # students, when the scores were all on record
    feedback_errors: dict[str, str] = field(default_factory=dict)


class Recorder:
    def __init__(
        self,
        book: Gradebook,
        assignment: Assignment,
        inputs: Inputs,
        download: Download | None,
        sheet: Sheet | None,
        unconfined: bool,
        progress: Progress,
    ) -> None:
        """`sheet` is the roster, if this run was given one."""
        self._book, self._assignment, self._progress = book, assignment, progress
        self._download, self._sheet = download, sheet
        self._scores_before = {s: book.logged_scores(s) or {} for s in book.records()}
        if download is None:
            _refuse_without_download(book)
        book.update_settings(had_download=download is not None)
        follow(book, assignment, inputs)
        self._before, self._records = book.settings(), book.records()
        self._submissions = {}
        if download:
            self._submissions = enrolment.enrol(book, download, sheet or self._before.roster)
        self._students = list(self._submissions)
        self._students += [
            student
            for student, record in self._records.items()
            if record.files and student not in self._submissions
        ]
        self._run = Run(download.system if download else self._before.system)
        self._stamps, self._fingerprint = assignment_stamps(inputs), fingerprint(inputs)
        self._shared_fingerprint = fingerprint(without_checks(inputs))
        self._unconfined = unconfined  # such code could have cheated, so a confined run redoes it
        self._marker, self._reading_key = Marker(assignment), _reading_key(assignment)
        # By code key. Students with the same files wait for one result.
        self._waiting: dict[str, list[tuple[StudentRecord, list[WrittenAnswer]]]] = defaultdict(
            list
        )
        self._keys: dict[str, str] = {}  # by the student whose files are being run
        self._reusable: set[str] = set()  # students whose last result may hold in part
        self._reasons: dict[str, str] = {}

    def changed_works(self) -> Iterator[tuple[str, SubmissionFiles]]:
        """The files whose code must be run. The others are brought up to date on the way."""
        self._progress(0, len(self._students))
        for student in self._students:
            old = self._records.get(student)
            if old is None:
                self._run.new.add(student)
            record = self._new_record(student, old)
            try:
                work = self._read(record, old)
                is_read = old and old.answers_key == record.answers_key
                answers = None if is_read else self._marker.mark(work)
            except UserError:
                raise
            except Exception as error:  # a damaged download or a fault of ours: not the student's
                if student in self._submissions:
                    record.files = None  # a later run must not take the earlier files for these
                message = f"The files could not be read: {type(error).__name__}: {error}"
                self._store(record, CodeResult(status="grader_error", message=message), [])
                continue
            if record == old:
                self._run.unchanged += 1
                continue
            if not (old and old.files and old.shared_key == record.shared_key):
                with self._book.transaction():
                    record.files = self._book.keep_files(work)
            if answers is None:
                answers = self._book.results(student)[1]
            if old and old.code_key == record.code_key:
                self._save(record, self._book.results(student)[0], answers)
                self._run.unchanged += 1
                continue
            self._note_reason(record, old)
            if twin := self._book.student_with(record.code_key):
                self._store(record, self._book.results(twin)[0], answers)
                continue
            self._waiting[record.code_key].append((record, answers))
            if len(self._waiting[record.code_key]) == 1:
                self._keys[student] = record.code_key
                if old and old.shared_key == record.shared_key:
                    self._reusable.add(student)
                yield student, work

    def earlier_result(self, student: str) -> CodeResult | None:
        """Of the same files, if nothing but the code of the checks has changed since."""
        return self._book.results(student)[0] if student in self._reusable else None

    def record(self, student: str, result: CodeResult) -> None:
        for record, answers in self._waiting.pop(self._keys.pop(student)):
            self._store(record, result, answers)

    def finish(self) -> Run:
        book, before = self._book, self._before
        with book.transaction():
            is_changed = book.update_settings(
                unfinished=False,
                fingerprint=self._fingerprint,
                secret=before.secret or secrets.token_hex(16),
                roster=self._sheet or before.roster,
                accepted=self._accepted(),
            )
            for asked in asked_now(book.settings()).values():
                book.put_question(asked)
            if self._download:
                system, notices = self._download.system, self._download.notices
                is_changed |= book.update_settings(system=system, notices=notices)
                is_changed |= enrolment.note_who_left(book, self._submissions)
            if self._sheet:
                is_changed |= enrolment.take_in_worksheet(book)
            if is_changed:  # storing anything marks the run unfinished, so this covers that too
                log_moves(Grades(book), None, REGRADED, own_reasons=self._reasons)
        self._run.changes = list(self._changes())
        self._run.awaiting_feedback = sum(r.awaits_feedback for r in book.records().values())
        return self._run

    def _new_record(self, student: str, old: StudentRecord | None) -> StudentRecord:
        submission = self._submissions.get(student)
        if old is None:
            old = StudentRecord(student=student, origin=self._submissions[student].origin)
        record = old.model_copy()
        if submission:
            record.origin, record.maybe_renamed_to = submission.origin, ""
        record.has_submission = True
        record.stamps, record.fingerprint = self._stamps, self._fingerprint
        return record

    def _read(self, record: StudentRecord, old: StudentRecord | None) -> SubmissionFiles:
        """A student who is not in the download is graded on the files that were kept."""
        if submission := self._submissions.get(record.student):
            work = gather(submission.entries())
        else:
            assert old and old.files
            work = self._book.files(old.files)
        # Unlike the digest, this covers the names, which decide which file is graded.
        files = [stamps_of_files(work.files), work.digest, work.notes, work.unreadable]
        record.digest = work.digest
        if old:
            record.replaced = replaced_files(old, record)
        record.code_key = stamp_of_data([self._fingerprint, self._unconfined, files])
        record.shared_key = stamp_of_data([self._shared_fingerprint, self._unconfined, files])
        record.answers_key = stamp_of_data([record.shared_key, self._reading_key])
        return work

    def _note_reason(self, record: StudentRecord, old: StudentRecord | None) -> None:
        if old and old.digest != record.digest:
            self._reasons[record.student] = "the submission changed"
        elif old and old.files and not old.code_key:
            self._reasons[record.student] = "graded again after a grader error"

    def _store(self, record: StudentRecord, code: CodeResult, answers: list[WrittenAnswer]) -> None:
        if code.status == "grader_error":
            record.code_key = record.shared_key = record.answers_key = ""  # so it is tried again
            self._run.errors[record.student] = code.message
        self._save(record, code, answers)
        self._run.graded += 1
        self._progress(self._run.graded + self._run.unchanged, len(self._students))

    def _save(self, record: StudentRecord, code: CodeResult, answers: list[WrittenAnswer]) -> None:
        record.awaits_feedback = any(task.awaits_feedback for task in code.tasks)
        with self._book.transaction():
            self._book.put_record(record)
            self._book.put_results(record.student, code, answers)
            self._book.mark_unfinished()

    def _accepted(self) -> dict[str, list[float]]:
        """Computing the key can take seconds, and it is as it was unless a stamp has changed."""
        stamps = [record.stamps for record in self._records.values() if record.has_submission]
        is_unchanged = stamps and all(old == self._stamps for old in stamps)
        if self._before.accepted and is_unchanged and not self._before.unfinished:
            return self._before.accepted
        return answer_key(self._assignment).accepted

    def _changes(self) -> Iterator[Change]:
        """Over the whole run, with any that an edit to the assignment made at its start."""
        for student in self._book.records():
            old, new = self._scores_before.get(student), self._book.logged_scores(student) or {}
            if old is None:
                yield Change(student, TOTAL, "", new.get(TOTAL, ""))
            else:
                yield from differences(student, old, new)


def _refuse_without_download(book: Gradebook) -> None:
    settings = book.settings()
    if settings.unfinished and settings.had_download:
        raise UserError(
            "The last run stopped before it had read all of its download. Give that download again."
        )
    if not any(record.files for record in book.records().values()):
        raise UserError("Give the submissions to grade: this gradebook has not kept their files.")


def _reading_key(assignment: Assignment) -> str:
    """What reading the answers depends on, beside the inputs: the questions and the handout."""
    handout = files_matching(assignment.root, ["student/**/*", "solutions/*.txt"])
    questions = assignment.manifest.model_dump(mode="json", include={"questions", "entry_points"})
    for question in questions["questions"].values():
        del question["points"], question["rubric"]
    return stamp_of_data([questions, stamps_of_files(handout)])
