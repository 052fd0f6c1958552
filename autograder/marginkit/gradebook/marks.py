"""Whether a mark still holds, now that the answer, the question or other marks may have changed."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from marginkit.assignment.manifest import Question
from marginkit.gradebook.codes import answer_version, text_version
from marginkit.gradebook.grade import Hold, QuestionResult, RubricLine
from marginkit.gradebook.records import Asked, Mark, MarkBasis, MarkEntry, Settings, StudentRecord
from marginkit.wording import points
from marginkit.written.marking import WrittenAnswer


@dataclass
class History:
    """The entries about one student's answer to one question, oldest first."""

    entries: list[MarkEntry] = field(default_factory=list)

    @property
    def revision(self) -> int:
        return self.entries[-1].revision if self.entries else 0

    @property
    def standing(self) -> MarkEntry | None:
        return next((entry for entry in reversed(self.entries) if not entry.is_dispute), None)

    @property
    def disputes(self) -> list[MarkEntry]:
        standing = self.standing
        return [entry for entry in self.entries if standing and entry.revision > standing.revision]


def asked_now(settings: Settings) -> dict[str, Asked]:
    assert settings.manifest
    return {
        id: Asked(question=question, accepted=settings.accepted.get(id, []))
        for id, question in settings.manifest.questions.items()
    }


class Questions:
    """The questions as they stand, and as they stood whenever a mark was given."""

    def __init__(self, settings: Settings, earlier: Mapping[str, Asked]) -> None:
        self.now, self.numbering = asked_now(settings), settings.numbering
        self._questions = {id: asked.question for id, asked in self.now.items()}
        self.stamps = {id: asked.stamp for id, asked in self.now.items()}
        self.by_stamp = {**earlier, **{self.stamps[id]: self.now[id] for id in self.now}}

    def id_now(self, id: str, prompt: str) -> str:
        return self.numbering.id_now(id, prompt, self._questions)

    def id_of(self, basis: MarkBasis) -> str:
        then = self.by_stamp.get(basis.asked)
        return self.id_now(basis.question, then.question.prompt) if then else basis.question

    def histories(self, entries: list[MarkEntry]) -> dict[str, History]:
        """By the id that each question has now."""
        histories: dict[str, History] = defaultdict(History)
        for entry in entries:
            histories[self.id_of(entry.basis)].entries.append(entry)
        return histories

    def result(
        self, answer: WrittenAnswer, record: StudentRecord, history: History
    ) -> QuestionResult:
        id, question = answer.id, self.now[answer.id].question
        basis = MarkBasis(
            student=record.student,
            question=id,
            version=answer_version(answer, record),
            digest=record.digest,
            asked=self.stamps[id],
            revision=history.revision,
        )
        result = QuestionResult(
            **vars(answer), prompt=question.wording, version=basis.version, basis=basis
        )
        result.max_score, result.bonus = question.points, question.mode == "bonus"
        if answer.status == "passed":
            result.score = question.points
        entry = history.standing
        if entry is None or entry.mark is None:
            return self._unmarked(result, record)
        result.changed_since_marking = not is_about(entry.basis, result)
        if result.changed_since_marking and answer.status in ("passed", "failed"):
            result.changed_since_marking = False
            return self._unmarked(result, record)  # the new answer needs no marker

        then = self.by_stamp.get(entry.basis.asked, self.now[id])
        result.mark, result.marker = (
            _carried_over(entry.mark, then.question, question),
            entry.source.who,
        )
        result.rubric = tuple(
            RubricLine(**vars(item), earned=item.id in result.mark.earned)
            for item in question.rubric
        )
        result.status, result.score = "marked", score_of(result.mark, question)
        if result.changed_since_marking:
            message = (
                f"The answer to {id} has changed since it was marked. `marks write` includes it."
            )
            result.hold = Hold(kind="mark", item=id, message=message)
        elif disputes := history.disputes:
            views = " and ".join(self._view(other) for other in (entry, *disputes))
            message = f"The markers of {id} disagree: {views}. `marks write` includes it."
            result.hold = Hold(kind="dispute", item=id, message=message)
        elif problem := _why_outdated(result.mark, then, self.now[id]):
            remedy = f"`marks write` includes it, or `marks keep` lets the marks for {id} stand."
            result.hold = Hold(
                kind="mark", item=id, message=f"The mark for {id} {problem}. {remedy}"
            )
        return result

    def _unmarked(self, result: QuestionResult, record: StudentRecord) -> QuestionResult:
        """After a renumbering, what stands under a question's heading may answer another."""
        id = result.id
        if first := self.numbering.first_ids.get(id):
            message = (
                f"{id} was {first} when the class was first graded, so its answer may be under "
                f"that heading. `marks write` includes it. Or give it its old id again, or use "
                f"`marks keep {id}` if students' headings have the new one."
            )
            result.hold = Hold(kind="mark", item=id, message=message)
            names = record.files.hashes if record.files else {}
            result.files = result.files or [n for n in names if n.endswith((".md", ".ipynb"))]
        return result

    def says_the_same(self, entry: MarkEntry, earlier: MarkEntry) -> bool:
        """Whether it is the earlier mark, perhaps as a sheet showed it after an edit."""
        if entry.basis.asked == earlier.basis.asked or earlier.mark is None:
            return entry.mark == earlier.mark
        then, now = (self.by_stamp.get(one.basis.asked) for one in (earlier, entry))
        if then is None or now is None:
            return False
        carried = _carried_over(earlier.mark, then.question, now.question)
        is_sound = _why_outdated(carried, then, now) is None
        return is_sound and entry.mark is not None and _judgement(entry.mark) == _judgement(carried)

    def _view(self, entry: MarkEntry) -> str:
        assert entry.mark
        score = score_of(entry.mark, self.by_stamp[entry.basis.asked].question)
        source = entry.source
        place = f"{Path(source.path).parent.name}/{source.place}" if source.path else source.place
        where = f"in {place}" if place else "before the upgrade"  # format 1 recorded no place
        return f"{source.who} gave {points(score)} {where}"


def is_about(basis: MarkBasis, answer: QuestionResult) -> bool:
    """Whether a marker who was shown `basis` read the answer as it is now."""
    if basis.version == answer.version:
        return True
    if basis.digest != answer.basis.digest:
        return False
    # The files are the same, and only the way that they are read has changed.
    is_renumbered = basis.question != answer.id
    return is_renumbered or basis.version in (text_version(answer.text), text_version(basis.digest))


def sum_of(mark: Mark, question: Question) -> float:
    items = [item for item in question.rubric if item.id in mark.earned]
    return round(mark.adjust + sum(item.points for item in items), 4)


def score_of(mark: Mark, question: Question) -> float:
    return min(max(sum_of(mark, question), 0.0), question.points)


def _judgement(mark: Mark) -> tuple[object, ...]:
    return set(mark.earned), mark.adjust, mark.comment, mark.version


def _carried_over(mark: Mark, then: Question, now: Question) -> Mark:
    """An item that has kept its text is the same item, whatever its id has become."""
    if then.rubric == now.rubric:
        return mark
    texts = {item.id: _wording(item.text) for item in then.rubric}
    inherited = {item.id for item in now.rubric if _wording(item.text) in texts.values()}
    earned = []
    for id in mark.earned:
        same = [item.id for item in now.rubric if _wording(item.text) == texts.get(id)]
        if len(same) == 1:
            earned.append(same[0])
        elif same or id not in inherited:
            earned.append(id)
        else:
            earned.append(f"{id} (as it was)")  # its id has passed to another of the old items
    return mark.model_copy(update={"earned": earned})


def _why_outdated(mark: Mark, then: Asked, now: Asked) -> str | None:
    """`mark` has been carried over to the present ids."""
    old, new = then.question, now.question
    if gone := [id for id in mark.earned if id not in (item.id for item in new.rubric)]:
        return f"has item {gone[0]}, which the rubric has lost"
    judged = [_wording(item.text) for item in old.rubric]
    for item in new.rubric:
        if _wording(item.text) in judged:
            judged.remove(_wording(item.text))
        elif item.points:
            return f"was given before item {item.id} was added or reworded"
    offered = sum(item.points for item in new.rubric if item.points > 0)
    if old.points != new.points and (mark.adjust or (new.rubric and offered != new.points)):
        return f"was given out of {points(old.points)}, and it is now out of {points(new.points)}"
    if mark.adjust and not 0 <= sum_of(mark, new) <= new.points:
        return f"now comes to {points(sum_of(mark, new))}, out of {points(new.points)}"
    is_key_new = then.accepted and then.accepted != now.accepted
    if is_key_new or (old.number, old.correct, old.tolerance) != (
        new.number,
        new.correct,
        new.tolerance,
    ):
        return "was given when the right answer was another"
    return None


def _wording(text: str) -> str:
    """Letter case, spacing and a full stop change no meaning."""
    return re.sub(r"\s+", " ", text.casefold()).strip(" .")
