"""Comments on code. Each names the files that it was about, and each is logged."""

from pydantic import ValidationError

from marginkit.checking.results import Place
from marginkit.errors import UserError
from marginkit.gradebook.grade import Grade
from marginkit.gradebook.records import Change, CodeComment
from marginkit.review.marking import read_comment
from marginkit.review.visit import Visit


def read_place(text: str | None) -> Place | None:
    try:
        return Place.model_validate_json(text) if text else None
    except ValidationError:
        raise UserError("That is not one of the student's lines.") from None


def add_comment(visit: Visit, grade: Grade, function: str, place: Place | None, text: str) -> None:
    """One that the student has already is not given twice."""
    text, who = read_comment(text), visit.marker.name
    if not text:
        raise UserError("Write the comment first.")
    given = [(each.function, each.place, each.text, each.digest) for each in grade.comments]
    if (function, place, text, grade.hash) not in given:
        comment = CodeComment(function=function, place=place, text=text, who=who, digest=grade.hash)
        visit.book.add_comment(grade.student, comment)
        visit.book.log(Change(grade.student, _item(comment), "", text), who, "written in review")


def remove_comment(visit: Visit, grade: Grade, comment: CodeComment) -> None:
    visit.book.remove_comment(comment.id)
    change = Change(grade.student, _item(comment), comment.text, "")
    visit.book.log(change, visit.marker.name, "removed in review")


def _item(comment: CodeComment) -> str:
    return f"comment on {comment.function or comment.place or 'the code'}"
