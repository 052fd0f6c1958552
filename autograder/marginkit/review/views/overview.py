"""The class as a whole: the marking's progress, the scores, the tasks and the mistakes."""

import flask
from werkzeug.wrappers import Response

from marginkit.gradebook.overview import Overview
from marginkit.review.answer_groups import progress_of
from marginkit.review.visit import Visit, for_instructors

blueprint = flask.Blueprint("overview", __name__)


@blueprint.get("/class")
@for_instructors
def index(visit: Visit) -> Response:
    return visit.page("overview.html", view=overview_of(visit), progress=progress_of(visit.state))


def overview_of(visit: Visit) -> Overview:
    def compute() -> Overview:
        overview = Overview.start(visit.grades)
        for grade in visit.state.summaries.values():
            overview.add(grade)
        return overview

    return visit.state.derived("overview", compute)
