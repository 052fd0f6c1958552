"""Searching for a small edit that makes a failed task pass.

Edits are tried from the most natural on, and the counts below bound the search, so that it finds
the same on any machine. Its time limit is a backstop for slow code.
"""

import __future__

import ast
import marshal
import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from marginkit.checking.api import Wrong
from marginkit.checking.cases import FailedCase
from marginkit.checking.results import Place
from marginkit.feedback.edits.edit import SmallEdit, spliced
from marginkit.feedback.edits.proposals import propose
from marginkit.feedback.ordering import EditQueue
from marginkit.feedback.own_code import Piece, statement_in
from marginkit.feedback.tracing import Trace, trace
from marginkit.feedback.trials import OutOfTime, Trials, Verdict
from marginkit.sandbox.protocol import FaultKind, Patch

FLAGS = __future__.annotations.compiler_flag
MAX_TRIES = 1200
MAX_FIRST_STEPS = 3  # edits that help, and are each followed up with a second
MAX_SECOND_TRIES = 150
MAX_PARTIAL_EDITS = 6
TRIES_PER_TRIP = 24
AS_NATURAL = 0.15  # edits whose costs differ by no more than this are equally likely
FOR_A_SUSPECT_LINE = -0.3
MOST_FOR_PARTIAL = 2.3


@dataclass
class Finding:
    edits: list[SmallEdit]  # one, or two that pass together
    passes: bool  # every check; otherwise it mends some of the failed ones, and breaks none
    rivals: list[SmallEdit] = field(default_factory=list)  # as natural, but on other lines


@dataclass
class _Step:
    """An edit that does not pass, but gets further than the code did."""

    edit: SmallEdit
    failed: FailedCase  # what is still wrong with it
    distance: float


class Search:
    def __init__(self, trials: Trials, failed_checks: set[str]) -> None:
        self._trials, self._failed_checks = trials, failed_checks
        self._found: Finding | None = None

    def run(
        self, pieces: list[Piece], failed: FailedCase, traced: Trace, suspect: Place | None
    ) -> Finding | None:
        """`suspect` is a line at which something is known to have gone wrong."""
        edits = [
            replace(edit, cost=edit.cost + FOR_A_SUSPECT_LINE)
            if suspect and edit.piece.place(edit.line) == suspect
            else edit
            for edit in propose(pieces, traced.any_call)
        ]
        steps: list[_Step] = []
        with suppress(OutOfTime):
            for edit in self._passing(edits, [], failed, traced, steps):
                if self._found is None:
                    self._found = Finding([edit], passes=True)
                else:
                    self._found.rivals.append(edit)
            if self._found is None:
                steps.sort(key=lambda step: (step.distance, step.edit.cost))
                self._try_partial([step.edit for step in steps if not step.distance])
                self._try_pairs(pieces, steps)
        return self._found

    def _passing(
        self,
        edits: list[SmallEdit],
        base: list[Patch],
        failed: FailedCase,
        traced: Trace,
        steps: list[_Step],
    ) -> Iterator[SmallEdit]:
        """The first edit that passes, and its rivals. Those that only help go into `steps`."""
        limit, passed_at, start = np.inf, set[tuple[Piece, int]](), _distance(failed)
        for edit, patches, verdict in self._screened(edits, base, failed, traced):
            if edit.cost > limit:
                return
            if verdict.passed and (edit.piece, edit.line) not in passed_at:
                verdict = self._trials.first_failure(patches)
                if verdict.passed:
                    limit = min(limit, edit.cost + AS_NATURAL)
                    passed_at.add((edit.piece, edit.line))
                    yield edit
                elif verdict.failed:
                    steps.append(_Step(edit, verdict.failed, 0))
            elif verdict.failed and (distance := _distance(verdict.failed)) < start:
                steps.append(_Step(edit, verdict.failed, distance))

    def _screened(
        self, edits: list[SmallEdit], base: list[Patch], failed: FailedCase, traced: Trace
    ) -> Iterator[tuple[SmallEdit, list[Patch], Verdict]]:
        max_lines, queue = _line_limit(edits, traced), EditQueue(edits, failed)
        for _ in range(MAX_TRIES // TRIES_PER_TRIP):
            batch = queue.take(TRIES_PER_TRIP)
            tries = {edit: [*base, patch] for edit in batch if (patch := _patch(edit))}
            verdicts = self._trials.screen(list(tries.values()), failed, traced, max_lines)
            for (edit, patches), verdict in zip(tries.items(), verdicts, strict=True):
                queue.learn(edit, verdict)
                yield edit, patches, verdict

    def _try_partial(self, edits: list[SmallEdit]) -> None:
        """The edit that mends the most checks and breaks none."""
        trials, most = self._trials, 0
        failing = [c for c in trials.checks if c.name in self._failed_checks and c.family.inputs]
        passing = [check for check in trials.checks if check.name not in self._failed_checks]
        for edit in [edit for edit in edits if edit.cost <= MOST_FOR_PARTIAL][:MAX_PARTIAL_EDITS]:
            patches = [patch for patch in [_patch(edit)] if patch]
            mended = sum(trials.passes(patches, check) for check in failing)
            is_better = mended > most and 2 * mended >= len(failing)
            if is_better and all(trials.passes(patches, check) for check in passing):
                most, self._found = mended, Finding([edit], passes=False)

    def _try_pairs(self, pieces: list[Piece], steps: list[_Step]) -> None:
        """The second edit is sought in the edited code, as that may run lines that crashed."""
        best = self._found.edits[0] if self._found else None
        steps = sorted(steps, key=lambda step: step.edit is not best)
        for step in [step for step in steps if _keeps_lines(step.edit)][:MAX_FIRST_STEPS]:
            old = step.edit.piece
            text = spliced(old.text, step.edit.splices)
            node = statement_in(text)
            assert node
            new = Piece(old.name, old.source, text.encode(), node, old.lines_above)
            edited = [new if piece is old else piece for piece in pieces]
            base = [new.patch(node)]
            session, reference = self._trials.session, self._trials.reference
            if traced := trace(edited, step.failed, session, reference):
                edits = propose(edited, traced.any_call)[:MAX_SECOND_TRIES]
                for second in self._passing(edits, base, step.failed, traced, []):
                    self._found = Finding([step.edit, second], passes=True)
                    return


def _patch(edit: SmallEdit) -> Patch | None:
    """Compiled straight from the text, which takes half as long as by way of a tree."""
    piece = edit.piece
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            code = compile(
                spliced(piece.text, edit.splices), piece.source.path, "exec", FLAGS, True
            )
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    return Patch(piece.source.path, piece.name, marshal.dumps(code))


def _keeps_lines(edit: SmallEdit) -> bool:
    text = edit.piece.text
    return all(text[start:end].count(b"\n") == new.count("\n") for start, end, new in edit.splices)


def _line_limit(edits: Sequence[SmallEdit], traced: Trace) -> int:
    """Counting lines slows the code, so it is done only where a loop could become endless."""
    trees = {edit.piece.node for edit in edits}
    if not any(isinstance(node, ast.While) for tree in trees for node in ast.walk(tree)):
        return 0
    return 2000 + 20 * sum(note.runs for note in traced.any_call.values())


def _distance(failed: FailedCase) -> float:
    """How far from right: a crash is 3, a result of the wrong form 2, and wrong numbers up to 1."""
    if failed.slip:
        return 0.01
    if failed.kind is not FaultKind.WRONG:
        return 3
    if isinstance(failed.error, Wrong):
        with suppress(ValueError, TypeError), np.errstate(all="ignore"):
            expected = np.asarray(failed.error.expected, dtype=float)
            actual = np.asarray(failed.error.actual, dtype=float)
            if expected.shape == actual.shape and expected.size and np.isfinite(expected).all():
                is_wrong = ~np.isclose(actual, expected, 1e-3, 1e-6)
                return max(float(is_wrong.mean()), 0.02)
    return 2
