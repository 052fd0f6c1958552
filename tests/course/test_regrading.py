"""After an edit to the checks, only the tasks that it can affect are run, to the same result."""

import re
import subprocess
import sys
from textwrap import dedent
from types import ModuleType

import pytest

from marginkit.assignment.layout import open_assignment
from marginkit.checking.digests import UNKNOWN, check_digests
from marginkit.grading.state import may_keep_state
from marginkit.intake.files import SubmissionFiles
from marginkit.program.reader import read_program
from samples import SOLUTIONS, read_results, write
from support import ROOT, marginkit
from tiny import DOUBLE, QUADRUPLE, RIGHT, write_course

CLASS = {
    "right": RIGHT,
    "wrong-at-90": "def double(x):\n    return 2 * x + (x == 90)\n" + QUADRUPLE,
    # Once 1.1 fails, the reference stands in for it, so 1.2 may fare differently.
    "wrong-at-91": "def double(x):\n    return 2 * x + (x in (14, 91))\n"
    "def quadruple(x):\n    return double(double(x)) + (x == 8)\n",
    "fails-1.2": f"{DOUBLE}def quadruple(x):\n    return double(x)\n",
    "remembers": "SEEN = []\ndef double(x):\n    SEEN.append(x)\n    return 2 * x\n"
    "def quadruple(x):\n    return 4 * x + (90 in SEEN)\n",
}
RUN_WHOLE = ("wrong-at-91", "remembers")
NOTING_TASKS = """
from marginkit.cli import main
from marginkit.grading.submission import SubmissionRun

def noting(run, id, grade=SubmissionRun._grade):
    print("ran", id, "of", run._session.program.work.files["numbers_task.py"].split()[-1].decode())
    return grade(run, id)

SubmissionRun._grade = noting
main()
"""


def test_a_regrade_runs_less_and_scores_as_a_fresh_run_does(tmp_path):
    course = write_course(tmp_path / "course")
    for name, code in CLASS.items():
        write(tmp_path / "class" / name, {"numbers_task.py": f"{code}# {name}"})
    marginkit("grade", "../class", "-o", "../kept", "-j1", cwd=course)
    hidden = course / "autograder/checks/hidden/test_unseen.py"
    hidden.write_text(hidden.read_text().replace("(8,)]", "(8,), (90,), (91,)]", 1))
    held = marginkit("export", "../kept", "--format", "csv", cwd=course, status=1)
    assert "marginkit grade" in held

    command = [sys.executable, "-c", NOTING_TASKS, "grade", "../class", "-o", "../kept", "-j1"]
    output = subprocess.check_output([*command, "--scores-only"], cwd=course, encoding="utf-8")
    ran = {name: re.findall(f"ran (.+) of {name}", output) for name in CLASS}
    assert ran == {name: ["1.1", "1.2"] if name in RUN_WHOLE else ["1.1"] for name in CLASS}

    marginkit("grade", "-o", "../kept", "-j1", cwd=course)
    marginkit("export", "../kept", "--format", "csv", cwd=course)
    marginkit("grade", "../class", "-o", "../fresh", "-j1", cwd=course)
    kept, fresh = read_results(tmp_path / "kept"), read_results(tmp_path / "fresh")
    assert {name: kept[name]["tasks"] for name in CLASS} == {n: fresh[n]["tasks"] for n in CLASS}
    assert fresh["wrong-at-90"]["lost"] == {"1.1": "failed"}


def test_of_a_task_that_passed_only_the_changed_checks_are_run(tmp_path):
    noting = """
    @task("1.1")
    @cases({{"old": [(20,)], "new": [({},)]}})
    def test_noting(submission, case):
        assert submission.double(*case) == 2 * case[0]
        print("passed", *case)
    """
    write(tmp_path / "class/right", {"numbers_task.py": RIGHT})
    for number in (21, 220):
        course = write_course(tmp_path / "course", noting.format(number))
        output = marginkit("grade", "../class", "-o", "../grades", cwd=course)
    assert re.findall(r"passed (\d+)", output) == ["220"]
    task = read_results(tmp_path / "grades")["right"]["task"]["1.1"]
    assert [check["title"] for check in task["checks"]] == ["small", "large", "old", "new"]


CHECKS = """
    import functools
    import numpy as np
    from checks import judge
    rng = np.random.default_rng(0)
    FIRST = [rng.random(2)]
    SECOND = [rng.random(3)]
    class Pair:
        def total(self): return SIZE + 0
    SIZE = 5
    @functools.cache
    def large(): return 1000
    def first(): return judge.near(FIRST, large(), {"a", "b"})
    def second(): return judge.same(SECOND, Pair())
"""
JUDGE = """
    TOLERANCE = 1e-6
    def near(a, b, limit=7): return [abs(x - b) < TOLERANCE for x in a]
    def same(a, b): return a == b
"""
EDITS = {
    "a comment and a moved line": ("    SIZE = 5", "\n    # five\n    SIZE = 5", ""),
    "a case": ("random(3)", "random(4)", "second"),
    "a case that moves a shared generator": ("random(2)", "random(1)", "first second"),
    "a constant in a helper module": ("1e-6", "1e-7", "first"),
    "a default": ("limit=7", "limit=8", "first"),
    "a helper": ("a == b", "a != b", "second"),
    "a cached function": ("1000", "1001", "first"),
    "a constant that a method reads": ("SIZE = 5", "SIZE = 6", "second"),
    "a statement that could do anything": ("SIZE = 5", "SIZE = 5; np.geterr()", "first second"),
}


def digests(folder, monkeypatch, old="", new=""):
    for name, code in {"checks": "", "checks.judge": JUDGE, "checks.tasks": CHECKS}.items():
        module = ModuleType(name)
        module.__file__ = str(folder / f"{name}.py")
        write(folder, {f"{name}.py": (source := dedent(code.replace(old, new)))})
        monkeypatch.setitem(sys.modules, name, module)
        exec(compile(source, module.__file__, "exec"), vars(module))
    found = check_digests({"first": [module.first], "second": [module.second]})
    return {task: digest for task, (digest,) in found.items() if digest != UNKNOWN}


@pytest.mark.parametrize("name", EDITS)
def test_an_edit_changes_the_digests_of_the_tasks_that_it_reaches(name, tmp_path, monkeypatch):
    old, new, reached = EDITS[name]
    before, after = digests(tmp_path, monkeypatch), digests(tmp_path, monkeypatch, old, new)
    assert len(before) == len(after) == 2
    assert [task for task in before if before[task] != after[task]] == reached.split()


def test_checks_that_hide_what_they_use_have_no_digest(tmp_path, monkeypatch):
    assert list(digests(tmp_path, monkeypatch, "a == b", "globals()['near'](a, b)")) == ["first"]


KEEPING = [
    "SEEN = {}\ndef double(x): return SEEN.setdefault(x, 2 * x)",
    "N = 0\ndef double(x):\n    global N\n    N += 1",
    "def double(x, seen=[]): return 2 * x",
    "twice = lambda x, seen=[]: 2 * x\ndef double(x): return twice(x)",
    "def double(x):\n    double.last = x",
    "def double(x):\n    double.__dict__['last'] = x",
    "def double(x):\n    setattr(double, 'last', x)",
    "import functools\n@functools.cache\ndef double(x): return [x]",
    "class Box:\n    items = []\ndef double(x): return Box.items",
    "import numpy as np\ndef double(x): return np.random.random()",
    "import numpy as np\ndef double(x): return np.random.default_rng().random()",
    "from numpy import random as chance\ndef double(x): return chance.rand()",
    "from numpy import *\ndef double(x): return random.rand()",
    "from numpy.random import rand\ndef double(x): return rand()",
    "import numpy as np\ndef double(x): np.seterr(all='raise')",
    "import warnings\ndef double(x): warnings.simplefilter('error')",
    "import functools\ndef twice(x): return [x]\ndouble = functools.cache(twice)",
    "import random\ndef double(x): return random.choice([x])",
    "def double(x):\n    import time\n    return time.time()",
    "from scipy.stats import norm\ndef double(x): return norm.rvs()",
    "from sklearn.utils import shuffle\ndef double(x): return shuffle(x)",
    "import sklearn\ndef double(x): return sklearn.utils.shuffle(x)",
    "import numpy as np\nROOM = np.zeros(9)\ndef double(x): return ROOM",
    "def double(x): open('last', 'w').write(str(x))",
]
PLAIN = [
    "import numpy as np\nEPS = np.finfo(float).eps\ndef double(x): return x + EPS",
    "from scipy import spatial\ndef double(x): return spatial.distance.cdist(x, x)",
    "from functools import reduce\ndef double(x): return reduce(max, x)",
    "twice = lambda x: [2 * x].__getitem__(0)\ndef double(x): return twice(x)",
    DOUBLE + "results = [double(n) for n in range(9)]",
    "TWO = -(-2.0)\ndef double(x, by=TWO): return by * x",
    "import numpy as np\ndef double(x, rng: np.random.Generator): return rng.random()",
    "class Box:\n    def __init__(self, x): self.x = x\ndef double(x): return Box(x)",
]


def test_code_that_could_keep_state_is_told_from_plain_code(tmp_path):
    assignment = open_assignment(write_course(tmp_path))
    for code in KEEPING + PLAIN:
        program = read_program(SubmissionFiles({"numbers_task.py": code.encode()}), assignment)
        assert may_keep_state(program, ["scipy.special", "sklearn.svm"]) == (code in KEEPING), code


def test_the_shipped_solutions_keep_no_state():
    work = SubmissionFiles({name: code.encode() for name, code in SOLUTIONS.items()})
    program = read_program(work, open_assignment(ROOT))
    assert not may_keep_state(program, program.libraries)


def test_every_shipped_check_has_a_digest_that_is_the_same_in_each_process():
    script = (
        "from marginkit.assignment.layout import open_assignment as course\n"
        "from marginkit.checking import digests, suite\n"
        "found = digests.check_digests(suite.collect(course(), with_hidden=True))\n"
        "print(*sum(found.values(), []))"
    )
    first, second = (
        subprocess.check_output([sys.executable, "-c", script], cwd=ROOT).split() for _ in range(2)
    )
    assert first == second
    assert len(set(first)) == len(first) > 400 and UNKNOWN.encode() not in first
