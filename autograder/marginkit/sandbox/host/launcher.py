"""Starting and ending worker processes."""

import dataclasses
import importlib.util
import json
import os
import secrets
import socket
import struct
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Protocol

from marginkit.assignment.layout import ENGINE
from marginkit.errors import MachineFault, UserError, missing_package
from marginkit.sandbox.channel import ANSWER_BYTES, CALLING_CARD
from marginkit.sandbox.host.meter import LinuxMeter, Meter, PortableMeter
from marginkit.sandbox.host.policies import library_paths
from marginkit.sandbox.policy import Policy

# The engine is imported by its path, so that the folder around it is never on the worker's path.
_BOOTSTRAP = """
import importlib.util, json, sys
settings = json.loads(sys.argv[1])
sys.path[:] = settings["path"]
spec = importlib.util.spec_from_file_location("marginkit", settings["engine"])
sys.modules["marginkit"] = importlib.util.module_from_spec(spec)
from marginkit.sandbox.worker.server import main
main()
"""
_KEPT_VARIABLES = ("SYSTEMROOT", "LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "TMPDIR")
_SETTINGS = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "MPLBACKEND": "Agg",
    "JOBLIB_MULTIPROCESSING": "0",
    # One heap, which keeps what it is given: fresh pages cost more than small calls do.
    "GLIBC_TUNABLES": "glibc.malloc.arena_max=1:glibc.malloc.mmap_threshold=8388608"
    ":glibc.malloc.trim_threshold=67108864:glibc.malloc.hugetlb=1",
    **dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1"),
}


@dataclass
class Process:
    pid: int
    connection: socket.socket
    scratch: Path
    meter: Meter
    end: Callable[[bool], int]  # kills it and clears up. If told to wait, it gives the exit code


class Launcher(Protocol):
    policy: Policy

    def start(self) -> Process: ...
    def close(self) -> None: ...


def open_launcher(policy: Policy) -> Launcher:
    """Returns at once, and warms up in the background."""
    can_fork = sys.platform == "linux" and hasattr(os, "fork")
    return ForkLauncher(policy) if can_fork else SpawnLauncher(policy)


def _start_server(
    policy: Policy, address: dict[str, int], **options: Any
) -> "subprocess.Popen[bytes]":
    settings = {
        "policy": dataclasses.asdict(policy),
        "path": library_paths(),
        "engine": str(ENGINE / "__init__.py"),
        **address,
    }
    inherited = {
        name: value
        for name, value in os.environ.items()
        if policy.confinement == "off" or name in _KEPT_VARIABLES
    }
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _BOOTSTRAP, json.dumps(settings)],
        env={"PATH": os.defpath} | inherited | _SETTINGS,
        stdout=subprocess.DEVNULL,
        # Ctrl-C and Jupyter's stop button go to a whole group, and are meant for the grader alone.
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        **options,
    )


class ForkLauncher:
    """One worker is forked ahead of need, and the server clears up while the grader goes on."""

    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            self._server = _start_server(
                policy,
                {"control": theirs.fileno()},
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                cwd="/",
            )
        self._spare = self._order_worker()

    def start(self) -> Process:
        connection, self._spare = self._spare, self._order_worker()
        pid, scratch = _answer_on(connection)
        end = partial(self._end, pid)
        return Process(pid, connection, Path(scratch), LinuxMeter(pid), end)

    def close(self) -> None:
        self._spare.close()
        self._control.close()
        self._server.wait()

    def _order_worker(self) -> socket.socket:
        return self._request(0)

    def _end(self, pid: int, wait: bool) -> int:
        with self._request(pid) as reply:
            return int(_answer_on(reply)) if wait else 0

    def _request(self, pid: int) -> socket.socket:
        """Have the server end the worker with this pid, or start one. It answers on the socket."""
        ours, theirs = socket.socketpair()
        with theirs, suppress(ConnectionError):  # whoever waits for the answer will be told
            socket.send_fds(self._control, [str(pid).encode()], [theirs.fileno()])
        return ours


def _answer_on(connection: socket.socket) -> Any:
    with suppress(ConnectionError):
        if len(answer := connection.recv(ANSWER_BYTES, socket.MSG_WAITALL)) == ANSWER_BYTES:
            return json.loads(answer)
    connection.close()
    raise UserError(
        "The process that starts workers has ended: it was killed, perhaps for want of memory, "
        "or it printed the cause above. Finished results are kept."
    )


class SpawnLauncher:
    """For Windows and macOS. One worker is always warming up, ahead of need."""

    def __init__(self, policy: Policy) -> None:
        if not importlib.util.find_spec("psutil"):
            raise missing_package("psutil")
        self.policy = policy
        self._spare = _Spawned(policy)

    def start(self) -> Process:
        # The spare may have been killed while it waited, so a failure counts only the second time.
        for _ in range(2):
            spawned, self._spare = self._spare, _Spawned(self.policy)
            try:
                if process := spawned.connect():
                    return process
            except BaseException:
                spawned.end()
                raise
            code = spawned.end()
        raise MachineFault(f"A worker could not start (exit code {code}).")

    def close(self) -> None:
        self._spare.end()


class _Spawned:
    """A new Python, which calls back once it has imported the libraries."""

    def __init__(self, policy: Policy) -> None:
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._listener.settimeout(0.2)
        self._token = secrets.token_bytes(16)
        self._scratch = tempfile.TemporaryDirectory(prefix="marginkit-", ignore_cleanup_errors=True)
        address = {"port": self._listener.getsockname()[1], "grader": os.getpid()}
        self._child = _start_server(policy, address, stdin=subprocess.PIPE, cwd=self._scratch.name)
        assert self._child.stdin
        with self._child.stdin as pipe:
            pipe.write(self._token)

    def connect(self) -> Process | None:
        """None if it has ended."""
        while self._child.poll() is None:
            try:
                connection, _ = self._listener.accept()
            except TimeoutError:
                continue
            if pid := self._pid_behind(connection):
                self._listener.close()
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                scratch = Path(self._scratch.name)
                return Process(pid, connection, scratch, PortableMeter(pid), self.end)
            connection.close()
        return None

    def _pid_behind(self, connection: socket.socket) -> int | None:
        """It may not be our child's: on Windows, a venv's python.exe only starts the real one."""
        connection.settimeout(5)
        with suppress(OSError, struct.error):
            token, pid = CALLING_CARD.unpack(connection.recv(CALLING_CARD.size))
            if secrets.compare_digest(token, self._token):
                return int(pid)
        return None

    def end(self, wait: bool = True) -> int:
        import psutil

        offspring = []
        if self._child.poll() is None:
            with suppress(psutil.Error):
                offspring = psutil.Process(self._child.pid).children(recursive=True)
        self._child.kill()
        for process in offspring:
            with suppress(psutil.Error):
                process.kill()
        code = self._child.wait()
        psutil.wait_procs(offspring, timeout=1)  # Windows deletes no folder that is in use
        self._listener.close()
        self._scratch.cleanup()
        return code
