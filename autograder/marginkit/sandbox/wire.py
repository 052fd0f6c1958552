"""Values as bytes: tagged JSON, followed by the arrays' raw contents.

Decoding builds only numbers, strings, arrays, containers, records and generator states, so bytes
from a student's process can never run code in the grader.
"""

import dataclasses
import json
import math
import struct
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, SupportsFloat

import numpy as np

_HEADER = struct.Struct("<I")
_PLAIN = frozenset({bool, int, float, str, type(None)})
_DTYPES = {np.dtype(code).str: np.dtype(code) for code in "?bhilqBHILQefd"}
MAX_DEPTH = 40


class Malformed(Exception):
    """The bytes are not a message."""


@dataclasses.dataclass(frozen=True, eq=False)
class Opaque:
    """Takes the place of an object that is not data. It equals nothing."""

    kind: str

    def __repr__(self) -> str:
        return f"<a {self.kind} object>"


class Handle(NamedTuple):
    """A function that stays in the sender's process."""

    number: int


def encode(value: object, functions: list[Callable[..., Any]] | None = None) -> bytes:
    """Functions are added to `functions`, if given, and travel as their index in it."""
    buffers: list[bytes] = []

    def tag(item: Any, depth: int) -> Any:
        if type(item) in _PLAIN:
            return item
        if depth > MAX_DEPTH:
            return ["opaque", "deeply nested"]
        if isinstance(item, np.ndarray) and item.dtype.str in _DTYPES:
            buffers.append(np.asarray(item).tobytes())
            return ["array", item.dtype.str, item.shape]
        if isinstance(item, list | tuple):
            kind = "list" if isinstance(item, list) else "tuple"
            name = type(item).__name__
            return [kind, name, [x if type(x) in _PLAIN else tag(x, depth + 1) for x in item]]
        if isinstance(item, dict):
            return ["dict", [[tag(k, depth + 1), tag(v, depth + 1)] for k, v in item.items()]]
        if isinstance(item, bytes):
            buffers.append(item)
            return ["bytes", len(item)]
        if isinstance(item, np.random.Generator) and type(item.bit_generator) is np.random.PCG64:
            return ["rng", item.bit_generator.state]
        if functions is not None and callable(item):
            functions.append(item)
            return ["function", len(functions) - 1]
        return tag(_as_data(item), depth + 1) if type(item) is not Opaque else ["opaque", item.kind]

    text = json.dumps(tag(value, 0), separators=(",", ":"), check_circular=False).encode()
    return b"".join([_HEADER.pack(len(text)), text, *buffers])


def _as_data(item: Any) -> Any:
    """The nearest plain value: students may return any array-like, and any numeric type."""
    if isinstance(item, np.ndarray | np.generic):
        is_real = item.dtype.kind == "f" and item.dtype.str not in _DTYPES
        return item.astype(float) if is_real else item.tolist()
    for plain in (int, float, str):
        if isinstance(item, plain):
            return plain(item)
    if hasattr(item, "toarray"):
        return item.toarray()
    if hasattr(item, "__array__") and not isinstance(item, type):
        return np.asarray(item)
    if dataclasses.is_dataclass(item) and not isinstance(item, type):
        return tuple(getattr(item, field.name) for field in dataclasses.fields(item))
    if isinstance(item, SupportsFloat) and not isinstance(item, type):
        return float(item)
    if isinstance(item, Iterable) and not isinstance(item, type):
        return list(item)
    return Opaque(item.__name__ if isinstance(item, type) else type(item).__name__)


def decode(
    data: bytes,
    records: Mapping[str, Callable[..., Any]],
    function: Callable[[int], Any] = Handle,
) -> Any:
    """`records` holds the record classes by name, and `function` makes a handle callable."""

    def take(size: int) -> memoryview:
        nonlocal position
        if not 0 <= size <= len(data) - position:
            raise ValueError("a buffer is cut short")
        position += size
        return memoryview(data)[position - size : position]

    def build(item: Any, depth: int) -> Any:
        if type(item) in _PLAIN:
            return item
        if depth > MAX_DEPTH + 1:
            raise ValueError("too deeply nested")
        match item:
            case ["array", dtype, list(shape)] if all(0 <= side <= len(data) for side in shape):
                size = math.prod(shape[:32]) * _DTYPES[dtype].itemsize
                if size == 0 and math.prod(filter(None, shape[:32])) > len(data):
                    raise ValueError("an empty array has an outsize shape")
                return np.frombuffer(take(size), dtype).reshape(shape).copy()
            case ["list" | "tuple" as kind, name, list(items)]:
                values = [x if type(x) in _PLAIN else build(x, depth + 1) for x in items]
                if len(values) == len(getattr(records.get(name), "_fields", ())) > 0:
                    return records[name](*values)
                return values if kind == "list" else tuple(values)
            case ["dict", list(pairs)]:
                return {_key(build(k, depth + 1)): build(v, depth + 1) for k, v in pairs}
            case ["bytes", int(size)]:
                return bytes(take(size))
            case ["rng", dict(state)]:
                # Seeding from the state makes rng.spawn() repeatable too.
                generator = np.random.PCG64(state["state"]["state"])
                generator.state = state  # type: ignore[assignment]
                return np.random.Generator(generator)
            case ["function", int(number)]:
                return function(number)
            case ["opaque", str(kind)]:
                return Opaque(kind[:80])
        raise ValueError("unknown tag")

    try:
        position = _HEADER.size + _HEADER.unpack_from(data)[0]
        return build(json.loads(data[_HEADER.size : position].decode()), 0)
    except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError, struct.error) as e:
        raise Malformed(str(e)) from None


def _key(key: Any) -> Any:
    """Large numbers can be chosen to collide, which would make building a dict quadratic."""
    is_safe = isinstance(key, str | None) or (isinstance(key, int | float) and abs(key) < 2**60)
    return key if is_safe else repr(key)


def generators(values: Iterable[object]) -> list[np.random.Generator]:
    return [value for value in values if isinstance(value, np.random.Generator)]


def advance(ours: Iterable[object], theirs: Iterable[object]) -> None:
    """Bring generators that were lent to another process up to date with their copies there."""
    for mine, used in zip(generators(ours), generators(theirs), strict=False):
        mine.bit_generator.state = used.bit_generator.state
