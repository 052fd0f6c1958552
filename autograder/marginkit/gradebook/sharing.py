"""Marks and decisions that pass to other students: within a group, or from a dropped result."""

import json

from marginkit.gradebook.grades import Grades
from marginkit.gradebook.records import HEIRS, PERSON, CodeComment, Decision, MarkBasis


def pass_on(grades: Grades, giver: str, heirs: list[str]) -> None:
    """Give one student's marks and decisions to others, who keep any of their own."""
    book = grades.book
    for heir in heirs:
        own = grades.histories(heir)
        for question in grades.histories(giver):
            if not own[question].entries:
                _copy_marks(grades, giver, heir, question)
        _copy_comments(grades, book.comments(giver), heir)
        decided, group = book.decisions(heir), grades.records[heir].origin.group
        for subject, decision in book.decisions(giver).items():
            if subject not in decided and subject not in (PERSON, HEIRS):
                if group and not grades.records[giver].origin.group:
                    decision.group, decision.members = group, heirs
                book.put_decision(heir, subject, decision)
    # Sheets with the giver's rows may still be with the markers.
    book.put_decision(
        giver, HEIRS, Decision(label=HEIRS, value=json.dumps(heirs), reason="", digest="")
    )


def whom_it_marks(grades: Grades, bases: list[MarkBasis]) -> list[MarkBasis]:
    """A sheet's row, for the students who have its work now. Empty if all were dropped."""
    found = {(b.student, b.question): b for b in bases if b.student in grades.records}
    for basis in bases:
        for heir in _heirs(grades, basis.student):
            has_these_files = grades.records[heir].digest == basis.digest
            for student in grades.group_of(heir) if has_these_files else [heir]:
                theirs = basis.model_copy(update={"student": student})
                found.setdefault((student, basis.question), theirs)
    return list(found.values())


def _heirs(grades: Grades, student: str) -> list[str]:
    if student in grades.records:
        return [student]
    decision = grades.book.decisions(student).get(HEIRS)
    named = json.loads(decision.value) if decision else []
    return [heir for name in named for heir in _heirs(grades, name)]


def share_within_groups(grades: Grades) -> None:
    """A member who has joined a group gets the marks and the decisions that it already has."""
    for student, record in grades.records.items():
        group = grades.group_of(student)
        if record.origin.group and student == group[0] and len(group) > 1:
            _share_marks(grades, group)
            _share_decisions(grades, group)
            comments = [
                c for m in group for c in grades.book.comments(m) if c.digest == record.digest
            ]
            for member in group if comments else ():
                _copy_comments(grades, comments, member)


def _share_marks(grades: Grades, group: list[str]) -> None:
    if not any(grades.book.mark_entries(member) for member in group):
        return
    answers = [answer for member in group for answer in grades.of(member).questions]
    marked = {a.id: a for a in answers if a.mark and not a.changed_since_marking}
    for answer in answers:
        if answer.id in marked and (answer.mark is None or answer.changed_since_marking):
            _copy_marks(grades, marked[answer.id].basis.student, answer.basis.student, answer.id)


def _share_decisions(grades: Grades, group: list[str]) -> None:
    """Once for each member, so that one which staff then clear stays cleared."""
    name = grades.records[group[0]].origin.group
    decided = {member: grades.book.decisions(member) for member in group}
    shared = {
        subject: decision
        for own in decided.values()
        for subject, decision in own.items()
        if decision.members and decision.group in ("", name)
    }
    for subject, decision in shared.items():
        if set(group) <= set(decision.members):
            continue
        update = {"group": name, "members": sorted({*decision.members, *group})}
        for member in group:
            own = decided[member].get(subject, None if member in decision.members else decision)
            if own and own.members and own.group in ("", name):
                grades.book.put_decision(member, subject, own.model_copy(update=update))


def _copy_comments(grades: Grades, comments: list[CodeComment], taker: str) -> None:
    own = {comment.model_dump_json(exclude={"id"}) for comment in grades.book.comments(taker)}
    for comment in comments:
        if (text := comment.model_dump_json(exclude={"id"})) not in own:
            grades.book.add_comment(taker, comment)
            own.add(text)


def _copy_marks(grades: Grades, giver: str, taker: str, question: str) -> None:
    history = grades.histories(giver)[question]
    for entry in filter(None, [history.standing, *history.disputes]):
        basis = entry.basis.model_copy(update={"student": taker})
        grades.book.add_mark(entry.model_copy(update={"basis": basis}))
