"""Arguments that a call uses up. The callee gets a copy, whose state is then brought back."""

import copy
import inspect
import operator
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any, Self, TypeGuard

import numpy as np


class Scripted:
    """A function that returns set values in turn, and then the last one again.

    `calls` holds the arguments of each call. It travels as data, so calling it costs no trip.
    """

    def __init__(self, parameters: Sequence[str], values: Sequence[Any]) -> None:
        self.parameters, self.values = tuple(parameters), list(values)
        self.calls: list[list[Any]] = []

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        try:
            given = _signature(self.parameters).bind(*args, **kwargs).args
        except TypeError as error:
            takes = ", ".join(self.parameters)
            raise TypeError(f"the function that was passed in takes ({takes}): {error}") from None
        self.calls.append([list(x) if isinstance(x, Iterator) else copy.deepcopy(x) for x in given])
        return copy.deepcopy(self.values[min(len(self.calls), len(self.values)) - 1])

    def __deepcopy__(self, memo: object) -> Self:
        """As for any function, so that calls of the copy count."""
        return self


@cache
def _signature(names: tuple[str, ...]) -> inspect.Signature:
    kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
    return inspect.Signature([inspect.Parameter(name, kind) for name in names])


def states(arguments: Iterable[object]) -> list[Any]:
    return [
        lent.calls if isinstance(lent, Scripted) else rng_state(lent)
        for lent in filter(_is_lent, arguments)
    ]


def advance(arguments: Iterable[object], new_states: Iterable[Any]) -> None:
    """Raises ValueError, TypeError or ArithmeticError for a state that is none."""
    for lent, state in zip(filter(_is_lent, arguments), new_states, strict=False):
        if isinstance(lent, Scripted):
            lent.calls = [list(call) for call in state]
        else:
            _restore(lent, state)


def _is_lent(value: object) -> TypeGuard[Scripted | np.random.Generator]:
    return isinstance(value, Scripted) or is_rng(value)


def is_rng(value: object) -> TypeGuard[np.random.Generator]:
    """NumPy's default kind. Some others would accept a state that is unsafe to use."""
    return isinstance(value, np.random.Generator) and type(value.bit_generator) is np.random.PCG64


def rng_state(rng: np.random.Generator) -> list[int]:
    state = rng.bit_generator.state
    return [state["state"]["state"], state["state"]["inc"], state["has_uint32"], state["uinteger"]]


def rng_from(state: Any) -> np.random.Generator:
    # Seeding from the state makes rng.spawn() repeatable too.
    rng = np.random.Generator(np.random.PCG64(int(state[0]) % 2**128))
    _restore(rng, state)
    return rng


def _restore(rng: np.random.Generator, numbers: Any) -> None:
    state, increment, has_spare, spare = map(operator.index, numbers)
    rng.bit_generator.state = {
        "bit_generator": "PCG64",
        "state": {"state": state, "inc": increment | 1},  # an even one could repeat for ever
        "has_uint32": has_spare,
        "uinteger": spare,
    }
