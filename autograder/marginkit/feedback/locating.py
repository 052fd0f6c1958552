"""Finding the line that is wrong, and showing the student's code around it."""

from contextlib import suppress
from dataclasses import dataclass, field

from marginkit.checking.api import Functions, OutOfContract
from marginkit.checking.attempts import Attempt
from marginkit.checking.callers import Caller
from marginkit.checking.cases import FailedCase, try_case
from marginkit.checking.results import Edit, Listing, Place, Steps
from marginkit.feedback import clues
from marginkit.feedback.clues import Clue
from marginkit.feedback.edits.edit import as_change
from marginkit.feedback.listings import listings, unparsed_listing
from marginkit.feedback.own_code import Piece, pieces_behind, place_in
from marginkit.feedback.passes import with_passes
from marginkit.feedback.search import Finding, Search
from marginkit.feedback.tracing import TRACE_SECONDS, Trace, trace
from marginkit.feedback.trials import Trials
from marginkit.program.reader import Program
from marginkit.sandbox.host.session import Session
from marginkit.sandbox.protocol import FaultKind

SEARCH_SECONDS = 1.6  # of CPU time, for one task
_QUICK_TO_REPEAT = (FaultKind.WRONG, FaultKind.RAISED, FaultKind.CHANGED)


@dataclass
class Located:
    code: list[Listing] = field(default_factory=list)
    place: Place | None = None
    evidence: str | None = None
    edit: Edit | None = None
    steps: Steps | None = None


def without_running(function: str, failed: FailedCase, program: Program) -> Located:
    """What the text and the failure alone can tell."""
    if unparsed := clues.syntax_error(failed, program):
        name, source, broken = unparsed
        place = place_in(source, broken.line)
        lines = range(broken.first, broken.last + 1)
        return Located([unparsed_listing(name, source, lines, place)], place)
    pieces = pieces_behind(program, function)
    return _located(pieces, Trace(), clues.where_it_stopped(failed, program))


def locate(
    function: str,
    failed: FailedCase,
    attempt: Attempt,
    session: Session,
    reference: Functions,
    may_search: bool,
) -> Located:
    """The session must have the attempt's stand-ins. Edited code may leave any state in it."""
    plain = without_running(function, failed, session.program)
    pieces = pieces_behind(session.program, function)
    is_broken = clues.syntax_error(failed, session.program)
    if is_broken or not pieces or failed.kind not in _QUICK_TO_REPEAT or failed.check.required:
        return plain
    session.reload()
    traced = trace(pieces, failed, session, reference)
    if traced is None:
        clue = clues.kept_state(pieces)
        is_first_call_right = clue and _passes_afresh(failed, session, reference)
        return _located(pieces, Trace(), clue) if is_first_call_right else plain

    clue = clues.where_it_stopped(failed, session.program) or clues.in_trace(pieces, failed, traced)
    finding = None
    if may_search:
        failures = list(attempt.failed.values())
        trials = Trials(session, reference, attempt.checks, failures, SEARCH_SECONDS)
        search = Search(trials, set(attempt.failed))
        finding = search.run(pieces, failed, traced, clue.place if clue else None)
    if finding is None:
        found = _located(pieces, traced, clue or clues.only_line(pieces, traced))
    else:
        found = _located_by_edit(pieces, traced, finding, attempt)
    found.steps = with_passes(failed, pieces, traced)
    return found


def _located_by_edit(
    pieces: list[Piece], traced: Trace, finding: Finding, attempt: Attempt
) -> Located:
    changes = [as_change(edit) for edit in finding.edits]
    places = [e.piece.place(line) for e in finding.edits for line in (e.line, *e.more_lines)]
    # The search leaves out the checks that time their calls.
    checks = "every public check" if all(c.public for c in attempt.checks) else "every check"
    if any(check.required and check.name in attempt.failed for check in attempt.checks):
        checks += " that is not timed"
    evidence = _evidence(finding, places, checks)
    code = listings(pieces, traced.last_call, places)
    return Located(code, places[0], evidence, Edit(changes=changes, passes=finding.passes))


def _located(pieces: list[Piece], traced: Trace, clue: Clue | None) -> Located:
    if clue is None:
        return Located(listings(pieces, traced.last_call, []))
    code = listings(pieces, traced.last_call, [clue.place])
    return Located(code, clue.place, clue.evidence.format(_named(clue.place, code)))


def _passes_afresh(failed: FailedCase, session: Session, reference: Functions) -> bool:
    session.reload()
    with suppress(OutOfContract):
        return not try_case(failed.check, failed.case, Caller(session, TRACE_SECONDS), reference)
    return False


def _evidence(finding: Finding, places: list[Place], checks: str) -> str:
    def named(place: Place) -> str:
        is_beside = (place.file, place.cell) == (places[0].file, places[0].cell)
        return f"line {place.line}" if is_beside else str(place)

    lines = list(dict.fromkeys(map(named, places)))
    where = " and ".join(lines)
    if not finding.passes:
        return f"A small change to {where} makes more checks pass, but something else is wrong too."
    if len(finding.edits) > 1:
        return f"Two small changes, to {where}, make {checks} pass."
    if len(lines) > 1:
        return f"The same small change to {where} makes {checks} pass."
    others = " or ".join(named(rival.piece.place(rival.line)) for rival in finding.rivals[:2])
    also = f" So does one to {others}." if others else ""
    return f"One small change to {where} makes {checks} pass.{also}"


def _named(place: Place, code: list[Listing]) -> str:
    is_shown = any(line.is_marked for listing in code for line in listing.lines)
    return f"line {place.line}" if is_shown else f"{place}: {place.text.strip()}"
