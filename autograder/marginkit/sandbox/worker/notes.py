"""What each expression of a traced function produced. The grader adds the calls to `take`."""

from contextlib import suppress
from itertools import islice
from types import ModuleType
from typing import Any

import numpy as np

from marginkit.sandbox import protocol, wire
from marginkit.sandbox.protocol import MORE, Note

MAX_ITEMS = 16  # along each side of a value that is kept
MAX_WATCHED_BYTES = 20_000
MAX_NAMES = 30


class Notes:
    def __init__(self, arguments: list[Any]) -> None:
        self._first: dict[int, tuple[str, str, list[int], list[str]]] = {}
        self._last: dict[int, tuple[Any, list[int]]] = {}
        self._runs: dict[int, int] = {}
        self._changed_at: int | None = None
        self._nan_at: int | None = None
        arrays = [item for item in arguments if isinstance(item, np.ndarray)]
        self._watched = [(a, a.tobytes()) for a in arrays if a.nbytes <= MAX_WATCHED_BYTES]

    def take(self, number: int, value: Any, is_shown: bool = False) -> Any:
        """Keeps a statement's last value, and an expression's first few if they are numbers."""
        if number not in self._first:
            self._first[number] = _describe(value)
        if not is_shown and isinstance(value, int | float | np.integer | np.floating):
            history = self._last.setdefault(number, ([], []))[0]
            if len(history) <= MAX_ITEMS:
                with suppress(OverflowError):
                    history.append(float(value))
        if is_shown:
            self._runs[number] = self._runs.get(number, 0) + 1
            self._last[number] = _start_of(value), _shape(value)
            if any(array.tobytes() != content for array, content in self._watched):
                self._changed_at, self._watched = number, []
            if self._nan_at is None and _has_nan(value):
                self._nan_at = number
        return value

    def as_data(self) -> list[Any]:
        notes = []
        for number, (kind, dtype, shape, attributes) in self._first.items():
            value, shape = self._last.get(number, (None, shape))
            firsts = number == self._changed_at, number == self._nan_at
            runs = self._runs.get(number, 0)
            notes.append(Note(number, kind, dtype, shape, attributes, runs, value, *firsts))
        return [protocol.to_data(note) for note in notes]


def _has_nan(value: Any) -> bool:
    is_floats = isinstance(value, np.ndarray) and value.dtype.kind == "f"
    return (is_floats or isinstance(value, float)) and bool(np.isnan(value).any())


def _describe(value: Any) -> tuple[str, str, list[int], list[str]]:
    if isinstance(value, np.ndarray) and value.ndim:
        return "array", value.dtype.kind, _shape(value), []
    if isinstance(value, bool | int | float | np.generic | np.ndarray):
        return "number", np.asarray(value).dtype.kind, [], []
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return type(value).__name__, "", [], list(value._fields)
    if isinstance(value, list | tuple | range):
        return "list", "", [len(value[: 2**30])], []
    if isinstance(value, np.random.Generator):
        return "rng", "", [], []
    if callable(value) or isinstance(value, ModuleType):
        return "function", "", [], []
    fields = getattr(value, "__dict__", {}).items()
    arrays = [name for name, item in fields if isinstance(item, np.ndarray) and name[:1] != "_"]
    return type(value).__name__, "", [], arrays[:MAX_NAMES]


def _shape(value: Any) -> list[int]:
    return list(value.shape) if isinstance(value, np.ndarray) else []


def _start_of(value: Any, depth: int = 0) -> Any:
    """A small copy. It runs none of the student's code, and uses up no iterator."""
    if value is None or isinstance(value, bool | float | np.number | np.bool_):
        return value
    if isinstance(value, int) and value.bit_length() < 256:
        return value
    if isinstance(value, str):
        return value[:100]
    if isinstance(value, np.ndarray) and value.dtype.kind in "biuf" and value.ndim < 5:
        sides = (slice(MAX_ITEMS if value.ndim < 3 else 4),) * value.ndim
        return np.array(value[sides])
    if type(value) is dict and depth < 2:
        return {
            key: _start_of(item, depth + 1)
            for key, item in islice(value.items(), MAX_ITEMS)
            if isinstance(key, str | int | float)
        }
    if isinstance(value, range):
        value = list(value[: MAX_ITEMS + 1])
    if isinstance(value, list | tuple | set) and depth < 3:
        items = [_start_of(item, depth + 1) for item in islice(value, MAX_ITEMS >> depth)]
        if hasattr(value, "_make") and len(items) == len(value):
            return value._make(items)
        if len(items) < len(value):
            items.append(MORE)
        return tuple(items) if isinstance(value, tuple) else items
    return wire.Opaque(type(value).__name__)
