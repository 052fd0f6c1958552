"""The warm process that workers are forked from. It never sees a solution or a check."""

import _thread
import gc
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from marginkit.sandbox.channel import ANSWER_BYTES, CALLING_CARD, Channel
from marginkit.sandbox.policy import Policy
from marginkit.sandbox.protocol import Greeting
from marginkit.sandbox.worker import libraries
from marginkit.sandbox.worker.loop import Worker


def main() -> NoReturn:
    settings = json.loads(sys.argv[1])
    policy = Policy(**settings["policy"])
    repairs: list[str] = []
    gc.disable()  # importing makes many objects, and hardly any garbage
    libraries.prepare(policy, repairs)
    gc.freeze()  # or each worker's collector would copy every page that it inherits
    gc.enable()
    if "port" not in settings:
        _ForkServer(policy, repairs).serve(socket.socket(fileno=settings["control"]))
    # Where there is no fork, this process is itself the worker.
    # The thread is one that `threading` does not count, so it is not taken for a student's.
    _thread.start_new_thread(_end_with, (settings["grader"], Path.cwd()))
    try:
        connection = socket.create_connection(("127.0.0.1", settings["port"]))
    except ConnectionRefusedError:  # the grader finished without needing this spare
        os._exit(0)
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    connection.sendall(CALLING_CARD.pack(sys.stdin.buffer.read(), os.getpid()))
    Worker(Channel(connection), repairs).serve(Greeting(["separate process"], ["it is not Linux"]))


def _end_with(grader: int, scratch: Path) -> None:
    """Or an endless loop would outlive a notebook's kernel that is restarted."""
    import psutil

    with suppress(psutil.Error):
        process = psutil.Process(grader)
        while process.is_running():
            time.sleep(0.5)
    shutil.rmtree(scratch, ignore_errors=True)
    os._exit(1)


def _answer(connection: socket.socket, value: object) -> None:
    with suppress(ConnectionError):  # the grader need not wait for it
        connection.sendall(json.dumps(value).encode().ljust(ANSWER_BYTES))


class _ForkServer:
    """Owns the workers and their scratch folders, so that none outlives even a killed grader."""

    def __init__(self, policy: Policy, repairs: list[str]) -> None:
        from marginkit.sandbox.worker.limits import limit_resources  # Linux only

        self.limit_resources = limit_resources
        self.home = tempfile.mkdtemp(prefix="marginkit-")
        Path(self.home).chmod(0o711 if policy.user else 0o700)
        self.policy, self.repairs = policy, repairs
        self.confiner = None
        if policy.confinement != "off":
            from marginkit.sandbox.worker.confine import Confiner  # the handout has none

            self.confiner = Confiner(policy, Path(self.home))
        self.scratch: dict[int, str] = {}

    def serve(self, control: socket.socket) -> NoReturn:
        signal.signal(signal.SIGTERM, lambda *_: sys.exit())
        try:
            while True:
                request, descriptors, _, _ = socket.recv_fds(control, 64, 1)
                if not request:
                    break
                with socket.socket(fileno=descriptors[0]) as connection:
                    if pid := int(request):
                        _answer(connection, self._reap(pid))
                    else:
                        self._fork(control, connection)
        finally:
            for pid in list(self.scratch):
                self._reap(pid)
            shutil.rmtree(self.home, ignore_errors=True)
            os._exit(0)

    def _fork(self, control: socket.socket, connection: socket.socket) -> None:
        scratch = tempfile.mkdtemp(dir=self.home)
        if pid := os.fork():
            self.scratch[pid] = scratch
            return
        try:
            _answer(connection, [os.getpid(), scratch])
            os.setsid()
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
            control.close()
            os.chdir(scratch)
            os.environ.update(HOME=scratch, TMPDIR=scratch, MPLCONFIGDIR=scratch)
            tempfile.tempdir = scratch
            Worker(Channel(connection), self.repairs).serve(self._protect(Path(scratch)))
        finally:
            os._exit(1)

    def _protect(self, scratch: Path) -> Greeting:
        self.limit_resources(self.policy)
        active = ["separate process", "resource limits"]
        if self.confiner is None:
            return Greeting(active, [])
        active += self.confiner.apply(scratch)
        return Greeting(active, self.confiner.unavailable)

    def _reap(self, pid: int) -> int:
        """End a worker, and return its exit code."""
        for kill in (os.kill, os.killpg):
            with suppress(ProcessLookupError):
                kill(pid, signal.SIGKILL)
        _, status = os.waitpid(pid, 0)
        scratch = self.scratch.pop(pid)
        try:
            shutil.rmtree(scratch)
        except (OSError, RecursionError):  # folders nested deeply, or made unreadable
            subprocess.run(["chmod", "-R", "u+rwx", scratch], check=False)
            subprocess.run(["rm", "-rf", scratch], check=False)
        return os.waitstatus_to_exitcode(status)
