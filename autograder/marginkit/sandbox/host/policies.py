"""Choosing the Policy for an assignment's workers on this machine."""

import sys
from collections.abc import Iterable
from pathlib import Path

from marginkit.assignment.layout import ENGINE, Assignment
from marginkit.sandbox.policy import Confinement, Policy

_PYTHON_PARTS = ("lib", "lib64", "Lib", "DLLs")


def policy_for(
    assignment: Assignment, confinement: Confinement, private: Iterable[Path] = ()
) -> Policy:
    code, limits = assignment.manifest.code, assignment.manifest.limits
    # Any installed copy of the engine carries a bundled assignment, not only the one now running.
    installed = [Path(entry) / ENGINE.name for entry in library_paths()]
    hidden = (assignment.root, ENGINE, *installed, *private)
    return Policy(
        confinement,
        limits.memory_mb,
        limits.disk_mb,
        code.preload,
        code.warm_up,
        code.forbidden,
        code.allowed,
        tuple(str(path.resolve()) for path in hidden if path.exists()),
    )


def installed_libraries() -> list[str]:
    """Each with its version, as in numpy-2.3.0.dist-info."""
    return sorted(path.name for entry in library_paths() for path in Path(entry).glob("*-info"))


def library_paths() -> list[str]:
    """The part of sys.path that holds Python and its packages, and none of the user's own files."""
    # Homebrew's prefix is a link, while its sys.path holds the real folders.
    prefixes = (sys.base_prefix, sys.base_exec_prefix)
    homes = [Path(prefix, part).resolve() for prefix in prefixes for part in _PYTHON_PARTS]

    def is_library(entry: Path) -> bool:
        real = entry.resolve()
        is_installed = bool({"site-packages", "dist-packages"} & {*entry.parts, *real.parts})
        is_known = is_installed or any(map(real.is_relative_to, homes))
        return (is_known or (real / "numpy").is_dir()) and not real.is_relative_to(ENGINE)

    return [entry for entry in sys.path if entry and is_library(Path(entry))]
