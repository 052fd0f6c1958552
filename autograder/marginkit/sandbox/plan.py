"""What a worker is told about the program that it is to load."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from types import ModuleType
from typing import Any

MAX_FAULTY_STEPS = 5  # that may hang or crash while a program is loaded


@dataclass
class Plan:
    """The part of a Program that a worker needs, as plain data."""

    modules: dict[str, Sequence[Any]]  # path: (text, cells, steps, forwarded, file)
    import_names: dict[str, str]
    homes: dict[str, str]  # function: path, or "" where nobody has written it
    libraries: list[str]
    provided: list[str]
    data_files: dict[str, bytes]
    stand_ins: Collection[str] = ()
    skipped: Collection[str] = ()  # steps that hung or crashed an earlier worker


def records_in(module: ModuleType) -> dict[str, Any]:
    """The named tuples of a provided file, which cross the pipe as themselves."""
    return {name: item for name, item in vars(module).items() if hasattr(item, "_fields")}
