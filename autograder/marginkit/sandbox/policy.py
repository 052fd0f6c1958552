"""What a worker may use. It is fixed before any student code arrives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Confinement = Literal["required", "if-available", "off"]


@dataclass(frozen=True)
class Policy:
    confinement: Confinement
    memory_mb: int
    disk_mb: int
    preload: Sequence[str]
    warm_up: str
    forbidden: Sequence[str]
    allowed: Sequence[str]
    private: Sequence[str]  # unreadable, even inside a library folder
    user: str | None = None  # the "uid:gid" to switch to, when running as root
