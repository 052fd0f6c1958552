"""Which code the reader takes, and what it leaves out. The code is loaded in this process."""

import sys
from contextlib import chdir
from textwrap import dedent
from unittest import mock

import pytest

from marginkit.assignment.layout import open_assignment
from marginkit.intake.files import SubmissionFiles
from marginkit.program.reader import Unreadable, read_program
from marginkit.program.statements import Extent
from marginkit.sandbox.host.session import plan_for
from marginkit.sandbox.worker.loader import Loader
from samples import SOLUTIONS, TEMPLATES, notebook, parts
from support import ROOT

ASSIGNMENT = open_assignment(ROOT)
STUB = "def posterior(scores):\n    raise NotImplementedError\n"
BROKEN = "def posterior(scores):\n    return (\n"


def returning(value):
    return f"def posterior(scores):\n    return {value}\n"


RIGHT, WRONG = returning(1), returning(0)


def read(files, extent=Extent.NEEDED):
    contents = {n: c if isinstance(c, bytes) else dedent(c).encode() for n, c in files.items()}
    return read_program(SubmissionFiles(contents), ASSIGNMENT, extent=extent)


@pytest.fixture
def value(tmp_path):
    def load_and_call(program):
        loader = Loader(plan_for(program), stand_in=print)
        with mock.patch.dict(sys.modules), chdir(tmp_path):
            for name in loader.plan.import_names.keys() - sys.stdlib_module_names:
                sys.modules.pop(name, None)  # other tests import the solutions into this process
            try:
                loader.load()
                return loader.function("posterior")(0)
            finally:
                loader.unload()

    return load_and_call


# name: (files whose posterior must return 1, words that the notes must hold)
UNTIDY = {
    "stub-beside-real": ({"boosting.py": STUB, "mine.py": RIGHT}, "Found in mine.py"),
    "stub-above-a-folder": ({"boosting.py": STUB, "a/boosting.py": RIGHT}, "in a/boosting.py"),
    "stub-after-real": ({"boosting.py": RIGHT + STUB}, "Passed over the unfinished posterior"),
    "stub-then-built": (
        {"boosting.py": f"{STUB}make = lambda: lambda s: 1\nposterior = make()"},
        "",
    ),
    "copy-in-final": (
        {"hw/boosting.py": RIGHT, "hw/final/boosting.py": WRONG},
        "Used hw/boosting.py, not hw/final/boosting.py",
    ),
    "other-name-beside": ({"boosting.py": RIGHT, "boosting_final.py": WRONG}, "Used boosting.py"),
    "backup-beside": ({"backup/boosting.py": WRONG, "src/boosting.py": RIGHT}, "Used src/"),
    "numbered-copies": ({"boosting-1.py": WRONG, "boosting-2.py": RIGHT}, "Used boosting-2.py"),
    "public-checks": ({"mine.py": RIGHT, "checks/public/boosting.py": WRONG}, "Found in mine.py"),
    "renamed-import": (
        {
            "stumps-1.py": "ONE = 1\ndef stump_predict(stump, X): return X",
            "boosting-1.py": f"from stumps import ONE\n{returning('ONE')}",
        },
        "Found in stumps-1.py",
    ),
    "package": (
        {"src/boosting.py": f"from src.records import Stump\n{returning('Stump(1, 0, 0)[0]')}"},
        "",
    ),
    "cp1252": (
        {"boosting.py": f"# café – crème\n{RIGHT}".replace("\n", "\r\n").encode("cp1252")},
        "",
    ),
    "utf-8-sig": ({"boosting.py": RIGHT.encode("utf-8-sig")}, ""),
    "utf-16": ({"boosting.py": RIGHT.encode("utf-16")}, ""),
    "tabs": ({"boosting.py": b"def posterior(s):\n    one = 1\n\treturn one"}, "a tab"),
    "markdown-cell": ({"w.ipynb": notebook([("markdown", RIGHT)])}, "read this markdown cell"),
    "code-beats-markdown": ({"w.ipynb": notebook([RIGHT, ("markdown", WRONG)])}, ""),
    "else-of-main": (
        {"boosting.py": f"if __name__ == '__main__': N = 0\nelse: N = 1\n{returning('N')}"},
        "",
    ),
    "only-under-main": ({"boosting.py": f"{returning('N')}if __name__ == '__main__': N = 1"}, ""),
    "data-beside-a-helper": (
        {
            "boosting.py": f"from lib.table import N\n{returning('N')}",
            "lib/table.py": "import pathlib\n"
            "N = int(pathlib.Path(__file__).with_name('n.txt').read_text())",
            "lib/n.txt": "1",
        },
        "",
    ),
    "file-in-another-case": (
        {"boosting.py": returning("len('rows.txt') - 7"), "Rows.txt": ""},
        "names rows.txt, and the file is Rows.txt",
    ),
    "broken-scratch": (
        {"boosting.py": f"{RIGHT}!ls\nD = [\n" + "[1, 2],\n" * 2000 + "]\nfor x in range(3)\n  x"},
        "expected ':'",
    ),
}


@pytest.mark.parametrize("name", UNTIDY)
def test_the_function_that_the_student_meant_is_loaded(name, value):
    files, words = UNTIDY[name]
    program = read(files)
    assert value(program) == 1
    assert words in " ".join(program.notes)


def test_a_syntax_error_in_the_expected_file_is_not_hidden_by_a_copy(value):
    program = read({"boosting.py": BROKEN, "final/boosting.py": RIGHT})
    with pytest.raises(SyntaxError, match=r"boosting\.py, line 2"):
        value(program)
    assert program.functions["posterior"].rivals == ("final/boosting.py",)


def test_copies_that_are_alike_do_not_compete():
    program = read({"a/boosting.py": RIGHT, "b/boosting.py": f"# mine\n{RIGHT}"})
    assert program.functions["posterior"].rivals == ()


def test_a_dropped_definition_keeps_its_own_lines():
    source = read({"w.ipynb": notebook(["a = 1\nb = 2", BROKEN])}).sources.read["w.ipynb"].source
    assert source.written.split("\n")[source.broken["posterior"].line - 1] == "    return ("


def test_each_extent_runs_more_and_experiments_come_last():
    lines = [
        "import time, absent_and_unused",
        "TABLE = {}",
        "def posterior(scores): return TABLE[0]",
        "TABLE.update({0: 1})",
        "time.sleep(100)",
        "print(posterior(TABLE))",
        "posterior = posterior(0)",
        "if __name__ == '__main__':",
        "    TABLE.clear()",
        "    print(posterior(1))",
    ]

    def run(extent):
        steps = read({"boosting.py": "\n".join(lines)}, extent).modules["boosting.py"].steps
        return [step.line for step in steps]

    assert run(Extent.NEEDED) == [2, 3]
    assert run(Extent.SET_UP) == [1, 2, 3, 4]
    assert run(Extent.IMPORTED) == [1, 2, 3, 4, 5, 6, 7]
    assert run(Extent.SCRIPT) == [1, 2, 3, 4, 5, 6, 7, 9]


def test_the_solutions_and_the_templates_have_no_scratch_work():
    for files in (SOLUTIONS, TEMPLATES):
        assert read(files).notes == []


# name: (files, words in the reason)
UNREADABLE = {
    "empty": ({"stumps.py": ""}, "empty"),
    "cut-short": ({"work.ipynb": notebook(parts())[:900]}, "cut short"),
    "picture": ({"stumps.py": b"\x89PNG\r\n\x1a\n\0\0\0" + bytes(range(256))}, "not a text file"),
    "another-assignment": ({"sorting.py": "def quicksort(xs): return xs"}, "None of the"),
    "too-long": ({"stumps.py": "def stump_predict(): pass\n" * 30_000}, "100,000 symbols"),
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_unreadable_with_the_reason(name):
    files, words = UNREADABLE[name]
    with pytest.raises(Unreadable, match=words):
        read(files)
