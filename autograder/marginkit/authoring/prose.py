"""Filling in the Markdown sources in solutions/handout/ from the manifest.

The public methods and attributes of `Handout` are what a source can use, as `handout.NAME`.
"""

import ast
import re
import runpy
import traceback
from collections.abc import Callable
from typing import Any

import jinja2
from mdit_py_plugins.anchors.index import slugify

from marginkit.assignment.layout import Assignment
from marginkit.assignment.manifest import Question, Task, part_of
from marginkit.authoring.solution_files import SolutionFile
from marginkit.authoring.templates import callable_helpers, worth
from marginkit.errors import UserError
from marginkit.written.sections import LETTER_LABEL, NUMBER_LABEL, PLACEHOLDER, QUESTION_LABEL

SOURCE_FOLDER = "handout"


def render(
    assignment: Assignment, name: str, has_notebook: bool = False
) -> tuple[str, dict[str, bytes]]:
    """One source's Markdown, and the pictures that it shows."""
    handout = Handout(assignment, has_notebook)
    folder = assignment.solutions / SOURCE_FOLDER
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(folder, encoding="utf-8-sig"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["number"] = _number
    environment.filters["part"] = part_of
    environment.globals |= {"handout": handout, "manifest": assignment.manifest}
    try:
        text = environment.get_template(name).render()
    except jinja2.TemplateNotFound as error:
        raise UserError(f"{folder} has no {error.name}.") from None
    except (jinja2.TemplateError, UnicodeDecodeError, TypeError) as error:
        frames = traceback.extract_tb(error.__traceback__)
        places = [f"{f.filename}, line {f.lineno}" for f in frames if f.filename.endswith(".jinja")]
        raise UserError(f"{places[-1] if places else folder / name}: {error}") from None
    # Blocks that come to nothing leave blank lines behind. Those in code are the author's own.
    text = re.sub(r"(?ms)(^```.*?^```$)|\n{3,}", lambda match: match[1] or "\n\n", text)
    return text.strip() + "\n", handout.pictures


def answer_slot(id: str, question: Question, hashes: str) -> str:
    """A question with room for its answer, in the form that written.sections reads back."""
    asked = _quoted(f"**{QUESTION_LABEL}** {_as_text(question.wording)}")
    room = f"*{PLACEHOLDER}*"
    if question.number or question.choices:
        room = f"**{NUMBER_LABEL if question.number else LETTER_LABEL}** {room}"
    return f"{hashes} {id} ({_terms(question)})\n\n{asked}\n\n{room}"


class Handout:
    def __init__(self, assignment: Assignment, has_notebook: bool) -> None:
        self.has_notebook, self.has_report = has_notebook, assignment.has_report
        self._assignment = assignment
        self._manifest = assignment.manifest
        self._shown: set[str] = set()
        self.pictures: dict[str, bytes] = {}
        self.parts: dict[str, dict[str, Task]] = {}  # the tasks that are set, by part
        for id, task in self._manifest.tasks.items():
            if task.mode != "omitted" and id not in self._manifest.borrowed_tasks:
                self.parts.setdefault(part_of(id), {})[id] = task
        order = [*self._manifest.parts, *self.parts]
        self.parts = {part: self.parts[part] for part in order if part in self.parts}

    def has(self, *ids: str) -> bool:
        """Whether every one of these tasks and questions is set, or provided."""
        tasks = {id for id, task in self._manifest.tasks.items() if task.mode != "omitted"}
        return set(ids) <= tasks | set(self._manifest.scored_questions)

    def has_module(self, name: str) -> bool:
        return self._assignment.has_module(name)

    def anchor(self, heading: str) -> str:
        """The address of a heading, in the page and in the README alike."""
        return f"#{slugify(heading)}"

    def link(self, id: str) -> str:
        """The address of a task or a question."""
        return self.anchor(self._heading(id))

    def constants(self, path: str) -> dict[str, Any]:
        """The values in one of the assignment's small Python files, such as its tolerances."""
        return runpy.run_path(str(self._assignment.root / path))

    def points(self, items: dict[str, Task] | dict[str, Question], mode: str) -> float:
        return sum(item.points for item in items.values() if item.mode == mode)

    def picture(self, name: str, description: str) -> str:
        path = self._assignment.solutions / SOURCE_FOLDER / "pictures" / name
        if not path.is_file():
            raise UserError(f"The handout shows a picture that is not there: {path}")
        self.pictures[f"pictures/{name}"] = path.read_bytes()
        return f"![{description}](pictures/{name})"

    def task(self, id: str, caller: Callable[[], str] = str) -> str:
        """A task's terms and contract, then the body of the `call` block if it is to be written."""
        if not self.has(id):
            return ""
        self._shown.add(id)
        task = self._manifest.tasks[id]
        terms, contract = self._contract(task)
        notes = "This one is written for you: read it, and use it."
        if task.mode != "given":
            notes = caller()
            if helpers := callable_helpers(self._manifest, task):
                terms += f" May call {', '.join(f'`{h.function}`' for h in helpers)}."
        return "\n" + "\n\n".join([f"### {self._heading(id)}", terms, contract, notes]) + "\n\n"

    def provided(self, id: str) -> str:
        """A function of another homework, which this one hands out solved."""
        task = self._manifest.tasks[id]
        return "\n" + "\n\n".join([f"### {task.function}", *self._contract(task)]) + "\n\n"

    def other_tasks(self, part: str) -> str:
        """The tasks of a part that the text has not placed, as their docstrings describe them."""
        return "".join(self.task(id) for id in self.parts[part] if id not in self._shown)

    def question(self, id: str, slot: bool = False) -> str:
        """A question to read, or with `slot` one to answer on the spot."""
        if not self.has(id):
            return ""
        self._shown.add(id)
        question = self._manifest.questions[id]
        if slot:
            return f"\n{answer_slot(id, question, '###')}\n\n"
        return f"\n### {self._heading(id)}\n\n{_as_text(question.wording)}\n\n"

    def other_questions(self) -> list[str]:
        return [id for id in self._manifest.scored_questions if id not in self._shown]

    def _heading(self, id: str) -> str:
        if task := self._manifest.tasks.get(id):
            return f"Task {id}: {task.function} ({worth(task.points, task.mode)})"
        return f"Written answer {id} ({_terms(self._manifest.questions[id])})"

    def _contract(self, task: Task) -> tuple[str, str]:
        """How the function is called, and its docstring."""
        function = SolutionFile(self._assignment.solutions / task.file).functions[task.function]
        for argument in ast.walk(function.args):
            if isinstance(argument, ast.arg):
                argument.annotation = None
        call = f"`{task.function}({ast.unparse(function.args)})` in `{task.file}`."
        return call, _quoted(_as_text(ast.get_docstring(function) or ""))


def _terms(question: Question) -> str:
    terms = [
        worth(question.points, question.mode),
        question.data and f"data: {question.data}",
        question.number and "one number",
        question.choices and "one letter",
        question.max_words and f"at most {question.max_words} words",
    ]
    return "; ".join(term for term in terms if isinstance(term, str))


def _quoted(text: str) -> str:
    return "\n".join(f"> {line}".rstrip() for line in text.splitlines())


def _as_text(text: str) -> str:
    """Escape what Markdown would take for emphasis, a formula or a tag, outside `code`."""
    special = r"(`[^`]*`)|((?<=\S)\*|\*(?=\S)|\$|<(?=\w)|(?<!\w)_)"
    return re.sub(special, lambda match: match[1] or f"\\{match[2]}", text)


def _number(value: float) -> str:
    """2, 0.05, 1e-4 or 160,000."""
    return re.sub(r"^0\.000(\d)$", r"\1e-4", f"{value:,g}").replace("e-0", "e-")
