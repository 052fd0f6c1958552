"""Values as bytes: tagged JSON, followed by the arrays' raw contents.

Decoding builds only numbers, strings, arrays, containers, records and generator states, so bytes
from a student's process can never run code in the grader.
"""

import dataclasses
import json
import math
import operator
import struct
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, SupportsFloat, TypeGuard

import numpy as np

_HEADER = struct.Struct("<I")
_PLAIN = frozenset({bool, int, float, str, type(None)})
_DTYPES = {np.dtype(code).str: np.dtype(code) for code in "?bhilqBHILQefd"}
_CODES = {dtype: code for code, dtype in _DTYPES.items()}
_SEQUENCES = (list, tuple)
_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
MAX_DEPTH = 40
MAX_SPREAD = 40_000_000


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
    text = _to_json(_tag(value, 0, buffers, functions)).encode()
    return b"".join([_HEADER.pack(len(text)), text, *buffers])


def _tag(item: Any, depth: int, buffers: list[bytes], functions: list[Any] | None) -> Any:
    if type(item) in _PLAIN:
        return item
    if depth > MAX_DEPTH:
        return "opaque", "deeply nested"
    if isinstance(item, np.ndarray) and item.dtype in _CODES:
        buffers.append(np.asarray(item).tobytes())
        return "array", _CODES[item.dtype], item.shape
    if isinstance(item, _SEQUENCES):
        items = [x if type(x) in _PLAIN else _tag(x, depth + 1, buffers, functions) for x in item]
        return "list" if isinstance(item, list) else "tuple", type(item).__name__, items
    if isinstance(item, dict):
        return "dict", [[_tag(x, depth + 1, buffers, functions) for x in kv] for kv in item.items()]
    if isinstance(item, bytes):
        buffers.append(item)
        return "bytes", len(item)
    if _is_rng(item):
        return "rng", _state_of(item)
    if isinstance(item, Opaque):
        return "opaque", item.kind
    if functions is not None and callable(item):
        functions.append(item)
        return "function", len(functions) - 1
    return _tag(_as_data(item), depth + 1, buffers, functions)


def _as_data(item: Any) -> Any:
    """The nearest plain value: students may return any array-like, and any numeric type."""
    if isinstance(item, np.ndarray | np.generic):
        is_real = item.dtype.kind == "f" and item.dtype not in _CODES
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
    try:
        end = _HEADER.size + _HEADER.unpack_from(data)[0]
        tagged = json.loads(data[_HEADER.size : end].decode())
        return _Builder(memoryview(data), end, records, function).build(tagged, 0)
    except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError, struct.error) as e:
        raise Malformed(str(e)) from None


@dataclasses.dataclass(slots=True)
class _Builder:
    data: memoryview
    position: int
    records: Mapping[str, Any]
    function: Callable[[int], Any]

    def build(self, item: Any, depth: int) -> Any:
        if type(item) in _PLAIN:
            return item
        if depth > MAX_DEPTH + 1:
            raise ValueError("too deeply nested")
        match item[0]:
            case "array":
                return self._array(_DTYPES[item[1]], item[2])
            case "list" | "tuple" as kind:
                values = [x if type(x) in _PLAIN else self.build(x, depth + 1) for x in item[2]]
                record = self.records.get(item[1])
                if record and len(values) == len(record._fields):
                    return record(*values)
                return values if kind == "list" else tuple(values)
            case "dict":
                return {
                    _key(self.build(k, depth + 1)): self.build(v, depth + 1) for k, v in item[1]
                }
            case "bytes":
                return bytes(self._take(item[1]))
            case "rng":
                # Seeding from the state makes rng.spawn() repeatable too.
                rng = np.random.Generator(np.random.PCG64(int(item[1][0]) % 2**128))
                _restore(rng, item[1])
                return rng
            case "function":
                return self.function(int(item[1]))
            case "opaque":
                return Opaque(ascii(item[1])[1:-1][:80])
        raise ValueError("unknown tag")

    def _array(self, dtype: np.dtype[Any], shape: list[int]) -> Any:
        sides = list(map(operator.index, shape[:33]))
        # An empty array costs its sender nothing, but looping over it could take for ever.
        if len(sides) > 32 or math.prod(filter(None, sides)) > max(len(self.data), 10_000):
            raise ValueError("an array has an outsize shape")
        return np.ndarray(sides, dtype, self._take(math.prod(sides) * dtype.itemsize)).copy()

    def _take(self, size: int) -> memoryview:
        start, self.position = self.position, self.position + size
        if not start <= self.position <= len(self.data):
            raise ValueError("a buffer is cut short")
        return self.data[start : self.position]


def refuse_bombs(value: object) -> None:
    """Refuse a value that is small on the wire, and huge once NumPy or a loop spreads it out.

    An array of strings gives every entry the room of the longest, and an empty array has rows.
    """
    entries, longest, waiting = 0, 1, [value]
    while waiting:
        item = waiting.pop()
        if isinstance(item, np.ndarray):
            entries += item.size or 1000 * math.prod(filter(None, item.shape))
        elif isinstance(item, _SEQUENCES):
            entries += len(item)
            waiting += item
        elif isinstance(item, dict):
            waiting += item.items()
        elif isinstance(item, str | bytes):
            longest = max(longest, len(item))
    if entries * longest > MAX_SPREAD:
        raise Malformed("it spreads out too far")


def _key(key: Any) -> Any:
    """Large numbers can be chosen to collide, which would make building a dict quadratic."""
    is_safe = isinstance(key, str | None) or (isinstance(key, int | float) and abs(key) < 2**60)
    return key if is_safe else repr(key)


def rng_states(values: Iterable[object]) -> list[list[int]]:
    return [_state_of(value) for value in values if _is_rng(value)]


def advance(values: Iterable[object], states: Iterable[Any]) -> None:
    """Bring generators that were lent to another process up to date with their copies there."""
    try:
        for rng, state in zip(filter(_is_rng, values), states, strict=False):
            _restore(rng, state)
    except (ValueError, TypeError, ArithmeticError) as error:
        raise Malformed(str(error)) from None


def _is_rng(value: object) -> TypeGuard[np.random.Generator]:
    """NumPy's default kind. Some others would accept a state that is unsafe to use."""
    return isinstance(value, np.random.Generator) and type(value.bit_generator) is np.random.PCG64


def _state_of(rng: np.random.Generator) -> list[int]:
    state = rng.bit_generator.state
    return [state["state"]["state"], state["state"]["inc"], state["has_uint32"], state["uinteger"]]


def _restore(rng: np.random.Generator, numbers: Any) -> None:
    state, increment, has_spare, spare = map(operator.index, numbers)
    rng.bit_generator.state = {
        "bit_generator": "PCG64",
        "state": {"state": state, "inc": increment | 1},  # an even one could repeat for ever
        "has_uint32": has_spare,
        "uinteger": spare,
    }
