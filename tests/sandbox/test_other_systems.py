"""The launcher and the meter that macOS and Windows get. .ci/windows runs these under Wine too."""

import os
import signal
import subprocess
import sys
from contextlib import closing
from textwrap import dedent

import psutil
import pytest

from marginkit.assignment.layout import open_assignment
from marginkit.intake.files import SubmissionFiles
from marginkit.program.reader import read_program
from marginkit.sandbox.host.faults import CallFailed
from marginkit.sandbox.host.launcher import SpawnLauncher
from marginkit.sandbox.host.policies import policy_for
from marginkit.sandbox.host.session import Session
from tiny import write_course

WORK = b"""
import os, time
def double(x):
    if x == "nap":
        time.sleep(0.3)
    hoard = []
    while x == "hoard" and len(hoard) < 40:
        hoard.append(b"x" * 2**23)
        time.sleep(0.001)
    while x == "spin":
        pass
    return os.getpid()
"""


def session_in(course):
    assignment = open_assignment(course)
    program = read_program(SubmissionFiles({"numbers_task.py": WORK}), assignment)
    launcher = SpawnLauncher(policy_for(assignment, "off"))
    return launcher, Session(launcher, program, {}, 1)


@pytest.fixture(scope="module")
def tiny_course(tmp_path_factory):
    return write_course(tmp_path_factory.mktemp("course"), more_manifest="[limits]\nmemory_mb = 99")


def test_time_and_memory_are_measured_from_outside(tiny_course):
    launcher, session = session_in(tiny_course)
    with closing(launcher), closing(session):
        pid, seconds = session.timed("double", ["nap"], 5)
        assert seconds < 0.2
        with pytest.raises(CallFailed, match="more memory"):
            session.call("double", ["hoard"], {}, 20)
        assert not psutil.pid_exists(pid)
        with pytest.raises(CallFailed, match="did not finish"):
            session.call("double", ["spin"], {}, 0.1)


def test_a_spare_worker_that_was_killed_is_replaced(tiny_course):
    launcher, session = session_in(tiny_course)
    with closing(launcher), closing(session):
        launcher._spare._child.kill()
        launcher._spare._child.wait()
        assert session.call("double", [1], {}, 5)


# It stands for a notebook's kernel. The stop button signals the kernel's whole group.
KERNEL = """
    import os, signal, sys
    from pathlib import Path
    from test_other_systems import session_in
    launcher, session = session_in(Path(sys.argv[1]))
    worker = session.call("double", [1], {}, 5)
    if hasattr(os, "killpg"):
        signal.signal(signal.SIGINT, lambda *_: None)
        os.killpg(0, signal.SIGINT)
    assert session.call("double", ["nap"], {}, 5) == worker
    send = session.start()._channel.send
    session.start()._channel.send = lambda message: (send(message), print(worker, flush=True))
    session.call("double", ["spin"], {}, 60)
"""


def test_a_worker_survives_the_stop_button_but_not_its_kernel(tiny_course):
    command = [sys.executable, "-c", dedent(KERNEL), tiny_course]
    paths = [os.path.dirname(__file__), *sys.path]  # noqa: PTH120
    env = os.environ | {"PYTHONPATH": os.pathsep.join(paths)}
    with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, start_new_session=True) as run:
        worker = psutil.Process(int(run.stdout.readline()))
        run.send_signal(signal.SIGTERM)
    try:
        worker.wait(timeout=15)
    except psutil.TimeoutExpired:
        is_over = worker.status() == psutil.STATUS_ZOMBIE  # some containers reap no orphan
        worker.kill()
        assert is_over
