"""Starting and ending worker processes."""

import dataclasses
import json
import os
import secrets
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from marginkit.assignment.layout import ENGINE
from marginkit.errors import MachineFault, UserError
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
    end: Callable[[], int]  # kills it, clears up, and returns its exit code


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
        **options,
    )


class ForkLauncher:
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
                start_new_session=True,  # it must survive Ctrl-C to clear up
            )

    def start(self) -> Process:
        ours, theirs = socket.socketpair()
        with theirs:
            pid, scratch = self._ask(b"fork", [theirs.fileno()])
        return Process(pid, ours, Path(scratch), lambda: int(self._ask(b"%d" % pid, [])))

    def close(self) -> None:
        self._control.close()
        self._server.wait()

    def _ask(self, request: bytes, descriptors: list[int]) -> Any:
        with suppress(ConnectionError):
            socket.send_fds(self._control, [request], descriptors)
            if reply := self._control.recv(8192):
                return json.loads(reply)
        raise UserError(
            "The process that starts workers has ended: it was killed, perhaps for want of memory, "
            "or it printed the cause above. Finished results are kept."
        )


class SpawnLauncher:
    """For Windows and macOS. One worker is always warming up, ahead of need."""

    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self._warm_up()

    def _warm_up(self) -> None:
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._listener.settimeout(0.2)
        self._token = secrets.token_bytes(16)
        self._scratch = tempfile.TemporaryDirectory(prefix="marginkit-", ignore_cleanup_errors=True)
        address = {"port": self._listener.getsockname()[1]}
        self._child = _start_server(
            self.policy, address, stdin=subprocess.PIPE, cwd=self._scratch.name
        )
        assert self._child.stdin
        with self._child.stdin as pipe:
            pipe.write(self._token)

    def start(self) -> Process:
        child, scratch, connection = self._child, self._scratch, self._accept()
        self._listener.close()
        self._warm_up()
        return Process(child.pid, connection, Path(scratch.name), lambda: _end(child, scratch))

    def _accept(self) -> socket.socket:
        while self._child.poll() is None:
            try:
                connection, _ = self._listener.accept()
                connection.settimeout(5)
                if secrets.compare_digest(connection.recv(len(self._token)), self._token):
                    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    return connection
                connection.close()
            except TimeoutError:
                continue
        raise MachineFault("A worker could not start.")

    def close(self) -> None:
        _end(self._child, self._scratch)
        self._listener.close()


def _end(child: "subprocess.Popen[bytes]", scratch: "tempfile.TemporaryDirectory[str]") -> int:
    child.kill()
    code = child.wait()
    scratch.cleanup()
    return code
