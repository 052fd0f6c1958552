"""The forms that decide for a student. Each does what one `marginkit marks` command does."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import flask
from werkzeug.wrappers import Response

from marginkit.errors import UserError
from marginkit.gradebook.decisions import Staff
from marginkit.gradebook.giving_marks import keep_marks
from marginkit.gradebook.records import DUE, SUBMITTED, TOTAL, Change
from marginkit.gradebook.time_sheets import read_times
from marginkit.lms.times import read_time
from marginkit.review.marking import read_points
from marginkit.review.overriding import override_each
from marginkit.review.to_do import shown_of
from marginkit.review.visit import Outdated, Visit, for_instructors
from marginkit.wording import counted

blueprint = flask.Blueprint("decisions", __name__, url_prefix="/decisions")


@blueprint.post("/override")
@for_instructors
def override(visit: Visit) -> Response:
    form = flask.request.form
    score = None if "clear" in form else read_points(form["score"])
    staff, student = _deciding(visit)
    students = visit.grades.group_of(student) if "whole_group" in form else [student]
    return _recorded(visit, override_each(staff, students, form["item"], score))


@blueprint.post("/score-without-submission")
@for_instructors
def score_without_submission(visit: Visit) -> Response:
    form = flask.request.form
    staff, person = visit.staff(form["reason"], []), _on_roster(visit, form["person"])
    return _recorded(visit, staff.override(person, TOTAL, read_points(form["score"])))


@blueprint.post("/time")
@for_instructors
def time(visit: Visit) -> Response:
    form = flask.request.form
    staff, student = _deciding(visit)
    rule, subject = staff.late_rule(), DUE if form["subject"] == DUE else SUBMITTED
    try:
        when = None if "clear" in form else read_time(form["time"], rule.due, rule.timezone)
    except ValueError as error:
        raise UserError(f"{error}.") from None
    return _recorded(visit, staff.set_time(student, subject, when))


@blueprint.post("/times")
@for_instructors
def times(visit: Visit) -> Response:
    staff = visit.staff(flask.request.form["reason"], visit.grades.records)
    with uploaded("sheet") as path:
        if path is None:
            raise UserError("Choose the sheet first.")
        read_times(staff, path)
    return visit.done(f"Recorded the times of {counted(len(set(staff.decided_for)), 'student')}.")


@blueprint.post("/match")
@for_instructors
def match(visit: Visit) -> Response:
    form = flask.request.form
    staff, student = _deciding(visit)
    person = None if "clear" in form else _on_roster(visit, form["person"])
    return _recorded(visit, staff.match(student, person))


@blueprint.post("/accept")
@for_instructors
def accept(visit: Visit) -> Response:
    staff, student = _deciding(visit)
    return _recorded(visit, staff.accept(student))


@blueprint.post("/accept-download")
@for_instructors
def accept_download(visit: Visit) -> Response:
    staff = visit.staff(flask.request.form["reason"], [])
    staff.accept_download()
    return visit.done(f"The older files of {counted(len(staff.decided_for), 'student')} stand.")


@blueprint.post("/drop")
@for_instructors
def drop(visit: Visit) -> Response:
    staff, student = _deciding(visit)
    staff.drop(student, flask.request.form.get("into") or None)
    return visit.done(f"Dropped {student}.", flask.url_for("to_do.index"))


@blueprint.post("/keep-marks")
@for_instructors
def keep(visit: Visit) -> Response:
    form = flask.request.form
    staff = visit.staff(form["reason"], visit.grades.records)
    kept = keep_marks(visit.grades, form["question"], form.get("new_id"), staff.reason, staff.who)
    return visit.done(f"Kept {counted(kept, 'mark')}.")


@contextmanager
def uploaded(field: str) -> Iterator[Path | None]:
    """Under its own name, which messages give and which tells its format."""
    upload = flask.request.files.get(field)
    if not upload:
        yield None
        return
    with tempfile.TemporaryDirectory(prefix="marginkit-review-") as folder:
        path = Path(folder, Path(upload.filename or field).name)
        upload.save(path)
        yield path


def _deciding(visit: Visit) -> tuple[Staff, str]:
    """The form's student must be as its page showed them."""
    form = flask.request.form
    grade = visit.state.summaries.get(form["student"])
    if grade is None or form["shown"] != shown_of(grade, form.get("item", "")):
        raise Outdated("Not saved: this has changed since you opened the page.")
    reason = form["reason"].strip() or ("removed in review" if "clear" in form else "")
    return visit.staff(reason, visit.grades.group_of(grade.student)), grade.student


def _on_roster(visit: Visit, typed: str) -> str:
    """The list that the page offers has "Name (id)". An id or a full name alone will do too."""
    typed = typed.strip()
    if not typed:
        raise UserError("Choose someone on the roster.")
    people = visit.grades.roster.people if visit.grades.roster else []
    return next((each.id or each.name for each in people if str(each) == typed), typed)


def _recorded(visit: Visit, changes: list[Change]) -> Response:
    moves = [f"{c.old or 'none'} to {c.new or 'none'}" for c in changes if c.item == TOTAL]
    return visit.done(f"Saved. The total went from {moves[0]}." if moves else "Saved.")
