"""The first page: what holds the export, grading again, and the export itself."""

import flask
from werkzeug.wrappers import Response

from marginkit.course.opening import open_class
from marginkit.errors import UserError
from marginkit.gradebook.export import export
from marginkit.lms.roster import read_roster
from marginkit.pages.render import feedback_page
from marginkit.review.answer_groups import progress_of
from marginkit.review.site import Exported
from marginkit.review.to_do import shown_of, to_do
from marginkit.review.views.decisions import uploaded
from marginkit.review.visit import Visit, current_site, done, for_instructors, require_instructor

blueprint = flask.Blueprint("to_do", __name__)
SYSTEMS = {"canvas": "Canvas", "moodle": "Moodle", "csv": "A plain CSV"}
EXPORTED_FILES = {
    "upload.csv": "The grades",
    "bonus.csv": "The bonus",
    "feedback.zip": "The feedback",
    "feedback-by-hand.zip": "Feedback to send by hand",
}


@blueprint.get("/to-do")
@for_instructors
def index(visit: Visit) -> Response:
    came_from = visit.grades.settings.system.lower()
    return visit.page(
        "to_do.html",
        to_do=visit.state.derived("to do", lambda: to_do(visit.state, visit.grades)),
        progress=progress_of(visit.state),
        shown_of=shown_of,
        systems=SYSTEMS,
        usual_system=next((name for name in SYSTEMS if came_from.startswith(name)), "csv"),
    )


@blueprint.post("/regrade")
def regrade() -> Response:
    require_instructor()
    request = flask.request
    uploads = {role: file for role in ("download", "roster") if (file := request.files.get(role))}
    current_site().regrader.start(uploads, request.form.get("assignment", "").strip())
    return done("Grading has started. Marking can go on meanwhile.")


@blueprint.get("/regrade")
def is_regrading() -> Response:
    return flask.jsonify(current_site().regrader.is_running)


@blueprint.post("/export")
def export_grades() -> Response:
    require_instructor()
    site, form, system = current_site(), flask.request.form, flask.request.form["system"]
    if system not in SYSTEMS:
        flask.abort(400, f"Choose from {', '.join(SYSTEMS)}.")
    folder, site.exported = site.folder / "export", None
    with (
        uploaded("sheet") as sheet,
        site.upkeep.paused(),
        open_class(site.folder, None, announce=lambda assignment: None) as grades,
    ):
        serial = grades.book.latest_change()
        try:
            result = export(
                grades,
                system,
                folder,
                feedback_page,
                sheet=read_roster(sheet) if sheet else None,
                column=form.get("column", "").strip() or None,
                leave_blank="leave_blank" in form,
            )
        except UserError as error:
            raise UserError(_in_the_forms_words(str(error))) from None
    paths = {title: folder / f"{system}-{name}" for name, title in EXPORTED_FILES.items()}
    files = {title: path for title, path in paths.items() if path.is_file()}
    site.exported = Exported(serial, result.filled, result.remarks, files)
    return done("Exported.", flask.url_for(".index", exported=serial, _anchor="export"))


@blueprint.get("/export/<name>")
@for_instructors
def download(visit: Visit, name: str) -> Response:
    exported = visit.site.exported
    if exported and exported.serial == visit.state.serial:
        for path in exported.files.values():
            if path.name == name:
                return flask.send_file(path.resolve(), as_attachment=True)
    flask.abort(404, "The gradebook has changed since that export. Export again.")


def _in_the_forms_words(message: str) -> str:
    options = {
        "pass --leave-blank": "tick “Leave out”",
        "give it as --sheet": "choose it as the sheet to fill in",
        "`--format csv`": "A plain CSV",
        "--column": "the Column box",
    }
    for option, words in options.items():
        message = message.replace(option, words)
    return message
