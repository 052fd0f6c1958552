"""Comparing a graded class: with itself, with the reference, and with other sources."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from marginkit.assignment.layout import Assignment
from marginkit.course.locating import locate
from marginkit.course.opening import Announce
from marginkit.errors import UserError
from marginkit.gradebook.grades import UNFINISHED, Grades
from marginkit.gradebook.store.database import FILE, read_gradebook
from marginkit.similarity.evidence import comparisons, in_words, shared_parts
from marginkit.similarity.findings import (
    Cluster,
    Evidence,
    Findings,
    Match,
    Party,
    UnearnedNumber,
    class_stamp,
    write_findings,
)
from marginkit.similarity.handout import read_handout
from marginkit.similarity.pairs import Pair, clusters_of, rank_pairs, worth_showing
from marginkit.similarity.parts import Part, Summary
from marginkit.similarity.right_numbers import tasks_behind_numbers, unearned_numbers
from marginkit.similarity.summaries import summarise
from marginkit.similarity.weighing import Weights
from marginkit.similarity.works import (
    NOT_KEPT,
    Contents,
    Work,
    class_works,
    parts_of,
    reference_work,
    source_works,
)
from marginkit.wording import kept_copies, some

MAX_WORKS = 12_000  # students and sources together

Progress = Callable[[int, int], None]  # is told how many pieces of work are read, and of how many


def compare_class(
    folder: Path,
    against: Sequence[Path] = (),
    *,
    assignment_folder: Path | None = None,
    announce: Announce = lambda assignment: None,
    progress: Progress = lambda done, total: None,
) -> Findings:
    """Write similarity.csv, and the evidence that `review` shows."""
    with ExitStack() as stack:
        book = stack.enter_context(read_gradebook(folder))
        if book.settings().unfinished:
            raise UserError(UNFINISHED)
        assignment = locate(book.settings(), folder, assignment_folder, None)
        announce(str(assignment.root))
        sources = {}
        for path in {path.resolve(): path for path in against}.values():
            if path.resolve() in (folder.resolve(), folder.resolve() / FILE):
                raise UserError(f"{path} is this class, which is compared with itself in any case.")
            sources[str(path)] = source_works(path, assignment.manifest, stack)
        search = _Search(Grades(book), assignment, sources, progress)
        findings = search.findings()
        kept = write_findings(folder, findings, search.evidence())
    findings.notices += kept_copies(kept)
    return findings


class _Search:
    def __init__(
        self,
        grades: Grades,
        assignment: Assignment,
        sources: dict[str, list[Work]],
        progress: Progress,
    ) -> None:
        self._grades, self._sources = grades, sources
        self._manifest, self._handout = assignment.manifest, read_handout(assignment)
        self._works = class_works(grades)
        self._students = len(self._works)
        if not self._students:
            has_work = any(r.has_submission and not r.files for r in grades.records.values())
            folder = grades.book.folder
            raise UserError(
                NOT_KEPT.format(folder=folder) if has_work else f"{folder} has no work."
            )
        self._works += [reference_work(assignment), *(w for each in sources.values() for w in each)]
        if len(self._works) > MAX_WORKS:
            raise UserError(f"At most {MAX_WORKS:,} pieces of work can be compared at once.")
        self._numbers: list[UnearnedNumber] = []
        self._summaries: list[list[Summary]] = []
        contents = self._load_all(tasks_behind_numbers(assignment))
        for summaries in summarise(contents, len(self._works), self._manifest, self._handout):
            self._summaries.append(summaries)
            progress(len(self._summaries), len(self._works))
        self._weights = Weights(self._summaries, self._students)
        self._matches: dict[Pair, Match] = {}
        self._shared: dict[Pair, dict[int, float]] = {}  # the strength of each part, by its index

    def _load_all(self, behind: dict[str, set[str]]) -> Iterator[Contents]:
        """Notes the unearned numbers on the way, so that results are loaded once."""
        for index, work in enumerate(self._works):
            contents = work.load()
            if not work.is_source:
                found = unearned_numbers(contents.tasks, contents.answers, behind, self._manifest)
                self._numbers += [
                    UnearnedNumber(student=self._party(index), question=id, evidence=reason)
                    for id, reason in found
                ]
            # The other results have no traits, and are slow to send to another process.
            contents.tasks = [task for task in contents.tasks if task.signature]
            yield contents

    def findings(self) -> Findings:
        groups = [work.group for work in self._works[: self._students]]
        pairs, threshold = rank_pairs(self._weights, groups)
        strengths_of = lru_cache(maxsize=1)(self._weights.by_part)
        for pair in sorted(pairs):
            strengths = strengths_of(pair.one)[:, pair.other].tolist()
            self._shared[pair] = {index: strengths[index] for index in shared_parts(strengths)}
        items = [{part.item for part in self._shared_summaries(pair)} for pair in pairs]
        clusters = [worth_showing(each, self._students) for each in clusters_of(pairs, items)]
        shown = {pair for cluster in clusters for pair in cluster}
        for number, pair in enumerate((pair for pair in pairs if pair in shown), 1):
            self._matches[pair] = Match(
                number=number,
                student=self._party(pair.one),
                other=self._party(pair.other),
                strength=pair.strength,
                evidence=in_words(self._shared_summaries(pair), self._manifest),
            )
        return Findings(
            made_at=datetime.now().astimezone(),
            stamp=class_stamp(self._grades),
            students=self._students,
            sources={path: len(works) for path, works in self._sources.items()},
            threshold=threshold,
            clusters=[self._cluster(number, each) for number, each in enumerate(clusters, 1)],
            numbers=self._numbers,
            notices=list(self._notices()),
        )

    def evidence(self) -> Iterator[Evidence]:
        """Of the findings' matches. Their work is read again, this time with its text."""
        parts = lru_cache(maxsize=100)(self._parts)
        for pair, match in sorted(self._matches.items()):
            own, other = parts(pair.one), parts(pair.other)
            found = comparisons(own, self._shared[pair], other, self._weights, self._manifest)
            yield Evidence(match=match, comparisons=list(found))

    def _parts(self, index: int) -> list[Part]:
        return parts_of(self._works[index].load(), self._manifest, self._handout)

    def _shared_summaries(self, pair: Pair) -> list[Summary]:
        return [self._summaries[pair.one][index] for index in self._shared[pair]]

    def _party(self, index: int) -> Party:
        work = self._works[index]
        return Party(label=work.label, is_source=work.is_source, partners=work.partners)

    def _cluster(self, number: int, pairs: list[Pair]) -> Cluster:
        members = sorted({index for pair in pairs for index in (pair.one, pair.other)})
        matches = [self._matches[pair] for pair in pairs]
        return Cluster(number=number, members=list(map(self._party, members)), matches=matches)

    def _notices(self) -> Iterator[str]:
        if notice := self._grades.feedback_notice:
            yield f"{notice} Until then, their wrong results cannot be compared."
        records = self._grades.records.values()
        if unkept := [r.student for r in records if r.has_submission and not r.files]:
            yield f"Not compared, since their files were not kept: {some(unkept)}."
        works = zip(self._works, self._summaries, strict=True)
        if empty := [w.label for w, parts in works if not any(p.kind == "code" for p in parts)]:
            yield f"No code to compare was found in: {some(empty)}."
