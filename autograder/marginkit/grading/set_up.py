"""Proving that this machine gives student code what it is promised, and no more."""

import re
import tempfile
from collections.abc import Iterable
from contextlib import closing

from marginkit.assignment.layout import Assignment
from marginkit.checking.results import CodeResult
from marginkit.errors import MachineFault, UserError
from marginkit.program.reader import Program
from marginkit.sandbox import protocol
from marginkit.sandbox.host.connection import OutOfTime, WorkerConnection
from marginkit.sandbox.host.launcher import Launcher
from marginkit.wording import some

PROBE_SECONDS = 60
MAX_PROBED = 5  # libraries of one submission
_FAILED_IMPORT = re.compile(r"ModuleNotFoundError|ImportError|PermissionError")
_NOT_INSTALLED = "Install it for the Python that runs marginkit."
_UNREADABLE = (
    "Confined code can read only what really lies in Python's own folders, and not what is linked "
    "from elsewhere. Under WSL 2, keep Python, its packages and TMPDIR in your Linux home, and not "
    "under /mnt."
)


def prove_set_up(assignment: Assignment, launcher: Launcher) -> None:
    """Raises UserError where right code could lose points, or a submission could read too much."""
    with tempfile.NamedTemporaryFile(prefix="marginkit-canary-") as canary:
        try:
            worker = WorkerConnection(launcher)
        except MachineFault as fault:
            raise _stop(str(fault)) from None
        canaries = []
        if {"landlock", "separate user"} & set(worker.protections):
            canaries.append(canary.name)
        if "landlock" in worker.protections:
            canaries += map(str, assignment.solutions.glob("*.py"))
        found = _probe(worker, ["numpy", *launcher.policy.preload], canaries)
    for what, error in found.faults.items():
        remedy = _UNREADABLE if "PermissionError" in error else _NOT_INSTALLED
        raise _stop(f"Student code cannot use {what} on this machine ({error}). {remedy}")
    if found.readable:
        raise _stop(
            f"Confined code can read {found.readable[0]}, and must not. Keep the assignment and "
            "TMPDIR outside Python's and the system's library folders. If they are, this kernel "
            "does not enforce Landlock: grade on another machine."
        )


class OtherLibraries:
    """Those that the manifest does not list. Whether a student may use one is for staff to say."""

    def __init__(self, launcher: Launcher) -> None:
        self._launcher = launcher
        self._errors: dict[str, str | None] = {}

    def doubts(self, result: CodeResult, program: Program) -> list[str]:
        """One for each library that a failed task imports, and this machine cannot give it."""
        failed = [task for task in result.tasks if task.status not in ("passed", "missing")]
        said = " ".join([*result.notes, *(task.message for task in failed)])
        if not _FAILED_IMPORT.search(said):
            return []
        users: dict[str, list[str]] = {}
        for task in failed:
            for library in _packages(program.reached_from(task.function).libraries):
                users.setdefault(library, []).append(task.id)
        policy = self._launcher.policy
        others = sorted(users.keys() - _packages(["numpy", *policy.preload]) - {*policy.forbidden})
        others.sort(key=lambda library: library not in said)
        return [
            f"It imports {library}, which is not among its files and which this machine cannot "
            f"load ({error}). That may have cost points in {some(users[library])}. If it is a "
            "library that students may use, install it and grade again."
            for library in others[:MAX_PROBED]
            if (error := self._error(library))
        ]

    def _error(self, library: str) -> str | None:
        if library not in self._errors:
            found = _probe(WorkerConnection(self._launcher), [library], [])
            self._errors[library] = next(iter(found.faults.values()), None)
        return self._errors[library]


def _packages(modules: Iterable[str]) -> set[str]:
    return {module.partition(".")[0] for module in modules}


def _probe(worker: WorkerConnection, modules: list[str], canaries: list[str]) -> protocol.Probed:
    with closing(worker), worker.limited(PROBE_SECONDS):
        try:
            worker.send(protocol.encode(protocol.Probe(modules, canaries)))
            found = worker.receive({}, 2**20)
        except (EOFError, OutOfTime):
            return protocol.Probed({", ".join(modules): "the import crashed or hung"}, [])
    assert isinstance(found, protocol.Probed)
    return found


def _stop(cause: str) -> UserError:
    return UserError(f"{cause}\nGrading has stopped, so that this costs nobody a point.")
