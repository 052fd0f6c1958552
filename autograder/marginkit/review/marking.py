"""Saving a mark that was given in the browser, and undoing it."""

import math
import time
from collections.abc import Sequence

from marginkit.assignment.manifest import Question
from marginkit.errors import UserError
from marginkit.gradebook.changes import log_moves
from marginkit.gradebook.giving_marks import give_mark
from marginkit.gradebook.grades import Grades
from marginkit.gradebook.marks import History, sum_of
from marginkit.gradebook.records import Mark, MarkEntry, MarkSource
from marginkit.review.answer_groups import AnswerGroup
from marginkit.wording import points

IN_REVIEW, BY_UNDO = "review", "review, by an undo"  # the places that such marks come from
MAX_COMMENT = 10_000


def read_points(text: str) -> float:
    """As typed on any keyboard: 0.5, 0,5 or −1."""
    try:
        value = float(text.strip().replace(",", ".").replace("−", "-"))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise UserError(f"“{text.strip()[:20]}” is not a number of points.")
    return value


def read_comment(text: str) -> str:
    if len(text) > MAX_COMMENT:
        raise UserError(f"A comment can have up to {MAX_COMMENT:,} characters.")
    return text.replace("\r\n", "\n").strip()


def read_mark(
    question: Question, ticked: Sequence[str], adjust: str, comment: str, is_nothing: bool
) -> Mark:
    """A form that was left blank is refused, so that a slip of the finger gives nobody a zero."""
    earned = [item.id for item in question.rubric if item.id in ticked]
    if not (earned or adjust.strip() or is_nothing):
        what = "Tick what is earned" if question.rubric else "Give the points"
        raise UserError(f"{what}, or press 0 if the answer earns nothing.")
    extra = read_points(adjust) if adjust.strip() else 0
    mark = Mark(earned=earned, adjust=extra, comment=read_comment(comment), version="")
    if mark.adjust and not 0 <= (total := sum_of(mark, question)) <= question.points:
        raise UserError(f"That comes to {points(total)}, out of {points(question.points)}.")
    return mark


def has_mark(group: AnswerGroup, mark: Mark) -> bool:
    """As it does when a form is sent again, because the reply to it was lost."""
    return not group.is_waiting and all(
        answer.mark == mark.model_copy(update={"version": answer.version})
        for answer in group.answers
    )


def save_mark(grades: Grades, group: AnswerGroup, mark: Mark, marker: str) -> None:
    source = MarkSource(who=marker, is_named=True, place=IN_REVIEW, saved_at=time.time())
    for answer in group.answers:
        own = mark.model_copy(update={"version": answer.version})
        entry = MarkEntry(basis=answer.basis, mark=own, source=source)
        give_mark(grades, answer, entry, grades.histories(answer.basis.student)[answer.id])
    log_moves(grades, marker, "marked in review", group.students)


def undo_mark(grades: Grades, group: AnswerGroup, marker: str) -> None:
    """Put back what stood before this marker's last save. The history only grows."""
    own = [answer for answer in group.answers if answer.marker == marker]
    if not own:
        raise UserError("Only a mark of your own can be undone.")
    histories = [grades.histories(answer.basis.student)[answer.id] for answer in own]
    last_save = max(history.standing.source.saved_at for history in histories if history.standing)
    for answer, history in zip(own, histories, strict=True):
        if not history.standing or history.standing.source.saved_at != last_save:
            continue
        unmarked = MarkEntry(basis=answer.basis, mark=None, source=history.standing.source)
        for entry in _before_last_save(history) or [unmarked]:
            basis = entry.basis.model_copy(update={"revision": history.revision})
            source = entry.source.model_copy(update={"place": BY_UNDO, "path": ""})
            grades.book.add_mark(entry.model_copy(update={"basis": basis, "source": source}))
    log_moves(grades, marker, "mark undone in review", group.students)


def _before_last_save(history: History) -> list[MarkEntry]:
    """The mark that stood then, and any that disputed it. Saves that were undone do not count."""
    states: list[list[MarkEntry]] = []
    for entry in history.entries:
        if entry.source.place == BY_UNDO:
            if states and not entry.is_dispute:
                states.pop()
        elif entry.is_dispute and states:
            states[-1].append(entry)
        else:
            states.append([entry])
    return states[-2] if len(states) > 1 else []
