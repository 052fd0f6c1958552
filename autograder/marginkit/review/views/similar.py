"""What `marginkit similar` found: the list, and each pair side by side."""

import flask
from markupsafe import Markup
from werkzeug.wrappers import Response

from marginkit.review.listings import coloured_lines
from marginkit.review.visit import Visit, for_instructors
from marginkit.similarity.findings import (
    Extract,
    Findings,
    Party,
    class_stamp,
    read_evidence,
    read_findings,
)

blueprint = flask.Blueprint("similar", __name__)

CLUSTERS_ON_A_PAGE = 50
MAX_LISTED = 30  # members, or pairs, of one cluster


@blueprint.get("/similarity")
@for_instructors
def index(visit: Visit) -> Response:
    findings = read_findings(visit.site.folder)
    start = max(flask.request.args.get("start", 0, type=int), 0)
    return _page(visit, "similar.html", findings, start=start, end=start + CLUSTERS_ON_A_PAGE)


@blueprint.get("/similarity/<int:number>")
@for_instructors
def pair(visit: Visit, number: int) -> Response:
    findings = read_findings(visit.site.folder)
    evidence = read_evidence(visit.site.folder, number)
    clusters = findings.clusters if findings else []
    in_order = [(match, cluster) for cluster in clusters for match in cluster.matches]
    numbers = [match.number for match, _ in in_order]
    if evidence is None or number not in numbers:
        flask.abort(404, "There is no such pair. Run `marginkit similar` again.")
    at = numbers.index(number)
    return _page(
        visit,
        "similar_pair.html",
        findings,
        evidence=evidence,
        cluster=in_order[at][1],
        previous=numbers[at - 1] if at else None,
        following=numbers[at + 1] if at + 1 < len(numbers) else None,
        coloured=_coloured,
    )


def _page(visit: Visit, template: str, findings: Findings | None, **values: object) -> Response:
    def name_of(party: Party) -> str:
        grade = None if party.is_source else visit.state.summaries.get(party.label)
        return grade.name if grade else party.label

    stamp = visit.state.derived("similarity stamp", lambda: class_stamp(visit.grades))
    is_stale = findings is not None and findings.stamp != stamp
    return visit.page(
        template, findings=findings, is_stale=is_stale, name_of=name_of, most=MAX_LISTED, **values
    )


def _coloured(extract: Extract) -> list[Markup]:
    return coloured_lines("\n".join(text for text, _ in extract.pieces))
