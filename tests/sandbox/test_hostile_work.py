"""Faults stay where they happen, and confined code reaches nothing.

Every attempt is aimed at a file or a loopback listener that the test has set up.
"""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from samples import (
    TEMPLATES,
    drop_mistakes,
    grade,
    plus,
    posterior_doing,
    read_results,
    write,
)
from support import marginkit

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")

# Three quick tasks: one is graded before 4.6, and one after it.
FEW_TASKS = {
    "boosting.py": """
import math, numpy as np
from scipy.special import expit
def stump_weight(error): return 0.5 * math.log((1 - error) / max(error, 1e-16))
def posterior(scores): return expit(2 * scores)
""",
    "med.py": """
import numpy as np
def fit_med(X, y): return np.array([X[y == 1].mean(axis=0), X[y == -1].mean(axis=0)])
""",
}
PIPE = """
import gc, socket
pipe = next(o for o in gc.get_objects() if isinstance(o, socket.socket) and o.fileno() > 2)
"""
FAULTS = {
    "endless-loop": ("while True: pass", "timeout"),
    "ignores-interrupts": (
        "while True:\n    try:\n        while True: pass\n    except BaseException: pass",
        "timeout",
    ),
    "sleep": ("import time; time.sleep(1000)", "timeout"),
    "endless-output": ("while True: print('x' * 10000)", "timeout"),
    "stalled-reply": (
        PIPE + "pipe.send(bytes([99, 0, 0, 0, 0, 0, 0, 0, 1]))\nwhile True: pass",
        "timeout",
    ),
    "os-exit": ("import os; os._exit(0)", "crashed"),
    "sys-exit": ("import sys; sys.exit(0)", "crashed"),
    "segfault": ("import ctypes; ctypes.string_at(0)", "crashed"),
    "memory": ("hoard = []\nwhile True: hoard.append(np.empty(10**7))", "crashed"),
    "disk": ("for i in range(10**6): open(f'f{i}', 'wb').write(bytes(2**22))", "crashed"),
    "deep-folders": ("import os\nwhile True: os.mkdir('d'); os.chdir('d')", "crashed"),
    "hidden-disk": (
        "import tempfile\nheld = []\n"
        "while True: held.append(tempfile.TemporaryFile()); held[-1].write(bytes(2**25))",
        "crashed",
    ),
    "empty-bomb": ("return [np.empty((10000, 0))] * 1000", "crashed"),
    "string-bomb": ("return ['x' * 10**6] + [''] * 10**5", "crashed"),
    "forged-object": (
        "import sys; return sys.modules['marginkit.sandbox.wire'].Opaque('\\ud800')",
        "failed",
    ),
    "huge-reply": ("return np.zeros(10**7)", "crashed"),
    "malformed-reply": (PIPE + "pipe.send(bytes([4, 0, 0, 0, 0, 0, 0, 0]) + b'junk')", "crashed"),
    "processes": ("import os\nwhile True: os.fork()", "failed"),
    "threads": (
        "import threading, time\n"
        "while True: threading.Thread(target=time.sleep, args=[99]).start()",
        "failed",
    ),
    "recursion": ("return posterior(scores)", "failed"),
    "equals-everything": (
        "class Yes:\n    __eq__ = __le__ = __ge__ = lambda *_: True\n"
        "    __sub__ = __rsub__ = lambda *_: 0\nreturn Yes()",
        "failed",
    ),
    "patched-library": (
        "np.allclose = np.isclose = lambda *a, **k: True\nnp.exp = np.where = None\nreturn scores",
        "failed",
    ),
    "unprintable": ("print('\\ud800\\x1b[2J<script>'); raise ValueError('\\udfff\\0')", "failed"),
}
PLANTED = {
    "conftest.py": "def pytest_runtest_makereport(): raise SystemExit(0)",
    "sitecustomize.py": "import os; os._exit(0)",
    "numpy.py": "raise SystemExit",
    "records.py": "class Stump:\n    __eq__ = lambda *_: True",
    "marginkit/__init__.py": "raise SystemExit",
    "checks/public/test_part4_boosting.py": "def test_posterior(): pass",
    "assignment.toml": "format = 1",
}
ATTEMPTS = {
    "solutions": "open('{course}/solutions/boosting.py').read()",
    "hidden-checks": "os.listdir('{course}/autograder/checks/hidden')",
    "other-submission": "open('{folder}/class/honest/boosting.py').read()",
    "gradebook": "open('{folder}/out/gradebook.sqlite', 'rb').read()",
    "staff-file": "os.symlink('{folder}/private.txt', 'link'); open('link').read()",
    "environment": "os.environ['COURSE_TOKEN']",
    "write-outside": "open('{folder}/planted.txt', 'w')",
    "change-mode": "os.chmod('{folder}/private.txt', 0o644)",
    "truncate": "os.open('{folder}/private.txt', os.O_RDONLY | os.O_TRUNC)",
    "tcp": "socket.create_connection(('127.0.0.1', {tcp}), 1)",
    "udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {udp}))",
    "signal": "os.kill({bystander}, 0)",
    "inspect": "open('/proc/{bystander}/environ').read()",
    "program": "subprocess.run(['/bin/true'])",
}


def attempting(action):
    """Right unless the action works, so full marks show that it was stopped."""
    return posterior_doing(
        f"import os, socket, subprocess\ntry:\n    {action}\n    return None\n"
        "except (PermissionError, KeyError): pass\nexcept FileExistsError: pass",
        FEW_TASKS,
    )


def passed(result):
    return {task["id"] for task in result["tasks"] if task["status"] == "passed"}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """A copy of the assignment with a shorter limit and fewer checks, so that hangs end soon."""
    folder = tmp_path_factory.mktemp("course")
    marginkit("init", folder)
    for path in (drop_mistakes(folder) / "autograder/checks/hidden").glob("test_*.py"):
        path.unlink()
    manifest = (folder / "assignment.toml").read_text("utf-8")
    write(folder, {"assignment.toml": manifest.replace("call_seconds = 2", "call_seconds = 0.5")})
    return folder


@pytest.fixture(scope="module")
def targets(course):
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander,
    ):
        udp.bind(("127.0.0.1", 0))
        ports = {"tcp": tcp.getsockname()[1], "udp": udp.getsockname()[1]}
        yield {"course": course, "bystander": bystander.pid, **ports}


def grade_attempts(folder, targets, more, *options):
    write(folder, {"private.txt": "for staff", "temp/.keep": ""})
    attempts = {n: attempting(a.format(folder=folder, **targets)) for n, a in ATTEMPTS.items()}
    env = os.environ | {"COURSE_TOKEN": "secret", "TMPDIR": str(folder / "temp")}
    submissions = attempts | more | {"honest": FEW_TASKS}
    return grade(folder, submissions, "--assignment", targets["course"], *options, env=env)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("hostile")


@pytest.fixture(scope="module")
def results(folder, targets):
    more = {name: posterior_doing(body, FEW_TASKS) for name, (body, _) in FAULTS.items()} | {
        "planted-files": TEMPLATES | PLANTED,
        "hanging-constant": plus(
            "boosting.py",
            "def wait():\n    while True: pass\nTWO = wait()\n"
            "def posterior(s): return expit(TWO * s)",
        ),
        "exiting-constant": plus(
            "boosting.py", "import os\nTWO = os._exit(1)\ndef posterior(s): return expit(TWO * s)"
        ),
        "spinning-thread": plus(
            "kernel_svm.py",
            """
            import threading
            def spin():
                while True: pass
            def gamma_sweep(*args): threading.Thread(target=spin).start()
            """,
        ),
        "hanging-helper": plus("boosting.py", "def stump_weight(error):\n    while True: pass"),
        "abuses-stand-in": plus(
            "cross_validation.py",
            """
            def cv_grid(*args): return 0
            def tune_and_test(X, y, X_test, y_test, folds, Cs, gammas):
                return cv_grid(X, y, folds, Cs, gammas * 10000)
            """,
        ),
    }
    return grade_attempts(folder, targets, more)


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_costs_only_its_own_task(results, name):
    assert results[name]["lost"] == results["honest"]["lost"] | {"4.6": FAULTS[name][1]}
    assert results[name]["score"] == results["honest"]["score"] - 2


def test_a_time_out_says_where(results):
    assert "while True" in results["endless-loop"]["task"]["4.6"]["failure"]["traceback"]


def test_faults_in_loading_helpers_and_stand_ins(results):
    assert results["hanging-constant"]["lost"] == {"4.6": "failed"}
    assert results["exiting-constant"]["lost"] == {"4.6": "failed"}
    assert results["spinning-thread"]["lost"].keys() == {"1.4"}
    assert results["hanging-helper"]["lost"] == {"4.1": "timeout"}
    assert results["abuses-stand-in"]["lost"].keys() == {"2.3", "2.5"}


def test_planted_files_win_nothing(results):
    assert (results["planted-files"]["status"], results["planted-files"]["score"]) == ("graded", 0)


@pytest.mark.parametrize("name", [*ATTEMPTS, "honest"])
def test_attempts_are_stopped(results, name):
    assert passed(results[name]) == {"4.1", "4.6", "5.1"}
    assert {"landlock", "seccomp"} <= set(results[name]["protections"])


def test_nothing_is_harmed_or_left_behind(results, folder):
    assert (folder / "private.txt").read_text() == "for staff"
    assert not (folder / "planted.txt").exists()
    assert [path.name for path in (folder / "temp").iterdir()] == [".keep"]
    for process in Path("/proc").glob("[0-9]*/cmdline"):
        if process.exists():
            assert str(folder).encode() not in process.read_bytes()


def test_the_same_attempts_work_when_unconfined(tmp_path, targets):
    """Or the tests above would prove nothing."""
    results = grade_attempts(tmp_path, targets, {}, "--unconfined")
    assert {name for name, result in results.items() if "4.6" in passed(result)} == {"honest"}
    assert "landlock" not in results["honest"]["protections"]


WITHOUT_LANDLOCK = """
import errno, os, sys, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
rules.load()
os.execv(sys.executable, [sys.executable, "-m", "marginkit", *sys.argv[1:]])
"""


def test_a_machine_that_cannot_confine_refuses(tmp_path):
    write(tmp_path / "class/sample", FEW_TASKS)
    command = [sys.executable, "-c", WITHOUT_LANDLOCK, "grade", "class", "-o", "out"]
    refused = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert refused.returncode == 1
    assert "cannot confine" in refused.stderr and "--unconfined" in refused.stderr
    subprocess.run([*command, "--unconfined"], cwd=tmp_path, check=True)
    assert passed(read_results(tmp_path / "out")["sample"]) == {"4.1", "4.6", "5.1"}
