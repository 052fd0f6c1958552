"""Marking the written answers, one question at a time."""

from functools import partial

import flask
from werkzeug.wrappers import Response

from marginkit.gradebook.grade import Grade, QuestionResult
from marginkit.gradebook.mark_sheets import unsigned
from marginkit.gradebook.marks import score_of
from marginkit.gradebook.records import MarkEntry
from marginkit.review.answer_groups import AnswerGroup, comments_on, groups_of, progress_of
from marginkit.review.marking import has_mark, read_mark, save_mark, undo_mark
from marginkit.review.paging import one_page
from marginkit.review.reading_matter import model_answer, reading_matter
from marginkit.review.visit import (
    Outdated,
    Visit,
    current_marker,
    current_site,
    for_instructors,
    for_markers,
    require_instructor,
)
from marginkit.wording import counted, points

blueprint = flask.Blueprint("answers", __name__, url_prefix="/answers")
ANSWERS_ON_A_PAGE = 50


@blueprint.get("")
@for_markers
def index(visit: Visit) -> Response:
    return visit.page("questions.html", progress=progress_of(visit.state))


@blueprint.get("/<id>")
@for_markers
def question(visit: Visit, id: str) -> Response:
    """Every answer, to look over the marks or to find those with one rubric item."""
    groups, wanted = list(_groups(visit, id).values()), flask.request.args
    me, progress = visit.marker.name, progress_of(visit.state)
    readers = visit.site.handouts.other_readers(me, id)
    is_free = any(group.is_waiting and group.code not in readers for group in groups)
    own = [group for group in groups if group.revision_by(me)]
    if marker := wanted.get("marker"):
        groups = [group for group in groups if group.revision_by(marker)]
    if item := wanted.get("item"):
        groups = [g for g in groups if g.latest.mark and item in g.latest.mark.earned]
    groups.sort(key=lambda group: (not group.is_waiting, -group.latest.basis.revision))
    return visit.page(
        "question.html",
        id=id,
        question=visit.grades.manifest.questions[id],
        progress=progress,
        page=one_page(groups, ANSWERS_ON_A_PAGE),
        opening_of=partial(_opening_of, visit),
        readers=readers,
        is_free=is_free,
        next_question=_next_question(visit, id),
        last=max(own, key=lambda group: group.revision_by(me), default=None),
    )


@blueprint.get("/<id>/next")
@for_markers
def following(visit: Visit, id: str) -> Response:
    return flask.redirect(_next_address(visit, id, flask.request.args.get("after", "")))


@blueprint.get("/<id>/of/<path:student>")
@for_instructors
def of_student(visit: Visit, id: str, student: str) -> Response:
    for code, group in _groups(visit, id).items():
        if student in group.students:
            return flask.redirect(flask.url_for(".show", id=id, code=code, only=student))
    flask.abort(404, "That answer is not marked by a person. Override its score instead.")


@blueprint.get("/<id>/<code>")
@for_markers
def show(visit: Visit, id: str, code: str) -> Response:
    group, me, grades = _group(visit, id, code), visit.marker.name, visit.grades
    if group.is_waiting:
        visit.site.handouts.take_first(me, id, [code])
    # The marks that this marker has given, in their order, are what Back and Forward go through.
    here = group.revision_by(me)
    own = {each.revision_by(me): each for each in _groups(visit, id).values()}
    earlier = [revision for revision in own if revision and (revision < here or not here)]
    later = [revision for revision in own if revision > here > 0 and own[revision].code != code]
    back = own[max(earlier)] if earlier else None
    return visit.page(
        "answer.html",
        id=id,
        asked=grades.questions.now[id],
        group=group,
        only=flask.request.args.get("only"),
        matter=reading_matter(grades, group.answers[0], _authors(visit, group.answers[0])),
        model=model_answer(grades, id),
        progress=progress_of(visit.state)[id],
        comments=comments_on(visit.state, id),
        views=_differing_marks(visit, group),
        reader=visit.site.handouts.other_readers(me, id).get(code),
        back=back,
        forward=own[min(later)] if later else None,
        to_undo=group if here else back,
    )


@blueprint.post("/<id>/<code>")
@for_markers
def save(visit: Visit, id: str, code: str) -> Response:
    group, form = _group(visit, id, code), flask.request.form
    asked = visit.grades.manifest.questions[id]
    if not form["shown"].startswith(group.latest.basis.asked):
        raise Outdated("Not saved: the question or its rubric has been edited since you opened it.")
    adjust = form.get("adjust", "").strip() or form.get("full", "")
    mark = read_mark(
        asked, form.getlist("earned"), adjust, form.get("comment", ""), "nothing" in form
    )
    if not has_mark(group, mark):
        if form["shown"] != group.shown:
            raise Outdated(f"Not saved: {_what_changed(group)}", group.shown)
        visit.log_regrade_so_far(group.students)
        save_mark(visit.grades, group, mark, visit.marker.name)
    notice = f"Saved {points(score_of(mark, asked))} / {points(asked.points)}"
    if len(group.answers) > 1:
        notice += f" for {counted(len(group.answers), 'student')}"
    if only := flask.request.args.get("only"):
        if any(answer.hold for answer in group.answers):
            return visit.done(f"{notice}.", flask.url_for("to_do.index"))
        return visit.done(f"{notice}.", flask.url_for("students.show", student=only))
    return visit.done(f"{notice}.", _next_address(visit, id, code))


@blueprint.post("/<id>/<code>/undo")
@for_markers
def undo(visit: Visit, id: str, code: str) -> Response:
    group = _group(visit, id, code)
    if flask.request.form["shown"] != group.shown:
        raise Outdated(f"Not undone: {_what_changed(group)}")
    visit.log_regrade_so_far(group.students)
    undo_mark(visit.grades, group, visit.marker.name)
    address = flask.url_for(".show", id=id, code=code, only=flask.request.args.get("only"))
    return visit.done("Undone. This answer is as it was before your mark.", address)


@blueprint.post("/<id>/<code>/reading")
def still_reading(id: str, code: str) -> Response:
    current_site().handouts.take_first(current_marker().name, id, [code])
    return Response(status=204)


def _groups(visit: Visit, id: str) -> dict[str, AnswerGroup]:
    if id not in visit.grades.manifest.scored_questions:
        flask.abort(404, f"The assignment has no question {id}.")
    return groups_of(visit.state, id)


def _group(visit: Visit, id: str, code: str) -> AnswerGroup:
    """With `only`, one student's answer is marked apart from those that are identical to it."""
    group = _groups(visit, id).get(code)
    if group and (only := flask.request.args.get("only")):
        require_instructor()
        team = visit.grades.group_of(only) if only in group.students else []
        group = AnswerGroup(code, [a for a in group.answers if a.basis.student in team])
    if group is None or not group.answers:
        flask.abort(404, "This answer has changed or gone, in a later grading. Go on to the next.")
    return group


def _next_address(visit: Visit, id: str, after: str) -> str:
    """The next waiting answer that no other marker has, or else the question's own page."""
    waiting = [code for code, group in _groups(visit, id).items() if group.is_waiting]
    in_turn = [*(c for c in waiting if c > after), *(c for c in waiting if c < after)]
    if code := visit.site.handouts.take_first(visit.marker.name, id, in_turn):
        return flask.url_for(".show", id=id, code=code)
    return flask.url_for(".question", id=id)


def _next_question(visit: Visit, id: str) -> str | None:
    """The first after this one that has an answer which no other marker is reading."""
    ids = list(progress_of(visit.state))
    for other in [*ids[ids.index(id) + 1 :], *ids[: ids.index(id)]]:
        if progress_of(visit.state)[other].waiting:
            readers = visit.site.handouts.other_readers(visit.marker.name, other)
            groups = _groups(visit, other).values()
            if any(group.is_waiting and group.code not in readers for group in groups):
                return other
    return None


def _authors(visit: Visit, answer: QuestionResult) -> list[Grade]:
    return [visit.state.summaries[each] for each in visit.grades.group_of(answer.basis.student)]


def _opening_of(visit: Visit, answer: QuestionResult) -> str:
    text = unsigned(" ".join(answer.text[:400].split()), _authors(visit, answer))
    return text if len(text) <= 120 else f"{text[:120]}…"


def _what_changed(group: AnswerGroup) -> str:
    answer = group.latest
    if answer.mark is None:
        return "since you opened this answer, a mark was undone or an identical answer has come."
    score = f"{points(answer.score)} / {points(answer.max_score)}"
    items = f" ({', '.join(answer.mark.earned)})" if answer.mark.earned else ""
    return f"{answer.marker} has given this answer {score}{items} since you opened it."


def _differing_marks(visit: Visit, group: AnswerGroup) -> list[MarkEntry]:
    """Where markers disagree, or identical answers were marked differently: one of each mark."""
    entries = {}
    for answer in (answer for answer in group.answers if answer.mark):
        history = visit.grades.histories(answer.basis.student)[answer.id]
        for entry in (history.standing, *history.disputes):
            if entry and entry.mark:
                entries[tuple(entry.mark.earned), entry.mark.adjust, entry.mark.comment] = entry
    return list(entries.values()) if len(entries) > 1 else []
