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

from marginkit.sandbox import lent

_HEADER = struct.Struct("<I")
_PLAIN = frozenset({bool, int, float, str, type(None)})
_DTYPES = {np.dtype(code).str: np.dtype(code) for code in "?bhilqBHILQefd"}
_CODES = {dtype: code for code, dtype in _DTYPES.items()}
_SEQUENCES = (list, tuple)
_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_from_json = json.JSONDecoder().raw_decode
_LARGE = 10_000  # entries of an array that is worth not copying twice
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
    buffers: list[Any] = []
    text = _to_json(_tag(value, 0, buffers, functions)).encode()
    return b"".join([_HEADER.pack(len(text)), text, *buffers])


def _tag(item: Any, depth: int, buffers: list[Any], functions: list[Any] | None) -> Any:
    if type(item) in _PLAIN:
        return item
    if depth > MAX_DEPTH:
        return "opaque", "deeply nested"
    if isinstance(item, np.ndarray) and item.dtype in _CODES:
        array = np.asarray(item)
        buffers.append(
            array.data if array.size > _LARGE and array.flags.c_contiguous else array.tobytes()
        )
        return "array", _CODES[item.dtype], item.shape
    if isinstance(item, _SEQUENCES):
        items = [x if type(x) in _PLAIN else _tag(x, depth + 1, buffers, functions) for x in item]
        return "list" if isinstance(item, list) else "tuple", type(item).__name__, items
    if isinstance(item, dict):
        return "dict", [[_tag(x, depth + 1, buffers, functions) for x in kv] for kv in item.items()]
    if isinstance(item, bytes):
        buffers.append(item)
        return "bytes", len(item)
    if lent.is_rng(item):
        return "rng", lent.rng_state(item)
    if functions is not None and isinstance(item, lent.Scripted):
        fields = [item.parameters, item.values, item.calls]
        return "scripted", _tag(fields, depth + 1, buffers, functions)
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
        tagged, _ = _from_json(data[_HEADER.size : end].decode())
        return _Builder(data, end, records, function).build(tagged, 0)
    except (ValueError, TypeError, LookupError, ArithmeticError, RecursionError, struct.error) as e:
        raise Malformed(str(e)) from None


@dataclasses.dataclass(slots=True)
class _Builder:
    data: bytes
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
                return self._bytes(item[1])
            case "rng":
                return lent.rng_from(item[1])
            case "function":
                return self.function(int(item[1]))
            case "scripted" if self.function is not Handle:
                parameters, values, calls = self.build(item[1], depth + 1)
                scripted = lent.Scripted(parameters, values)
                scripted.calls = calls
                return scripted
            case "opaque":
                return Opaque(ascii(item[1])[1:-1][:80])
        raise ValueError("unknown tag")

    def _array(self, dtype: np.dtype[Any], shape: list[int]) -> Any:
        array = np.ndarray(shape, dtype, self.data, self.position)  # it checks the shape and bounds
        # An empty array costs its sender nothing, but looping over it could take for ever.
        if not array.size and math.prod(filter(None, array.shape)) > max(len(self.data), 10_000):
            raise ValueError("an array has an outsize shape")
        if array.ndim > 32:
            raise ValueError("an array has too many axes")
        self.position += array.nbytes
        return array.copy()

    def _bytes(self, size: int) -> bytes:
        start, self.position = self.position, self.position + size
        if not start <= self.position <= len(self.data):
            raise ValueError("a buffer is cut short")
        return self.data[start : self.position]


def is_list_from(data: bytes, word: str) -> bool:
    """Whether these bytes start as a list does whose first item is this plain word."""
    return data.startswith(f'["list","list",["{word}"'.encode(), _HEADER.size)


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
