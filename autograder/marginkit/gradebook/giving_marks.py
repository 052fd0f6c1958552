"""Recording marks, so that an older one never undoes a newer, and no disagreement is lost."""

from enum import Enum, auto

from marginkit.errors import UserError
from marginkit.gradebook.changes import account_name, log_moves
from marginkit.gradebook.grade import QuestionResult
from marginkit.gradebook.grades import Grades
from marginkit.gradebook.marks import History, Questions, is_about, sum_of
from marginkit.gradebook.records import Mark, MarkBasis, MarkEntry, MarkSource
from marginkit.wording import points


class Outcome(Enum):
    RECORDED = auto()
    REPLACED = auto()
    UNCHANGED = auto()
    PASSED_OVER = auto()  # a newer mark stands
    DISPUTED = auto()


def give_mark(
    grades: Grades, answer: QuestionResult | None, entry: MarkEntry, history: History
) -> Outcome:
    """`answer` and `history` are as they stand. The entry's basis is what its marker was shown."""
    outcome = _outcome(grades.questions, answer, entry, history)
    if outcome in (Outcome.RECORDED, Outcome.REPLACED, Outcome.DISPUTED):
        grades.book.add_mark(entry.model_copy(update={"is_dispute": outcome is Outcome.DISPUTED}))
    return outcome


def _outcome(
    questions: Questions, answer: QuestionResult | None, entry: MarkEntry, history: History
) -> Outcome:
    standing, shown = history.standing, entry.basis.revision
    if standing is None:
        return Outcome.RECORDED
    replaces = Outcome.REPLACED if standing.mark else Outcome.RECORDED
    has_seen_all = shown >= history.revision
    if questions.says_the_same(entry, standing) and not (has_seen_all and history.disputes):
        return Outcome.UNCHANGED
    if answer and is_about(entry.basis, answer) != is_about(standing.basis, answer):
        unseen = [other for other in history.entries if other.revision > shown]
        is_latest = not any(is_about(other.basis, answer) for other in unseen)
        return replaces if is_about(entry.basis, answer) and is_latest else Outcome.PASSED_OVER
    if has_seen_all:
        return replaces
    if standing.basis.revision > shown:  # the standing mark was given on a later sheet
        return Outcome.PASSED_OVER

    # Both were given on sheets that were written at the same point.
    from_same_file = entry.source.path == standing.source.path
    is_revised = _is_revision(entry.source, standing.source)
    is_repeat = any(
        questions.says_the_same(entry, other)
        for other in history.entries
        if other.revision >= shown
    )
    if is_repeat and not (is_revised and from_same_file):
        return Outcome.PASSED_OVER
    if standing.mark is None or (is_revised and not history.disputes):
        return replaces
    if entry.mark and _differ_in_comment_alone(entry.mark, standing.mark):
        return Outcome.PASSED_OVER
    return Outcome.PASSED_OVER if is_repeat else Outcome.DISPUTED


def _differ_in_comment_alone(mark: Mark, other: Mark) -> bool:
    return mark == other.model_copy(update={"comment": mark.comment})


def _is_revision(new: MarkSource, old: MarkSource) -> bool:
    """Whether one marker has gone back over their own sheet."""
    is_same_marker = new.who == old.who and (
        new.path == old.path or (new.is_named and old.is_named)
    )
    return is_same_marker and new.saved_at >= old.saved_at


def keep_marks(
    grades: Grades, question: str, new_id: str | None, reason: str, who: str | None
) -> int:
    """Let the marks that are held by an edit to a question stand. Returns how many there were.

    It also vouches that students answered a renumbered question under its new id.
    """
    target, asked = new_id or question, grades.manifest.scored_questions
    if target not in asked:
        raise UserError(f"There is no question {target}. Choose from {', '.join(asked)}.")
    source = MarkSource(who=who or account_name(), is_named=bool(who), place="`marks keep`")
    kept = []
    with grades.book.transaction():
        for grade in grades:
            answer = next((answer for answer in grade.questions if answer.id == target), None)
            old = grades.histories(grade.student)[question].standing
            if answer is None or old is None or old.mark is None:
                continue
            if target == question:
                is_held = answer.hold and answer.hold.kind == "mark"
                mark = answer.mark if is_held and not answer.changed_since_marking else None
            elif answer.mark and question in grades.questions.now:
                raise UserError(
                    f"Nothing was kept: {grade.student} has marks for both {question} and "
                    f"{target}, and one would be lost. Move the marks of {target} first."
                )
            else:
                grades.book.add_mark(MarkEntry(basis=old.basis, mark=None, source=source))
                mark = old.mark if old.basis.digest == grade.hash and not answer.mark else None
            if mark:
                grades.book.add_mark(_kept(grades, mark, answer.basis, source))
                kept.append(grade.student)
        numbering = grades.settings.numbering.model_copy(deep=True)
        if numbering.first_ids.pop(question, None):
            grades.book.update_settings(numbering=numbering)
        log_moves(grades, who, reason, kept)
    return len(kept)


def _kept(grades: Grades, mark: Mark, basis: MarkBasis, source: MarkSource) -> MarkEntry:
    """The same ticks and the same adjustment, under the rubric as it stands."""
    question = grades.manifest.questions[basis.question]
    earned = [item.id for item in question.rubric if item.id in mark.earned]
    mark = mark.model_copy(update={"earned": earned, "version": basis.version})
    if mark.adjust > 0 and sum_of(mark, question) > question.points:
        raise UserError(
            f"Nothing was kept: {basis.student} would have {points(sum_of(mark, question))} for "
            f"{basis.question}, out of {points(question.points)}. Mark that answer again first."
        )
    return MarkEntry(basis=basis, mark=mark, source=source)
