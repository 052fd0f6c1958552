"""Grading on a Dask cluster. The assignment is sent along, so no disk is shared.

A Dask worker lives on from run to run, and must not import one run's checks for good. So each of
its threads hands the jobs to a child process, which is this module run as a script.
"""

import os
import pickle
import subprocess
import sys
import tempfile
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from marginkit.assignment.inputs import Inputs, read_inputs
from marginkit.assignment.layout import Assignment
from marginkit.checking.results import CodeResult
from marginkit.course.fingerprint import fingerprint
from marginkit.course.pool import Job, Pool
from marginkit.errors import UserError
from marginkit.grading.start import open_grader
from marginkit.sandbox.host.policies import policy_for
from marginkit.sandbox.policy import Confinement

CONNECT_SECONDS = 30
RETURN_SECONDS = 300  # for a worker to come back, once there is none
MUST_MATCH = ("numpy-", "scipy-", "scikit_learn-")


@dataclass(frozen=True)
class Order:
    run: str
    inputs: Inputs
    fingerprint: str
    confinement: Confinement


@contextmanager
def open_cluster(address: str, assignment: Assignment, confinement: Confinement) -> Iterator[Pool]:
    try:
        import distributed
    except ImportError:
        raise UserError("--scheduler needs Dask. Install marginkit's `cluster` extra.") from None
    inputs, run = read_inputs(assignment), uuid.uuid4().hex
    order = Order(run, inputs, fingerprint(inputs, MUST_MATCH), confinement)
    dask: Any = distributed
    with dask.Client(address, timeout=CONNECT_SECONDS, set_as_default=False) as client:

        def require_workers(seconds: float, otherwise: str) -> None:
            try:
                client.wait_for_workers(1, timeout=seconds)
            except TimeoutError:
                raise UserError(f"The scheduler at {address} {otherwise}") from None

        require_workers(CONNECT_SECONDS, "has no workers.")
        lost = "has lost all its workers. Finished results are kept: run the command again."
        try:
            shared = client.submit(_unchanged, order, pure=False)  # sent once, not with each job
            submit = partial(client.get_executor(pure=False).submit, _grade, shared)
            size = sum(client.nthreads().values())
            yield Pool(submit, size, partial(require_workers, RETURN_SECONDS, lost))
        finally:
            client.run(_end_run, run, on_error="ignore")


def _unchanged(order: Order) -> Order:
    return order


# On a Dask worker: each thread's child, and the run that it serves.
_children: dict[int, tuple[str, "subprocess.Popen[bytes]"]] = {}


def _grade(order: Order, job: Job) -> CodeResult:
    thread = threading.get_ident()
    run, child = _children.get(thread, ("", None))
    if child is None or run != order.run or child.poll() is not None:
        _end_child(thread)
        command = [sys.executable, "-P", "-m", __name__]
        child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        _children[thread] = order.run, child
        assert child.stdin
        pickle.dump(order, child.stdin)
    assert child.stdin and child.stdout
    pickle.dump(job, child.stdin)
    child.stdin.flush()
    # The child is the grader, not a student's worker, so what it sends can be unpickled.
    outcome: CodeResult | UserError = pickle.load(child.stdout)
    if isinstance(outcome, UserError):
        raise outcome
    return outcome


def _end_run(run: str) -> None:
    for thread in [thread for thread, (served, _) in list(_children.items()) if served == run]:
        _end_child(thread)


def _end_child(thread: int) -> None:
    if known := _children.pop(thread, None):
        with suppress(OSError, ValueError):
            known[1].communicate()  # it ends, and clears up, when its input does


def _serve() -> None:
    replies = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)  # so that a check's print cannot garble a reply
    with tempfile.TemporaryDirectory(prefix="marginkit-") as root, suppress(EOFError, OSError):
        order: Order = pickle.load(sys.stdin.buffer)
        job = pickle.load(sys.stdin.buffer)
        try:
            assignment = _unpack(order, Path(root))
            with open_grader(assignment, policy_for(assignment, order.confinement)) as grader:
                while True:
                    replies.write(pickle.dumps(job.run(grader)))
                    job = pickle.load(sys.stdin.buffer)
        except UserError as error:
            replies.write(pickle.dumps(error))


def _unpack(order: Order, root: Path) -> Assignment:
    if fingerprint(order.inputs, MUST_MATCH) != order.fingerprint:
        raise UserError(
            "A Dask worker has other versions of Python, marginkit or its libraries than this "
            "machine, and could give other grades. Install the same ones on both."
        )
    for name, content in order.inputs.files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    return Assignment(root, order.inputs.manifest)


if __name__ == "__main__":
    _serve()
