"""What grading finds. The terminal, the pages, the JSON and Gradescope all render these."""

from typing import Literal

from pydantic import BaseModel

Status = Literal["passed", "failed", "missing", "timeout", "crashed"]
CodeStatus = Literal["graded", "unreadable", "grader_error"]


class Plot(BaseModel):
    """A failing input as labelled points, for the feedback page to draw."""

    caption: str
    x_label: str
    y_label: str
    points: list[tuple[float, float, str]]  # x, y and the name of the point's series
    vertical_lines: list[tuple[float, str]] = []  # x and a label


class Failure(BaseModel):
    status: Status = "failed"
    message: str
    inputs: dict[str, str] = {}  # each argument of the failing call, as Python source
    expected: str | None = None
    actual: str | None = None
    reproduce: str | None = None  # a line to paste into Python
    prints: str = ""
    traceback: str = ""  # the student's own lines only
    plot: Plot | None = None


class CheckResult(BaseModel):
    name: str
    title: str
    public: bool
    required: bool = False
    weight: float = 1
    points: float = 0  # its share of the task
    earned: bool = False
    failure: Failure | None = None  # None if it passed


class TaskResult(BaseModel):
    id: str
    function: str
    score: float = 0
    max_score: float = 0
    bonus: bool = False
    status: Status
    diagnosis: str | None = None  # the id of a known mistake
    hint: str | None = None
    message: str = ""
    failure: Failure | None = None  # the one to show: the smallest failing input that was found
    stood_in: list[str] = []  # tasks whose reference solution replaced the student's own
    held_up_by: list[str] = []  # broken helpers, where there is no reference to replace them
    checks: list[CheckResult] = []


class CodeResult(BaseModel):
    status: CodeStatus
    message: str = ""  # why it was not graded
    tasks: list[TaskResult] = []  # in the manifest's order; empty unless graded
    notes: list[str] = []  # what was skipped or repaired, in words for the student
    protections: list[str] = []
