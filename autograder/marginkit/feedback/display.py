"""Values as a student should read them, and as Python that they can paste."""

import math
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any

import numpy as np

from marginkit.program.reader import Program
from marginkit.sandbox.protocol import MORE

MAX_SHOWN_CHARS = 600
MAX_PASTED_CHARS = 400


def show(value: Any) -> str:
    text = _source(value, exact=False, room=[120])
    return text if len(text) <= MAX_SHOWN_CHARS else text[:MAX_SHOWN_CHARS] + " ..."


def show_part(value: Any, shape: Sequence[int], max_chars: int) -> str:
    """A traced value. Of an array of this shape, only the start may have been kept."""
    is_cut = isinstance(value, np.ndarray) and value.shape != tuple(shape)
    text = _source(value, exact=False, room=[max_chars // 3], digits=4)
    if is_cut and isinstance(value, np.ndarray) and value.shape[1:] != tuple(shape[1:]):
        text = text.partition("]")[0]  # its rows are cut too, so the second would mislead
    if len(text) > max_chars or is_cut:
        text = f"{text[:max_chars].rpartition(', ')[0] or text[:max_chars]}, ..."
    return text.replace("..., ...", "...")


def line_to_paste(program: Program, function: str, args: Sequence[Any]) -> str | None:
    """None where the input is too large to paste."""
    room = [MAX_PASTED_CHARS]
    call = f"{function}({', '.join(_source(arg, True, room) for arg in args)})"
    steps = ["import numpy as np"] if "np." in call else []
    records = sorted({name for arg in args for name in _record_names(arg)})
    if records and program.sources.provided:
        module = program.sources.provided[0].removesuffix(".py")
        steps.append(f"from {module} import {', '.join(records)}")
    path = PurePosixPath(program.functions[function].path)
    if str(path) not in program.modules:
        return None
    if program.modules[str(path)].cells:
        pass  # a notebook has the function already
    elif path.suffix == ".py" and path.stem.isidentifier():
        steps.append(f"from {path.stem} import {function}")
    else:
        steps.append(f"import runpy; {function} = runpy.run_path({path.name!r})[{function!r}]")
    line = "; ".join([*steps, f"print({call})"])
    return line if room[0] >= 0 and len(line) <= MAX_PASTED_CHARS else None


def _record_names(value: Any) -> set[str]:
    if not isinstance(value, list | tuple):
        return set()
    own = {type(value).__name__} if hasattr(value, "_fields") else set()
    return own.union(*map(_record_names, value))


def _source(value: Any, exact: bool, room: list[int], digits: int = 6) -> str:
    """`room` counts down the items still allowed, so that a huge value costs nothing to show."""
    room[0] -= 1
    if isinstance(value, np.ndarray) and value.ndim:
        text = _items(value, exact, room, digits)
        return f"np.array([{text}])" if exact else f"[{text}]"
    if isinstance(value, np.ndarray | np.generic):
        value = value.item()
    if isinstance(value, float):
        if exact:
            return repr(value) if math.isfinite(value) else f"float('{value}')"
        return f"{value:.{digits}g}"
    if hasattr(value, "_fields"):
        return f"{type(value).__name__}({_items(value, exact, room, digits)})"
    if isinstance(value, list):
        return f"[{_items(value, exact, room, digits)}]"
    if isinstance(value, tuple):
        return f"({_items(value, exact, room, digits)}{',' if len(value) == 1 else ''})"
    if isinstance(value, np.random.Generator):
        seed = getattr(value.bit_generator.seed_seq, "entropy", "")
        return f"np.random.default_rng({seed})"
    if isinstance(value, dict):
        return f"a dict of {_source(list(value.items()), exact, room)}"
    if isinstance(value, str) and value == MORE:
        return "..."
    return repr(value[:200] if isinstance(value, str | bytes) else value)


def _items(values: Any, exact: bool, room: list[int], digits: int) -> str:
    shown = []
    for item in values:
        if room[0] < 0:
            shown.append("...")
            break
        is_row = isinstance(values, np.ndarray) and values.ndim > 1
        if is_row:
            shown.append(f"[{_items(item, exact, room, digits)}]")
            room[0] -= 1
        else:
            shown.append(_source(item, exact, room, digits))
    return ", ".join(shown)
