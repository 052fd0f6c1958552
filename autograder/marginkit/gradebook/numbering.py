"""Following a question that has been renumbered. It is known by its prompt."""

from collections.abc import Mapping

from pydantic import BaseModel

from marginkit.assignment.manifest import Question


class Numbering(BaseModel):
    """How the questions' ids have changed since the class was first graded."""

    first_ids: dict[str, str] = {}  # by the present id, until staff vouch for students' headings
    displaced: list[str] = []  # the prompts of questions whose id has passed to another

    def id_now(self, id: str, prompt: str, questions: Mapping[str, Question]) -> str:
        same = [other for other, question in questions.items() if question.prompt == prompt]
        if len(same) == 1:
            return same[0]
        return f"old-{id}" if prompt in self.displaced else id

    def after_edit(self, old: Mapping[str, Question], new: Mapping[str, Question]) -> "Numbering":
        moves = {id: self.id_now(id, question.prompt, new) for id, question in old.items()}
        arrivals = {now for id, now in moves.items() if now != id}
        displaced = [id for id, now in moves.items() if now == id and id in arrivals]
        first_ids = {
            now: self.first_ids.get(id, id) for id, now in moves.items() if id not in displaced
        }
        return Numbering(
            first_ids={
                now: first for now, first in first_ids.items() if now != first and now in new
            },
            displaced=[*self.displaced, *(old[id].prompt for id in displaced)],
        )
