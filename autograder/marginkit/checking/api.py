"""All that the author of a check, a mistake or an alternative imports. See docs/authoring.md."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

import pytest

from marginkit.checking.results import Plot
from marginkit.sandbox.host.faults import CallFailed

__all__ = [
    "CallFailed", "Case", "Families", "Functions", "Plot", "Wrong",
    "alternative", "assume", "cases", "mistake", "task",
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

    A task's points are shared by weight. Each family of `cases` is a check, and has this weight.
    """
    if not 0 <= weight < math.inf:
        raise ValueError(f"the weight of a check of task {id} must be a number, 0 or more")
    return pytest.mark.task(id, required=required, weight=weight)


def cases(families: Families, simpler: Simpler | None = None) -> pytest.MarkDecorator:
    """Makes one check of each titled family. The function runs on each `case` in it, in turn.

    `simpler(case)` offers smaller cases that are still within the contract, to shrink a failure.
    """
    made = [Family(title, inputs, simpler) for title, inputs in families.items()]
    return pytest.mark.parametrize("case", made, ids=list(families))


def assume(condition: object) -> None:
    """Pass over a case that is outside the contract."""
    if not condition:
        raise OutOfContract


def mistake(*tasks: str, id: str | None = None) -> Callable[[F], F]:
    """Labels a wrong function. Its name is its id, unless given, and its docstring is the hint."""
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
    symptom: object = None
    # A required check is not run again for diagnosis, so it names its mistake's id itself.
    mistake: str | None = None


class OutOfContract(Exception):
    pass


@dataclass(frozen=True)
class Family:
    title: str
    inputs: Sequence[Case]
    simpler: Simpler | None = None
