"""Scores that staff have set, and whether what each was about still stands."""

from collections.abc import Iterator, Mapping

from marginkit.assignment.manifest import Manifest
from marginkit.gradebook.grade import Hold, Override
from marginkit.gradebook.marks import Questions
from marginkit.gradebook.records import (
    ACCEPTED,
    DUE,
    HEIRS,
    PERSON,
    SUBMITTED,
    TOTAL,
    Decision,
    question_subject,
    task_subject,
)
from marginkit.wording import points


def subject_of(item: str, manifest: Manifest) -> str:
    """What a new override of this item is filed under."""
    if task := manifest.tasks.get(item):
        return task_subject(task.function)
    return TOTAL if item == TOTAL else question_subject(item, manifest.questions[item].prompt)


def present_items(
    decisions: Mapping[str, Decision], manifest: Manifest, questions: Questions
) -> dict[str, str | None]:
    """The id that each override's item has now, by subject. None if the item has gone."""
    items: dict[str, str | None] = {}
    for subject, decision in decisions.items():
        if subject == TOTAL:
            items[subject] = TOTAL
        elif decision.prompt:
            id = questions.id_now(decision.label, decision.prompt)
            items[subject] = id if id in manifest.questions else None
        elif subject not in (DUE, SUBMITTED, PERSON, ACCEPTED, HEIRS):
            ids = (id for id in manifest.tasks if subject_of(id, manifest) == subject)
            items[subject] = next(ids, None)
    return items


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
        for subject, item in present_items(decisions, manifest, questions).items():
            if item:
                self._by_item[item] = decisions[subject]
            else:
                label = decisions[subject].label
                message = (
                    f"What was {label} when it was overridden is gone. Clear it with `marks "
                    "override`, and set it again if it has a new id."
                )
                self._holds.append(Hold(kind="override", item=label, message=message))

    def score(self, item: str, automatic: float | None) -> float | None:
        decision = self._by_item.get(item)
        if decision is None:
            return automatic
        score, most = float(decision.value), maxima(self._manifest)
        limit = self._manifest.max_score_with_bonus if item == TOTAL else most[item]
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
