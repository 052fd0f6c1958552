"""Cutting the assignment down to one of its homeworks."""

from marginkit.assignment.manifest import Homework, Manifest, part_of
from marginkit.errors import UserError


def cut(manifest: Manifest, name: str) -> Manifest:
    """The manifest of one homework. Cutting it again changes nothing.

    Tasks of other parts become "given" if the homework's own may call them, and else "omitted".
    """
    homework = _checked(manifest, name)
    own = {id for id in manifest.tasks if part_of(id) in homework.parts}
    needed: set[str] = set()
    for id in own:
        if manifest.tasks[id].mode != "omitted":
            needed |= manifest.helpers(id)
    tasks = dict(manifest.tasks)
    for id in tasks.keys() - own:
        is_given = id in needed and tasks[id].mode != "omitted"
        tasks[id] = tasks[id].model_copy(update={"mode": "given" if is_given else "omitted"})

    questions = {id: q for id, q in manifest.questions.items() if q.part in homework.parts}
    sections = {id: section for id, section in manifest.report_sections.items() if id in questions}
    data, handout = manifest.data, manifest.handout
    if homework.data is not None:
        names = {*homework.data, *(question.data for question in questions.values())}
        data = {name: spec for name, spec in data.items() if name in names}
    if homework.files is not None:
        handout = handout.model_copy(update={"files": homework.files})
    return manifest.model_copy(
        update={
            "title": homework.title,
            "late": homework.late,
            "handout": handout,
            "parts": {id: title for id, title in manifest.parts.items() if id in homework.parts},
            "tasks": tasks,
            "data": data,
            "questions": questions,
            "report_sections": sections,
            "homeworks": {name: homework},
            "homework": name,
        }
    )


def _checked(manifest: Manifest, name: str) -> Homework:
    """Checked only when it is chosen, so that a course can ignore the homeworks."""
    if name not in manifest.homeworks:
        choices = ", ".join(manifest.homeworks)
        advice = f"Choose from {choices}." if choices else "The manifest has no [homeworks] table."
        raise UserError(f"There is no homework called {name}. {advice}")
    homework = manifest.homeworks[name]
    parts = {*manifest.parts, *map(part_of, manifest.tasks)}
    if unknown := set(homework.parts) - parts:
        raise UserError(f"homeworks.{name}.parts: there is no part {min(unknown)}.")
    if unknown := set(homework.data or ()) - set(manifest.data):
        raise UserError(f"homeworks.{name}.data: there is no [data.{min(unknown)}] table.")
    for id, question in manifest.scored_questions.items():
        if question.part not in parts:
            raise UserError(
                f"questions.{id}.part: name one of the parts ({', '.join(sorted(parts))}), so that "
                "the right homework asks this question."
            )
    return homework
