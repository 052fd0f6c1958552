"""The accepted values of the numeric questions.

The assignment's answer functions compute them, which takes seconds. So `marginkit build` keeps
them in solutions/, beside a stamp of every file that went into them. A stale key is never used.
"""

import functools
from pathlib import Path

from pydantic import BaseModel, ValidationError

from marginkit.assignment import computing
from marginkit.assignment.layout import Assignment
from marginkit.assignment.manifest import Manifest
from marginkit.errors import UserError
from marginkit.stamps import stamp_of_data

KEY_FILE = "answer_key.json"


class AnswerKey(BaseModel):
    accepted: dict[str, list[float]]  # by question; more than one where ties allow it
    asked: dict[str, str]  # a stamp of each question and data set; a homework has some of them
    sources: dict[str, str]  # the stamp of each file that was read


def answer_key(assignment: Assignment) -> AnswerKey:
    """The stored key if it is up to date, else one that is computed once for this run."""
    if key := stored_key(assignment):
        return key
    manifest = assignment.manifest.model_dump_json()
    key = _computed_key(assignment.root, manifest)
    if not _is_current(key, assignment):  # a file has changed while this process ran
        _computed_key.cache_clear()
        key = _computed_key(assignment.root, manifest)
    return key


def stored_key(assignment: Assignment) -> AnswerKey | None:
    if not _numeric_questions(assignment.manifest):
        return AnswerKey(accepted={}, asked={}, sources={})
    try:
        key = AnswerKey.model_validate_json((assignment.solutions / KEY_FILE).read_bytes())
    except (OSError, ValidationError):
        return None
    if not _is_current(key, assignment):
        return None
    key.accepted = {id: key.accepted[id] for id in _numeric_questions(assignment.manifest)}
    return key


def _is_current(key: AnswerKey, assignment: Assignment) -> bool:
    manifest = assignment.manifest
    is_unchanged = computing.are_current(key.sources, manifest.entry_points.answers, assignment)
    return is_unchanged and key.asked.items() >= _asked(manifest).items()


def _numeric_questions(manifest: Manifest) -> dict[str, tuple[str, str | None]]:
    return {id: (q.number, q.data) for id, q in manifest.scored_questions.items() if q.number}


def _asked(manifest: Manifest) -> dict[str, str]:
    asked = {id: stamp_of_data(terms) for id, terms in _numeric_questions(manifest).items()}
    for name, spec in manifest.data.items():
        asked[f"data.{name}"] = stamp_of_data(spec.model_dump(exclude_defaults=True))
    return asked


@functools.cache
def _computed_key(root: Path, manifest: str) -> AnswerKey:
    text = computing.compute_apart(_compute, root, manifest, "The numeric answers")
    return AnswerKey.model_validate_json(text)


def _compute(assignment: Assignment) -> AnswerKey:
    manifest, accepted, data_sets = assignment.manifest, {}, {}
    for name, spec in manifest.data.items():  # all of them, so that no student finds a slip first
        try:
            data_sets[name] = assignment.entry_point("load_data")(assignment.root, spec)
        except (UserError, OSError) as error:
            raise UserError(f"data.{name}: {error}") from None
    answers = manifest.entry_points.answers
    if not assignment.has_module(answers):
        raise UserError(f"entry_points.answers: the assignment has no module {answers}")
    module = assignment.import_module(answers)
    for id, (function, data) in _numeric_questions(manifest).items():
        if not callable(getattr(module, function, None)):
            raise UserError(f"questions.{id}.number: {answers} defines no {function}")
        if data is None:
            raise UserError(f"questions.{id}.data: name the data set that {function} is to receive")
        values = getattr(module, function)(data_sets[data])
        accepted[id] = sorted(set(map(float, values if hasattr(values, "__iter__") else [values])))

    sources = computing.stamps_of_sources(assignment)
    return AnswerKey(accepted=accepted, asked=_asked(manifest), sources=sources)
