"""Scores that staff have set, and whether what each was about still stands."""

from collections.abc import Iterator, Mapping

from marginkit.assignment.manifest import Manifest
from marginkit.gradebook.grade import Hold, Override
from marginkit.gradebook.marks import Questions
from marginkit.gradebook.records import (
    ACCEPTED,
    DUE,
    PERSON,
    SUBMITTED,
    TOTAL,
    Decision,
    question_subject,
    task_subject,
)
from marginkit.lms.uploads import marks_with_bonus
from marginkit.wording import points


def subjects(manifest: Manifest) -> dict[str, str]:
    """What an override of each item is filed under, by the item's id."""
    found = {id: task_subject(task.function) for id, task in manifest.tasks.items()}
    return found | {id: question_subject(id) for id in manifest.questions} | {TOTAL: TOTAL}


def maxima(manifest: Manifest) -> dict[str, float]:
    """Of each item that can be overridden. The total's is full marks, which a bonus can pass."""
    found = {id: task.points for id, task in manifest.scored_tasks.items()}
    found |= {id: question.points for id, question in manifest.scored_questions.items()}
    return found | {TOTAL: manifest.max_score}


class Overrides:
    """Applies one student's overrides, and notes those that no longer hold."""

    def __init__(
        self,
        decisions: Mapping[str, Decision],
        digest: str,
        manifest: Manifest,
        questions: Questions,
    ) -> None:
        self.applied: list[Override] = []
        self._holds: list[Hold] = []
        self._digest, self._manifest = digest, manifest
        self._by_item: dict[str, Decision] = {}
        others = (DUE, SUBMITTED, PERSON, ACCEPTED)
        own = {subject: decisions[subject] for subject in decisions if subject not in others}
        items = {subject: id for id, subject in subjects(manifest).items()} if own else {}
        for subject, decision in own.items():
            label = decision.label
            is_renumbered = decision.prompt and questions.id_now(label, decision.prompt) != label
            if subject in items and not is_renumbered:
                self._by_item[items[subject]] = decision
            else:
                self._hold(label, f"What was {label} when it was overridden is gone or renumbered.")

    def score(self, item: str, automatic: float | None) -> float | None:
        decision = self._by_item.get(item)
        if decision is None:
            return automatic
        score, most = float(decision.value), maxima(self._manifest)
        limit = marks_with_bonus(self._manifest) if item == TOTAL else most[item]
        work_changed = (decision.digest, decision.automatic) != (self._digest, automatic)
        if decision.maximum != most[item] or score > limit:
            then, now = points(decision.maximum), points(most[item])
            change = (
                f"out of {then}, and is now out of {now}" if then != now else "above its maximum"
            )
            self._hold(item, f"The override of {item} was {change}.")
        elif work_changed:
            self._hold(item, f"The work or score under the override of {item} has changed.")
        score = min(score, limit)
        self.applied.append(
            Override(
                item=item,
                score=score,
                was=automatic,
                reason=decision.reason,
                work_changed=work_changed,
            )
        )
        return score

    def holds(self) -> Iterator[Hold]:
        """Nothing under an overridden total counts."""
        is_total_set = TOTAL in self._by_item
        return (hold for hold in self._holds if hold.item == TOTAL or not is_total_set)

    def _hold(self, item: str, problem: str) -> None:
        message = f"{problem} Set it again with `marks override`, or clear it."
        self._holds.append(Hold(kind="override", item=item, message=message))
