"""Everything in student/, built from solutions/ and the manifest."""

import importlib.util
import pkgutil
from types import ModuleType

from marginkit.assignment.inputs import read_data_sets
from marginkit.assignment.layout import Assignment
from marginkit.assignment.manifest import Manifest
from marginkit.authoring.html_page import render_page
from marginkit.authoring.notebook import to_notebook
from marginkit.authoring.prose import SOURCE_FOLDER, answer_slot, render
from marginkit.authoring.templates import template_files
from marginkit.errors import UserError
from marginkit.intake.files import SubmissionFiles
from marginkit.written.finding import find_answers
from marginkit.written.handed_out import HandedOut

HANDOUT_SOURCE = "handout.md.jinja"
NOTEBOOK_SOURCE = "experiments.md.jinja"


def student_files(assignment: Assignment) -> dict[str, bytes]:
    """The content of each file in student/, by its relative POSIX path."""
    manifest, sources = assignment.manifest, assignment.solutions / SOURCE_FOLDER
    _check_manifest(assignment)
    texts = template_files(assignment)
    notebook = ""
    if (sources / NOTEBOOK_SOURCE).is_file():
        notebook = render(assignment, NOTEBOOK_SOURCE)[0].strip()
    if notebook:
        texts["experiments.ipynb"] = to_notebook(notebook + "\n")
    handout, pictures = render(assignment, HANDOUT_SOURCE, has_notebook=bool(notebook))
    texts["README.md"] = handout
    texts["handout.html"] = render_page(manifest.title, handout, pictures)
    if manifest.scored_questions:
        texts["answers.md"] = _answers_template(manifest)
    files = {name: text.encode() for name, text in texts.items()} | pictures
    found = find_answers(SubmissionFiles(files), manifest.questions, HandedOut())
    for id, answers in found.answers.items():
        raise UserError(
            f"A heading in {answers[0].file} starts with {id}, so the text under it would be taken "
            f"for every student's answer. Reword that heading in {sources}."
        )
    return files


def _answers_template(manifest: Manifest) -> str:
    opening = (
        f"# {manifest.title}: written answers\n\n"
        "Keep the headings, and write under each one. "
        "`python -m marginkit check answers` shows how each answer will be read."
    )
    slots = [answer_slot(id, question, "##") for id, question in manifest.scored_questions.items()]
    return "\n\n".join([opening, *slots]) + "\n"


def _check_manifest(assignment: Assignment) -> None:
    """Slips that only the staff's copy can show: the handout's has no rubrics to add up."""
    read_data_sets(assignment)
    _check_forbidden_names(assignment.manifest)
    for id, question in assignment.manifest.scored_questions.items():
        offered = sum(item.points for item in question.rubric if item.points > 0)
        if offered and offered < question.points - 1e-9:
            raise UserError(
                f"questions.{id}.rubric: its items add up to {offered:g}, so nobody could earn "
                f"the question's {question.points:g} points."
            )


def _check_forbidden_names(manifest: Manifest) -> None:
    """A misspelt name would be printed in the handout, and forbid nothing."""
    for name in manifest.code.forbidden:
        library, dot, _ = name.partition(".")
        if dot and importlib.util.find_spec(library):
            try:
                item = pkgutil.resolve_name(name)
            except (ImportError, AttributeError, ValueError):
                raise UserError(f"code.forbidden: {library} has nothing called {name}") from None
            if not (callable(item) or isinstance(item, ModuleType)):
                raise UserError(f"code.forbidden: {name} is not a module, a class or a function")
