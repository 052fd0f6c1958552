"""All that the author of a check, a mistake or an alternative imports. See docs/authoring.md."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol, TypeVar

import pytest

from marginkit.checking import slips
from marginkit.checking.results import Plot, Steps
from marginkit.checking.slips import CHANGED_ARGUMENT
from marginkit.sandbox.host.faults import CallFailed
from marginkit.sandbox.lent import Scripted

__all__ = [
    "CHANGED_ARGUMENT", "CallFailed", "Case", "Families", "Functions", "Plot", "Scripted", "Steps",
    "Wrong", "alternative", "assume", "cases", "mistake", "nonsense", "slip", "slip_check", "task",
]  # fmt: skip

Case = tuple[Any, ...]
Families = Mapping[str, Sequence[Case]]  # by title
Simpler = Callable[[Case], Iterable[Case]]
F = TypeVar("F", bound=Callable[..., Any])


class Functions(Protocol):
    """The `submission` and `reference` fixtures. Each task's function is an attribute."""

    def __getattr__(self, function: str) -> Callable[..., Any]: ...

    def timed(self, function: str, *args: Any, limit: float) -> tuple[Any, float]:
        """Call a function under its own CPU limit. Returns its result and its CPU seconds."""


def task(id: str, *, required: bool = False, weight: float = 1) -> pytest.MarkDecorator:
    """Marks a check. If a required check fails, the task earns nothing.

    Ordinary checks share a task's points by weight. Each ordinary family of `cases` has this one.
    """
    if not 0 <= weight < math.inf:
        raise ValueError(f"the weight of a check of task {id} must be a number, 0 or more")
    return pytest.mark.task(id, required=required, weight=weight)


def cases(
    families: Families,
    simpler: Simpler | None = None,
    *,
    special: Families | None = None,
    probes: Sequence[Case] = (),
) -> pytest.MarkDecorator:
    """Makes one check of each titled family. The function runs on each `case` in it, in turn.

    `simpler(case)` offers smaller cases that are still within the contract, to shrink a failure.
    Each family in `special` is a special case. Missing one costs a small, fixed share of the task.
    `probes` earn nothing. They run only after a failure, to tell known mistakes apart.
    """
    made = [Family(title, inputs, simpler) for title, inputs in families.items()]
    made[:1] = [replace(family, probes=probes) for family in made[:1]]
    made += [Family(title, inputs, simpler, True) for title, inputs in (special or {}).items()]
    if empty := [family.title for family in made if family.special and not family.inputs]:
        raise ValueError(f'the family "{empty[0]}" has no case')
    return pytest.mark.parametrize("case", made, ids=[family.title for family in made])


def slip_check(title: str, tasks: Sequence[str]) -> Callable[..., None]:
    """A special check for each task, which fails if any other check meets a slip of this title.

    Assign it to a name that starts with test_.
    """
    family = Family(title, [], special=True)

    @pytest.mark.parametrize("case", [pytest.param(family, marks=task(id), id=id) for id in tasks])
    def check(case: Case) -> None:
        """It makes no call of its own."""

    return check


def slip(title: str, wrong: "Wrong") -> None:
    """Charge a small fault to the task's `slip_check` of this title, and carry on.

    If the task has no such check, the one that is running fails. Outside a check it does nothing.
    """
    if listener := slips.listener.get():
        listener(title, wrong)


def assume(condition: object) -> None:
    """Pass over a case that is outside the contract."""
    if not condition:
        raise OutOfContract


def mistake(*tasks: str, id: str | None = None, slip: bool = False) -> Callable[[F], F]:
    """Labels a wrong function. Its name is its id, unless given, and its docstring is the hint.

    With `slip`, it is wrong only in a special case, and must keep most of the task's points.
    """
    return lambda function: function


def nonsense(*tasks: str) -> Callable[[F], F]:
    """Labels a function that does none of the work, such as a constant. It must earn nothing."""
    return lambda function: function


def alternative(*tasks: str) -> Callable[[F], F]:
    """Labels a right function that is written in another way."""
    return lambda function: function


@dataclass
class Wrong(AssertionError):
    """Raise this for a failure with more to show than `assert condition, message` can."""

    message: str
    expected: object = None
    actual: object = None
    plot: Plot | None = None
    # What diagnosis compares in place of the result, where that depends on ties or on chance.
    # A string is a finding that settles the diagnosis. Anything else is weighed with other checks.
    symptom: object = None
    # A required check is not run again for diagnosis, so it names its mistake's id itself.
    mistake: str | None = None
    steps: Steps | None = None
    # Where the result hides the steps: each right way to give every row of `steps` one number.
    # What the student's loop collects is then set beside the rows, and compared with these.
    per_row: Sequence[Sequence[float]] = ()


class OutOfContract(Exception):
    pass


@dataclass(frozen=True)
class Family:
    title: str
    inputs: Sequence[Case]
    simpler: Simpler | None = None
    special: bool = False
    probes: Sequence[Case] = ()
