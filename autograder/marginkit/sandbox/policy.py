"""What a worker may use. It is fixed before any student code arrives."""

import sys
import sysconfig
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from marginkit.assignment.layout import ENGINE, Assignment

Confinement = Literal["required", "if-available", "off"]


@dataclass(frozen=True)
class Policy:
    confinement: Confinement = "required"
    memory_mb: int = 512
    disk_mb: int = 64
    preload: Sequence[str] = ()
    forbidden: Sequence[str] = ()
    allowed: Sequence[str] = ()
    private: Sequence[str] = ()  # unreadable, even inside a library folder
    user: str | None = None  # the "uid:gid" to switch to, when running as root


def policy_for(
    assignment: Assignment, confinement: Confinement, private: Iterable[Path] = ()
) -> Policy:
    code, limits = assignment.manifest.code, assignment.manifest.limits
    # Any installed copy of the engine carries a bundled assignment, not only the one now running.
    installed = [Path(entry) / ENGINE.name for entry in library_paths(())]
    hidden = (assignment.root, ENGINE, *installed, *private)
    return Policy(
        confinement,
        limits.memory_mb,
        limits.disk_mb,
        code.preload,
        code.forbidden,
        code.allowed,
        tuple(str(path.resolve()) for path in hidden if path.exists()),
    )


def library_paths(private: Iterable[str]) -> list[str]:
    """The part of sys.path that holds Python and its packages, and none of the user's own files."""
    standard = Path(sysconfig.get_path("stdlib"))
    homes = [standard, standard.parent, Path(sys.base_prefix) / "DLLs"]
    return [
        entry
        for entry in sys.path
        if entry not in private
        and (
            Path(entry).name in ("site-packages", "dist-packages", "lib-dynload")
            or Path(entry) in homes
            or (Path(entry) / "numpy").is_dir()
        )
    ]
