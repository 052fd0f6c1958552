"""Values as a student should read them, and as Python that they can paste."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from marginkit.assignment.manifest import Manifest

MAX_SHOWN_CHARS = 600
MAX_PASTED_ITEMS = 400


def show(value: Any) -> str:
    text = _source(value, exact=False, room=[120])
    return text if len(text) <= MAX_SHOWN_CHARS else text[:MAX_SHOWN_CHARS] + " ..."


def line_to_paste(manifest: Manifest, function: str, args: Sequence[Any]) -> str | None:
    """None where the input is too large to paste."""
    room = [MAX_PASTED_ITEMS]
    call = f"{function}({', '.join(_source(arg, True, room) for arg in args)})"
    if room[0] < 0:
        return None
    modules = {task.function: task.module for task in manifest.tasks.values()}
    imports = ["import numpy as np"] if "np." in call else []
    records = sorted({name for arg in args for name in _record_names(arg)})
    if records and manifest.code.provided:
        module = manifest.code.provided[0].removesuffix(".py")
        imports.append(f"from {module} import {', '.join(records)}")
    return "; ".join([*imports, f"from {modules[function]} import {function}", f"print({call})"])


def _record_names(value: Any) -> set[str]:
    if not isinstance(value, list | tuple):
        return set()
    own = {type(value).__name__} if hasattr(value, "_fields") else set()
    return own.union(*map(_record_names, value))


def _source(value: Any, exact: bool, room: list[int]) -> str:
    """`room` counts down the items still allowed, so that a huge value costs nothing to show."""
    room[0] -= 1
    if isinstance(value, np.ndarray) and value.ndim:
        text = _items(value, exact, room)
        return f"np.array([{text}])" if exact else f"[{text}]"
    if isinstance(value, np.ndarray | np.generic):
        value = value.item()
    if isinstance(value, float):
        if exact:
            return repr(value) if math.isfinite(value) else f"float('{value}')"
        return f"{value:.6g}"
    if hasattr(value, "_fields"):
        return f"{type(value).__name__}({_items(value, exact, room)})"
    if isinstance(value, list):
        return f"[{_items(value, exact, room)}]"
    if isinstance(value, tuple):
        return f"({_items(value, exact, room)}{',' if len(value) == 1 else ''})"
    if isinstance(value, np.random.Generator):
        seed = getattr(value.bit_generator.seed_seq, "entropy", "")
        return f"np.random.default_rng({seed})"
    if isinstance(value, dict):
        return f"a dict of {_source(list(value.items()), exact, room)}"
    return repr(value[:200] if isinstance(value, str | bytes) else value)


def _items(values: Any, exact: bool, room: list[int]) -> str:
    shown = []
    for item in values:
        if room[0] < 0:
            shown.append("...")
            break
        is_row = isinstance(values, np.ndarray) and values.ndim > 1
        shown.append(f"[{_items(item, exact, room)}]" if is_row else _source(item, exact, room))
        if is_row:
            room[0] -= 1
    return ", ".join(shown)
