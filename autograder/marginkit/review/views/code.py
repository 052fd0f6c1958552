"""Reading the code, one mistake at a time, and giving credit and comments."""

from dataclasses import dataclass

import flask
from werkzeug.wrappers import Response

from marginkit.checking.results import Listing, Place, TaskResult
from marginkit.errors import UserError
from marginkit.gradebook.grade import Grade
from marginkit.review.commenting import add_comment, read_place, remove_comment
from marginkit.review.listings import definitions_of
from marginkit.review.marking import read_points
from marginkit.review.mistake_groups import Member, MistakeGroup, mistake_groups, shown_of
from marginkit.review.overriding import override_each
from marginkit.review.paging import one_page
from marginkit.review.visit import Outdated, Visit, for_instructors, for_markers
from marginkit.wording import counted, points

blueprint = flask.Blueprint("code", __name__, url_prefix="/code")
GROUPS_ON_A_PAGE, MEMBERS_ON_A_PAGE = 60, 8


@dataclass
class Shown:
    """One member's function, with all that grading found."""

    member: Member
    task: TaskResult
    listings: list[Listing]


@blueprint.get("")
@for_markers
def index(visit: Visit) -> Response:
    groups = list(mistake_groups(visit.state).values())
    failed, wanted = {group.task.id for group in groups}, flask.request.args.get("task")
    if wanted:
        groups = [group for group in groups if group.task.id == wanted]
    return visit.page(
        "mistakes.html",
        page=one_page(groups, GROUPS_ON_A_PAGE),
        tasks=[id for id in visit.grades.manifest.scored_tasks if id in failed],
        wanted=wanted,
    )


@blueprint.get("/of/<task>/<path:student>")
@for_instructors
def of_student(visit: Visit, task: str, student: str) -> Response:
    for group in mistake_groups(visit.state).values():
        students = [member.grade.student for member in group.members]
        if group.task.id == task and student in students:
            page = students.index(student) // MEMBERS_ON_A_PAGE + 1
            anchor = visit.alias(student)
            return flask.redirect(
                flask.url_for(".show", code=group.code, page=page, _anchor=anchor)
            )
    flask.abort(404, "That student has no mistake in that task.")


@blueprint.get("/<code>")
@for_markers
def show(visit: Visit, code: str) -> Response:
    group, groups = _group(visit, code), mistake_groups(visit.state).values()
    is_one_task = "task" in flask.request.args
    codes = [each.code for each in groups if each.task.id == group.task.id or not is_one_task]
    page, at = one_page(group.members, MEMBERS_ON_A_PAGE), codes.index(code)
    return visit.page(
        "mistake.html",
        group=group,
        page=page,
        entries=[_shown(visit, member) for member in page.items],
        shown_of=shown_of,
        position=(at + 1, len(codes)),
        previous=codes[at - 1] if at else None,
        following=codes[at + 1] if at + 1 < len(codes) else None,
    )


@blueprint.post("/<code>/credit")
@for_markers
def credit(visit: Visit, code: str) -> Response:
    """Each student gets an override of their own. A group's credit lowers nobody's score."""
    form, members = flask.request.form, _chosen(visit, code)
    score = None if "clear" in form else read_points(form["score"])
    if score is None:
        members = [member for member in members if member.is_credited]
    elif "who" not in form:
        members = [member for member in members if member.task.score < score]
        if not members:
            raise UserError(f"Everyone in this group has {points(score)} or more already.")
    reason = "credit taken back" if score is None else form["reason"]
    students = [member.grade.student for member in members]
    override_each(visit.staff(reason, students), students, _group(visit, code).task.id, score)
    what = "Took back the credit of" if score is None else f"Gave {points(score)} to"
    return visit.done(f"{what} {counted(len(members), 'student')}.")


@blueprint.post("/<code>/comments")
@for_markers
def comment_on_group(visit: Visit, code: str) -> Response:
    form, members = flask.request.form, _chosen(visit, code)
    for grade, task in members:
        place = _marked_line(visit, grade, task) if "at_marked_line" in form else None
        add_comment(visit, grade, task.function, place, form["text"])
    return visit.done(f"Saved the comment for {counted(len(members), 'student')}.")


@blueprint.post("/<code>/comments/remove")
@for_markers
def remove_from_group(visit: Visit, code: str) -> Response:
    for member in _group(visit, code).members:
        for comment in member.comments:
            if comment.text == flask.request.form["text"].replace("\r\n", "\n"):
                remove_comment(visit, member.grade, comment)
    return visit.done("Removed the comment.")


@blueprint.post("/comments")
@for_markers
def comment(visit: Visit) -> Response:
    """For one student, and any who share their hand-in."""
    form, team = flask.request.form, _team(visit)
    if form["shown"] != team[0].hash:
        raise Outdated("Not saved: this student's files have changed since you opened them.")
    for grade in team:
        add_comment(visit, grade, form["function"], read_place(form.get("place")), form["text"])
    return visit.done("Saved the comment.")


@blueprint.post("/comments/<int:id>/remove")
@for_markers
def remove(visit: Visit, id: int) -> Response:
    team = _team(visit)
    comments = [(grade, each) for grade in team for each in grade.comments]
    wanted = [(each.function, each.place, each.text) for _, each in comments if each.id == id]
    for grade, each in comments:
        if (each.function, each.place, each.text) in wanted:
            remove_comment(visit, grade, each)
    return visit.done("Removed the comment.")


def _group(visit: Visit, code: str) -> MistakeGroup:
    if group := mistake_groups(visit.state).get(code):
        return group
    flask.abort(404, "Nobody has this mistake any more, after a later grading.")


def _team(visit: Visit) -> list[Grade]:
    for student in visit.grades.records:
        if visit.alias(student) == flask.request.form["who"]:
            return [visit.state.summaries[each] for each in visit.grades.group_of(student)]
    flask.abort(404, "That student has left the gradebook.")


def _chosen(visit: Visit, code: str) -> list[Member]:
    """The whole group, or the one that the form names. They must be as the page showed them."""
    form, members = flask.request.form, _group(visit, code).members
    shown = members
    if "who" in form:
        team = [grade.student for grade in _team(visit)]
        members = [member for member in members if member.grade.student in team]
        shown = [member for member in members if visit.alias(member.grade.student) == form["who"]]
    if form["shown"] != shown_of(shown):
        raise Outdated(
            "Not saved: another marker or a later grading has changed these students' scores or "
            "files since you opened the page."
        )
    return members


def _in_full(visit: Visit, grade: Grade, task: TaskResult) -> TaskResult:
    return next(each for each in visit.grades.of(grade.student).tasks if each.id == task.id)


def _marked_line(visit: Visit, grade: Grade, task: TaskResult) -> Place | None:
    failure = _in_full(visit, grade, task).failure
    return failure.place if failure else None


def _shown(visit: Visit, member: Member) -> Shown:
    task = _in_full(visit, *member)
    listings = task.failure.code if task.failure else []
    if not listings and (kept := visit.grades.records[member.grade.student].files):
        listings = list(definitions_of(task.function, visit.book.files(kept).files))
    return Shown(member, task, listings)
