"""The schema of assignment.toml."""

import graphlib
import re
import tomllib
from pathlib import Path
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NaiveDatetime,
    ValidationError,
    model_validator,
)

from marginkit.errors import UserError

Points = Annotated[float, Field(ge=0, allow_inf_nan=False, strict=True)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False, strict=True)]
PartId = Annotated[str, BeforeValidator(str)]  # so that 1 is "1"


class TomlTable(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, validate_default=True)


class Task(TomlTable):
    file: str = Field(pattern=r"^\w+\.py$")
    function: str = Field(pattern=r"^\w+$")
    points: Points
    mode: Literal["graded", "bonus", "given", "omitted"] = "graded"
    may_call: tuple[str, ...] = ()

    @property
    def module(self) -> str:
        return self.file.removesuffix(".py")


class RubricItem(TomlTable):
    id: str = Field(pattern=r"^\w+$")
    points: float = Field(allow_inf_nan=False)
    text: str


class Question(TomlTable):
    prompt: str
    points: Points
    mode: Literal["graded", "bonus", "omitted"] = "graded"
    part: PartId | None = None  # which decides the homework that asks it
    data: str | None = None
    max_words: int | None = Field(default=None, gt=0)
    number: str | None = None  # the function that computes the answer, if the program marks it
    findings: str | None = None  # the function that computes what the model answer quotes
    tolerance: Points = 0
    choices: dict[Annotated[str, Field(pattern=r"^[a-z]$")], str] = {}  # each under its letter
    correct: str | None = None  # the letter of the right choice
    rubric: tuple[RubricItem, ...] = ()

    @property
    def is_automatic(self) -> bool:
        return bool(self.number or self.correct)

    @property
    def wording(self) -> str:
        """All that students are asked: the prompt, then any choices."""
        choices = [f"- ({letter}) {text}" for letter, text in self.choices.items()]
        return "\n".join([self.prompt.strip(), *choices])


class DataSet(TomlTable):
    file: str
    test_file: str | None = None
    label: str | int | None = None
    drop: tuple[str | int, ...] = ()
    label_file: str | None = None  # where the labels are kept apart from the features
    test_label_file: str | None = None

    @property
    def files_by_key(self) -> dict[str, str]:
        keys = ("file", "test_file", "label_file", "test_label_file")
        return {key: getattr(self, key) for key in keys if getattr(self, key)}

    @property
    def files(self) -> list[str]:
        return list(self.files_by_key.values())


class CodeRules(TomlTable):
    provided: tuple[str, ...] = ()
    preload: tuple[str, ...] = ()
    warm_up: str = ""
    forbidden: tuple[str, ...] = ()
    allowed: tuple[str, ...] = ()


class Limits(TomlTable):
    call_seconds: Positive = 2
    task_seconds: Positive = 10
    submission_seconds: Positive = 150
    public_seconds: Positive | None = None  # for a run of the public checks alone
    memory_mb: int = Field(default=512, gt=0)
    disk_mb: int = Field(default=64, gt=0)

    @property
    def seconds_for_public_checks(self) -> float:
        # By default, Gradescope fits a public and a full grading into its ten minutes.
        return self.public_seconds or self.submission_seconds / 3


class EntryPoints(TomlTable):
    """The assignment's own code that the engine calls, as `module` or `module:function`."""

    report: Annotated[str, Field(pattern=r"^([\w.]+:\w+)?$")] = "reports:write_report"
    answers: Annotated[str, Field(pattern=r"^[\w.]+$")] = "reports.answers"
    findings: Annotated[str, Field(pattern=r"^[\w.]+$")] = "reports.findings"
    load_data: Annotated[str, Field(pattern=r"^[\w.]+:\w+$")] = "data:load"

    @property
    def packages(self) -> list[str]:
        names = filter(None, (self.report, self.answers, self.findings, self.load_data))
        return sorted({re.split("[.:]", name)[0] for name in names})


class HandoutFiles(TomlTable):
    """What students get beside the templates, the public checks and the data sets."""

    # Patterns. The assignment's modules that handed-out code imports come along with it.
    files: tuple[str, ...] = (
        "data/generate.py",
        "data/mixture.py",
        "reports/plots.py",
        "reports/sections/*.py",
        "reports/settings.py",
        "reports/templates/*",
    )
    staff_only: tuple[str, ...] = ("reports/conclusions.py",)  # searched for, and never handed out


class LateRule(TomlTable):
    due: NaiveDatetime
    timezone: ZoneInfo
    grace_minutes: Points = 0
    percent_per_day: Annotated[Points, Field(le=100)]
    max_days: int | None = Field(default=None, ge=0)  # work that is later still earns nothing


class Homework(TomlTable):
    """Some of the parts, set as an exercise of their own."""

    title: str
    parts: tuple[PartId, ...] = Field(min_length=1)
    late: LateRule | None = None
    data: tuple[str, ...] | None = None  # the data sets that it hands out, if not all of them
    files: tuple[str, ...] | None = None  # in place of handout.files


def part_of(task_id: str) -> str:
    return task_id.partition(".")[0]


class Manifest(TomlTable):
    format: Literal[1]
    title: str
    code: CodeRules = CodeRules()
    limits: Limits = Limits()
    entry_points: EntryPoints = EntryPoints()
    handout: HandoutFiles = HandoutFiles()
    late: LateRule | None = None
    parts: dict[str, str] = {}
    tasks: dict[str, Task]
    data: dict[str, DataSet] = {}
    questions: dict[str, Question] = {}
    report_sections: dict[str, str] = {}  # by question: the id in the report that its marker sees
    homeworks: dict[Annotated[str, Field(pattern=r"^[\w-]+$")], Homework] = {}
    homework: str | None = None  # the one that this manifest has been cut down to

    @property
    def scored_tasks(self) -> dict[str, Task]:
        return {id: task for id, task in self.tasks.items() if task.mode in ("graded", "bonus")}

    @property
    def scored_questions(self) -> dict[str, Question]:
        return {id: asked for id, asked in self.questions.items() if asked.mode != "omitted"}

    @property
    def max_score(self) -> float:
        """Full marks. Bonus points come on top."""
        items: list[Task | Question] = [*self.tasks.values(), *self.questions.values()]
        return sum(item.points for item in items if item.mode == "graded")

    @property
    def borrowed_tasks(self) -> dict[str, Task]:
        """The tasks of other homeworks that this one needs, and so hands out solved."""
        if self.homework is None:
            return {}
        parts = self.homeworks[self.homework].parts
        outside = {id: task for id, task in self.tasks.items() if part_of(id) not in parts}
        return {id: task for id, task in outside.items() if task.mode == "given"}

    @property
    def max_score_with_bonus(self) -> float:
        tasks, questions = self.scored_tasks.values(), self.scored_questions.values()
        return sum(task.points for task in tasks) + sum(question.points for question in questions)

    def helpers(self, task_id: str) -> set[str]:
        """The tasks that this one may call, directly or not."""
        direct = self.tasks[task_id].may_call
        return set(direct).union(*map(self.helpers, direct))

    @model_validator(mode="after")
    def _references_resolve(self) -> Self:
        owners: dict[str, str] = {}
        for id, task in self.tasks.items():
            if unknown := set(task.may_call) - set(self.tasks):
                raise ValueError(f'tasks."{id}".may_call: there is no task {min(unknown)}')
            if (owner := owners.setdefault(task.function, id)) != id:
                raise ValueError(f'tasks."{id}".function: task {owner} already has that function')
        calls = {id: task.may_call for id, task in self.tasks.items()}
        try:
            graphlib.TopologicalSorter(calls).prepare()
        except graphlib.CycleError as error:
            raise ValueError(f"may_call goes in a circle: {' -> '.join(error.args[1])}") from None
        for id, question in self.questions.items():
            if id in self.tasks:
                raise ValueError(f"questions.{id}: a task already has that id")
            if question.data is not None and question.data not in self.data:
                raise ValueError(f"questions.{id}.data: there is no [data.{question.data}] table")
            if question.correct is not None and question.correct not in question.choices:
                raise ValueError(f"questions.{id}.correct: it must be the letter of a choice")
            if question.number is not None and question.choices:
                raise ValueError(f"questions.{id}.choices: a question with a number has no choices")
            if len({item.id for item in question.rubric}) < len(question.rubric):
                raise ValueError(f"questions.{id}.rubric: two items have the same id")
        return self


def read_manifest(path: Path) -> Manifest:
    try:
        return Manifest.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise UserError(f"{path} is not valid TOML in UTF-8: {error}") from None
    except ValidationError as error:
        slips = []
        for slip in error.errors():
            key = ".".join(f'"{part}"' if "." in str(part) else str(part) for part in slip["loc"])
            problem = "unknown key" if slip["type"] == "extra_forbidden" else slip["msg"]
            slips.append(f"  {key}: {problem}" if key else problem.replace("Value error,", " "))
        raise UserError("\n".join([f"{path} needs correcting:", *slips])) from None
