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


class Place(BaseModel):
    """A line of the student's code. In a notebook, lines count from the top of their cell."""

    file: str
    cell: int | None = None
    line: int
    text: str

    def __str__(self) -> str:
        cell = "" if self.cell is None else f"cell {self.cell}, "
        return f"{self.file}, {cell}line {self.line}"


class TracedLine(BaseModel):
    line: int
    text: str
    value: str = ""  # what it produced on the failing input, the last time that it ran
    shape: str = ""  # of that value, if it is an array
    runs: int | None = None  # how often it ran; None unless a traced statement starts here
    is_marked: bool = False  # it is the failure's place


class Listing(BaseModel):
    """One of the student's functions."""

    function: str
    file: str
    cell: int | None = None
    lines: list[TracedLine]


class Steps(BaseModel):
    """A small table of folds, rounds or steps."""

    columns: list[str]
    rows: list[list[str]]
    first_wrong: int | None = None  # the index of the first row that goes wrong, if that is known


class Change(BaseModel):
    place: Place
    before: str  # the whole of what is replaced, which may be several lines
    after: str


class Edit(BaseModel):
    """A small edit to the student's code. It gives the answer away, so it is for staff only."""

    changes: list[Change]
    passes: bool  # every check passes with it; otherwise it only brings the results nearer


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
    steps: Steps | None = None
    difference: str | None = None  # how the result differs from the right one, where that is plain
    place: Place | None = None  # the line that is wrong, or at which it crashed
    evidence: str | None = None  # why that line is marked, in words for the student
    code: list[Listing] = []  # the task's function, and then the student's helpers that it ran


class CheckResult(BaseModel):
    name: str
    title: str
    public: bool
    required: bool = False
    special: bool = False
    weight: float = 1
    points: float = 0  # its share of the task; for a special check that failed, what that cost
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
    edit: Edit | None = None  # never to be shown to a student
    signature: str | None = None  # equal for submissions that fail this task in the same way
    awaits_feedback: bool = False  # its score is final, but its hint and line are still to be found
    stood_in: list[str] = []  # tasks whose reference solution replaced the student's own
    held_up_by: list[str] = []  # broken helpers, where there is no reference to replace them
    tripped_by: dict[str, str] = {}  # right helpers whose lists or tuples trip it, and how
    checks: list[CheckResult] = []


class Basis(BaseModel):
    """What tells, after an edit to the checks, which tasks need not be run again."""

    digests: dict[str, str]  # by task: those of its checks, with spaces between
    seconds: int  # that the tasks took in all, at most


class CodeResult(BaseModel):
    status: CodeStatus
    message: str = ""  # why it was not graded
    tasks: list[TaskResult] = []  # in the manifest's order; empty unless graded
    notes: list[str] = []  # what was skipped or repaired, in words for the student
    warnings: list[str] = []  # for staff, such as which of two copies was graded
    doubts: list[str] = []  # for staff to settle before the grade is exported
    protections: list[str] = []
    basis: Basis | None = None
