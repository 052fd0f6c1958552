"""Code that is right when Python runs it earns its points. Otherwise the cause is named."""

import random
import sys
from textwrap import dedent
from unittest import mock

import pytest

from marginkit.assignment.layout import open_assignment
from marginkit.grading.start import open_grader
from marginkit.intake.files import SubmissionFiles
from marginkit.sandbox.host.policies import policy_for
from samples import notebook
from tiny import DOUBLE, QUADRUPLE, RIGHT, write_course

FILE = "numbers_task.py"


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    limits = "\n[limits]\ncall_seconds = 0.25\n"
    assignment = open_assignment(write_course(tmp_path_factory.mktemp("tiny"), "", limits))
    with open_grader(assignment, policy_for(assignment, "if-available")) as grader:

        def grade(files, **more):
            files = {FILE: files} if isinstance(files, str) else files
            work = SubmissionFiles({n: dedent(text).encode() for n, text in files.items()}, **more)
            result = grader.grade(work)
            assert result.status == "graded", result.message
            return result

        yield grade


def scores(result):
    return [task.score for task in result.tasks]


def times(factor):
    return f"def double(x):\n    return ({factor}) * x\n{QUADRUPLE}"


# Each takes the value V, and makes it the value of its expression. N stands for a fresh name.
INDIRECTIONS = [
    ("N = V", "N"),
    ("N = {}\nN['k'] = V", "N['k']"),
    ("N = {'k': 0}\ndef set_N(table): table['k'] = V\nset_N(N)", "N['k']"),
    ("N = 0\ndef set_N():\n    global N\n    N = V\nset_N()", "N"),
    ("N = [0]\nalias_N = N\nalias_N[0] = V", "N[0]"),
    ("N = []\n_ = [N.append(v) for v in [V]]", "N[0]"),
    ("class N: k = 0\nsetattr(N, 'k', V)", "N.k"),
    ("globals()['N'] = V", "N"),
    ("N = V", "globals()['N']"),
    ("N = V", "eval('N')"),
    ("exec('N = ' + str(V))", "N"),
    ("print(N := V)", "N"),
    ("for N in [0, V]: pass", "N"),
    ("N = {0: 0, 1: V}\ndel N[0]", "min(N.values())"),
    ("N = []\n@N.append\ndef get_N(): return V", "N[0]()"),
    (
        "import functools\n@functools.singledispatch\ndef N(x): return 0\n"
        "@N.register\ndef _(x: int): return V",
        "N(1)",
    ),
    (
        "class N:\n    def __init_subclass__(cls): N.k = cls.k\nclass Sub_N(N): k = V",
        "N.k",
    ),
    ("import os\nos.environ['N'] = str(V)", "int(os.environ['N'])"),
    ("import math\nmath.N = V", "math.N"),
    ("with open('N.txt', 'w') as N: N.write(str(V))", "int(open('N.txt').read())"),
    ("import numpy\nN = numpy.zeros(1)\nnumpy.add(N, V, out=N)", "int(N[0])"),
    ("N = [0]\ntry: 1 / 0\nexcept ZeroDivisionError: N[0] = V", "N[0]"),
]
SCRATCH = ["print(double(3))", "results = [quadruple(n) for n in range(3)]", "import json", ""]


def generated_program(rng, first):
    lines, value = [], "2"
    for depth, (set_up, expression) in enumerate(
        [first, *rng.sample(INDIRECTIONS, rng.randint(0, 2))]
    ):
        name = f"n{depth}_{rng.randrange(10**6)}"
        lines.append(set_up.replace("N", name).replace("V", value))
        value = expression.replace("N", name)
    lines.insert(rng.randint(0, len(lines)), times(value))
    return "\n".join([*lines, rng.choice(SCRATCH)])


def test_a_right_program_passes_whatever_indirection_sets_up_its_constant(
    grade, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    rng = random.Random(14)
    for first in INDIRECTIONS * 2:
        program = generated_program(rng, first)
        with mock.patch.dict("os.environ"), mock.patch.dict(vars(sys.modules["math"])):
            exec(program, namespace := {"__name__": "plain"})
            assert namespace["quadruple"](1) == 4
        result = grade(program)
        assert scores(result) == [2, 4], program
        assert not any(task.stood_in or task.hint for task in result.tasks), program


CONFIGURED = "TABLE = [0]\ndef configure(table): table[0] = 2\n" + times("TABLE[0]")
RIGHT_IN_PYTHON = {
    "imported-for-its-effect": {
        FILE: f"import table, fill\n{times('table.VALUES[0]')}",
        "table.py": "VALUES = []",
        "fill.py": "import table\ntable.VALUES.append(2)",
    },
    "star-import-replaces-a-default": {
        FILE: f"TWO = 0\nfrom config import *\n{times('TWO')}",
        "config.py": "TWO = 2",
    },
    "imported-inside-for-its-effect": {
        FILE: f"import table\ndef two():\n    import fill\n    return table.K\n{times('two()')}",
        "table.py": "K = 0",
        "fill.py": "import table\ntable.K = 2",
    },
    "computed-module-name": {FILE: times("__import__('con' + 'fig').K"), "config.py": "K = 2"},
    "file-that-is-executed": {FILE: f"exec(open('k.py').read())\n{times('K')}", "k.py": "K = 2"},
    "computed-file-name": {FILE: times("int(open('tw' + 'o.txt').read())"), "two.txt": "2"},
    "set-up-that-calls-a-task": {FILE: f"{CONFIGURED}TABLE[0] = double(5) + 2"},
    "set-up-under-main": {FILE: f"{CONFIGURED}if __name__ == '__main__':\n    configure(TABLE)"},
    "replaced-by-a-factory": {
        FILE: f"{times(0)}def make(): return lambda x: 2 * x\ndouble = make()"
    },
    "among-scratch-that-hangs": {
        FILE: CONFIGURED + "while True: pass\n" * 9 + "configure(TABLE)\ndouble = double(1)"
    },
    "before-more-hangs-than-are-allowed": {
        FILE: f"{CONFIGURED}TABLE[0] = double(5) + 2\n" + "while True: pass\n" * 9
    },
    "bytes-to-stdout": {
        FILE: "import io, sys\n"
        + times("sys.stdout.buffer.write(b'ab') * (sys.stdout.encoding == 'utf-8')")
    },
    "stdout-wrapped-anew": {
        FILE: "import io, sys\ndef double(x):\n"
        "    sys.stdout = io.TextIOWrapper(sys.stdout.buffer, encoding='utf-8')\n"
        f"    print('é', file=sys.stderr, flush=True)\n    return 2 * x\n{QUADRUPLE}"
    },
    "copying-files": {
        FILE: "import shutil\ndef two():\n"
        "    shutil.copy('data/two.txt', 'data/b')\n    shutil.copy2('data/b', 'data/c')\n"
        "    shutil.copytree('data', 'again', dirs_exist_ok=True)\n"
        f"    return int(open('again/c').read())\n{times('two()')}",
        "data/two.txt": "2",
    },
}


@pytest.mark.parametrize("name", RIGHT_IN_PYTHON)
def test_right_in_python(grade, name):
    result = grade(RIGHT_IN_PYTHON[name])
    assert scores(result) == [2, 4], (result.tasks[0].message, result.notes)


def test_the_student_is_not_told_that_a_needed_statement_was_skipped(grade):
    assert "that no task needs" in " ".join(grade(f"{RIGHT}print(1)").notes)
    assert "that no task needs" not in " ".join(grade(f"{CONFIGURED}configure(TABLE)").notes)


def test_a_wrong_function_is_shown_the_failure_that_python_gives(grade):
    task = grade(f"TABLE = []\nTABLE.append(3)\n{times('TABLE[0]')}").tasks[0]
    assert task.message.startswith("Not twice as much.")


# name: (files, words in the cause)
WRONG_IN_PYTHON = {
    "defined-twice": (
        {FILE: f"{DOUBLE}\ndef double(x, y):\n    return x + y"},
        f"{FILE}, line 4 defines double again",
    ),
    "helper-defined-twice": (
        {FILE: f"def two(): return 2\ndef two(): return 3\n{times('two()')}"},
        f"{FILE}, line 2 defines two again",
    ),
    "star-import": (
        {"w.ipynb": notebook([times("max(2, 1)"), "from numpy import *"])},
        "import *\" at w.ipynb, cell 2, line 1 replaces Python's own max",
    ),
    "later-constant": (
        {"w.ipynb": notebook(["K = 2", times("K"), "K = 5\nprint(double(1))"])},
        "w.ipynb, cell 3, line 1 changes K",
    ),
    "helper-in-markdown": (
        {"w.ipynb": notebook([("markdown", "def two():\n    return 2"), times("two()")])},
        "two is defined in w.ipynb, cell 1, which is a markdown cell",
    ),
    "data-file-in-another-case": (
        {FILE: f"K = int(open('two.txt').read())\n{times('K')}", "Two.TXT": "2"},
        "asks for two.txt, and the file is called Two.TXT",
    ),
    "module-in-another-case": (
        {FILE: f"from helpers import K\n{times('K')}", "Helpers.py": "K = 2"},
        "asks for helpers, and the file is called Helpers.py",
    ),
}


@pytest.mark.parametrize("name", WRONG_IN_PYTHON)
def test_wrong_in_python_is_not_repaired_and_its_cause_is_named(grade, name):
    files, words = WRONG_IN_PYTHON[name]
    task = grade(files).tasks[0]
    assert task.score == 0
    assert words in task.hint
    assert task.edit is None or name == "defined-twice"


def test_an_innocent_second_definition_is_not_blamed(grade):
    assert grade(times(3) + times(5)).tasks[0].hint is None


def test_staff_are_told_of_copies_that_compete(grade):
    stale = grade({FILE: RIGHT, f"final/{FILE}": times(3)})
    assert (scores(stale), stale.warnings, stale.doubts) == ([2, 4], [], [])

    better_elsewhere = grade({FILE: times(3), f"final/{FILE}": RIGHT})
    assert (scores(better_elsewhere), better_elsewhere.doubts) == ([0, 4], [])
    assert "would earn 2 more" in better_elsewhere.warnings[0]

    lucky, unlucky = (
        grade({"a.py": a, "b.py": b}) for a, b in [(RIGHT, times(3)), (times(3), RIGHT)]
    )
    assert (scores(lucky), len(lucky.warnings), lucky.doubts) == ([2, 4], 1, [])
    assert "a.py and b.py differ in 1.1, and a.py was graded" in unlucky.doubts[0]


def test_code_that_could_not_be_read_is_a_doubt_while_a_task_is_missing(grade):
    assert grade(RIGHT, skipped=("lab.ipynb",)).doubts == []
    assert "lab.ipynb could not be read" in grade(DOUBLE, skipped=("lab.ipynb",)).doubts[0]
    assert "1.2" in grade({FILE: DOUBLE, "lab.ipynb": notebook([RIGHT])[:-9]}).doubts[0]
