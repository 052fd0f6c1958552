"""Untidy but right work gets full marks, and a syntax error costs only its own function."""

import io
import tarfile
import zipfile

import pytest

from samples import (
    ALL_CODE,
    SOLUTIONS,
    TEMPLATES,
    edit,
    grade,
    notebook,
    parts,
    plus,
    posterior_doing,
    script,
)


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(files):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def under(folder, files):
    return {f"{folder}/{name}": content for name, content in files.items()}


SCRATCH = r"""
import torch, seaborn as sns
import matplotlib.pyplot as plt
%matplotlib inline
!pip install tqdm
#%% experiments
X = np.loadtxt(r"C:\Users\sample\data.txt")
rounds = int(input("rounds? "))
posterior = posterior(X)
print "finished"
plt.show()
import pdb; pdb.set_trace()
while True: pass
import sys; sys.exit()
"""
CONSTANTS = """
import json, os
from helpers.maths import logistic
SETTINGS = json.load(open(os.path.join(os.path.dirname(__file__), "settings.json")))
TABLE = {}
TABLE["factor"] = SETTINGS["factor"]
def set_up():
    global OFFSET
    OFFSET = 0
set_up()
for OFFSET in range(10**12): print(OFFSET)
def posterior(scores):
    return logistic(TABLE["factor"] * scores + OFFSET)
if __name__ == "__main__":
    TABLE["factor"] = 5
"""
POOLS = """
import multiprocessing, concurrent.futures, joblib
with multiprocessing.Pool(4) as pool: pool.map(abs, [1, 2])
with concurrent.futures.ProcessPoolExecutor() as pool: list(pool.map(abs, [1, 2]))
joblib.Parallel(n_jobs=2)(joblib.delayed(abs)(i) for i in [1, 2])
"""
# Each name must reach the task with the value 1.
ODD_CONSTANTS = """
EARLY = math.cos(0)
import math, statistics, time
from tqdm.auto import tqdm
HALVED = 4.0
while HALVED > 1: HALVED /= 2
PAIRED, DATA = 1, open("absent.csv")
 STRAY = 1
get_ipython().run_cell_magic("time", "", "TIMED = 1")
def posterior(scores):
    import absent_package
    from .late import LATE
    ones = [EARLY, HALVED, PAIRED, STRAY, TIMED, LATE, statistics.one(), statistics.mean([1])]
    return 0.5 + 0.5 * np.tanh(scores * max(slow for slow in tqdm(ones)) * min(ones))
slow = time.sleep(100)
max = 3
for _ in range(10**9): HALVED = posterior(HALVED)
"""
OWN_RECORDS = """
from dataclasses import dataclass
@dataclass
class Stump:
    dimension: int
    threshold: float
    polarity: int
"""

# name: (files, words that the notes must hold)
RIGHT = {
    "nested-archives": (
        {
            "a.tar.gz": tarred(
                {"b.zip": zipped(under("hw/final", SOLUTIONS) | {"__MACOSX/._a.py": "\0"})}
            )
        },
        "",
    ),
    "one-script": ({"homework 3 (final).py": script() + OWN_RECORDS}, "Found in homework 3"),
    "notebook": (
        {
            **TEMPLATES,
            "work.ipynb": notebook(
                [
                    "%%bash\nls",
                    "from stumps import *",
                    *parts()[:5],
                    ("markdown", parts()[5]),
                    *parts()[6:],
                    parts()[3],
                    ("markdown", "def posterior(scores):\n    return scores"),
                    "%%time\nwhile True: pass",
                    "oops((",
                ]
            ),
        },
        "cell 8: read this markdown cell as code",
    ),
    "renamed-files": (
        {
            name.replace(".py", "-1.py") if name != "sweep.py" else name: code
            for name, code in SOLUTIONS.items()
        },
        "Found in stumps-1.py",
    ),
    "stub-beside-real": (
        SOLUTIONS | {"med.py": TEMPLATES["med.py"], "my_med.py": SOLUTIONS["med.py"]},
        "my_med.py",
    ),
    "old-copy-beside": (
        SOLUTIONS
        | {
            "attempt.py": "def posterior(s): return s",
            "old/boosting.py": "def posterior(s): return s",
        },
        "Used boosting.py, not attempt.py",
    ),
    "scratch-work": (plus("boosting.py", SCRATCH), "that no task needs"),
    "constants-and-helpers": (
        plus("boosting.py", CONSTANTS)
        | {
            "settings.json": '{"factor": 2}',
            "helpers/__init__.py": "",
            "helpers/maths.py": "from .base import *\n"
            "def logistic(x): return ONE / (ONE + exp(-x))",
            "helpers/base.py": "from numpy import *\nONE = ones(1)[0]\ninput()",
        },
        "",
    ),
    "odd-constants": (
        plus("boosting.py", ODD_CONSTANTS)
        | {"statistics.py": "def one(): return 1", "late.py": "LATE = int('1')"},
        "Skipped 3 top-level statements",
    ),
    "package-beside-a-backup": (
        under("backup", edit("boosting.py", "expit(2 * scores)", "scores"))
        | under("src", edit("stumps.py", "from records ", "from src.records ")),
        "Used src/boosting.py, not backup/boosting.py",
    ),
    "encodings": (
        SOLUTIONS
        | {
            "med.py": ("# café – crème\n" + SOLUTIONS["med.py"])
            .replace("\n", "\r\n")
            .encode("cp1252"),
            "stumps.py": SOLUTIONS["stumps.py"].encode("utf-8-sig"),
            "boosting.py": SOLUTIONS["boosting.py"].encode("utf-16"),
        },
        "",
    ),
    "tabs": (edit("boosting.py", "    return probabilities", "\treturn probabilities"), "tab"),
    "old-python": (
        posterior_doing(
            'print "in", scores\nscores = scores.astype(np.float)\nimport pdb; pdb.set_trace()'
        ),
        "np.float",
    ),
    "plots-inside": (
        posterior_doing("import matplotlib.pyplot as plt\nplt.plot([1]); plt.show(); plt.close()"),
        "",
    ),
    "process-pools": (posterior_doing(POOLS), ""),
    "pandas-result": (
        plus(
            "med.py",
            "import pandas\nold = med_predict\n"
            "def med_predict(p, X): return pandas.Series(old(p, X))",
        ),
        "",
    ),
    "forbidden-but-unused": (
        plus(
            "stumps.py", "from sklearn.tree import DecisionTreeClassifier\nDecisionTreeClassifier()"
        ),
        "",
    ),
    "broken-scratch": (
        plus(
            "med.py",
            "!ls\nD = [\n"
            + "[1, 2],\n" * 2000
            + "]\nfor x in range(3)\n    print(x)\n'''\ndef fit_med(): 1\n'''",
        ),
        "expected ':'",
    ),
}

# name: (files, the tasks that are lost, words in the first one's message)
PARTLY = {
    "missing-bracket": (
        edit("boosting.py", "max(error, 1e-16)", "max(error, 1e-16"),
        {"4.1": "failed"},
        "boosting.py, line 18",
    ),
    "open-docstring": (
        edit("med.py", 'The result is (2, d).\n    """', "The result is (2, d)."),
        {"5.1": "failed"},
        "med.py, line",
    ),
    "error-in-a-cell": (
        {
            "w.ipynb": notebook([script(), "def extra(): pass", "x = 1\ndef unused(:"]).replace(
                "expit(2 * scores)", "expit(2 * * scores)"
            )
        },
        {"4.6": "failed"},
        "w.ipynb, cell 1, line",
    ),
    "merge-conflict": (
        edit("boosting.py", "    return probabilities", "<<<<<<< HEAD\n    return probabilities"),
        {"4.6": "failed"},
        "merge conflict",
    ),
    "returns-not-implemented": (
        edit("boosting.py", "    return probabilities", "    return NotImplementedError")
        | {"checks/public/judge.py": "def posterior(submission): return 1"},
        {"4.6": "missing"},
        "not written yet",
    ),
    "ready-made": (
        plus(
            "cross_validation.py",
            """
            def make_folds(n, k, rng):
                module = __import__("importlib").import_module("sklearn.model" + "_selection")
                return [f for _, f in module.KFold(k, shuffle=True).split(range(n))]
            """,
        ),
        {"2.1": "failed"},
        "sklearn.model_selection.KFold, which is not allowed",
    ),
}

UNREADABLE = {
    "empty": ({"stumps.py": ""}, "empty"),
    "cut-short": ({"work.ipynb": notebook(parts())[:900]}, "cut short"),
    "picture": ({"stumps.py": b"\x89PNG\r\n\x1a\n\0\0\0" + bytes(range(256))}, "not a text file"),
    "another-assignment": ({"sorting.py": "def quicksort(xs): return xs"}, "None of the"),
    "too-long": ({"stumps.py": "def stump_predict(): pass\n" * 30_000}, "100,000 symbols"),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    cases = RIGHT | PARTLY | UNREADABLE
    return grade(tmp_path_factory.mktemp("untidy"), {name: case[0] for name, case in cases.items()})


@pytest.mark.parametrize("name", RIGHT)
def test_full_marks(results, name):
    result = results[name]
    assert (result["lost"], result["score"]) == ({}, ALL_CODE), result["notes"]
    assert not any(task["stood_in"] for task in result["tasks"])
    assert RIGHT[name][1] in " ".join(result["notes"])


@pytest.mark.parametrize("name", PARTLY)
def test_only_the_broken_function_is_lost(results, name):
    _, lost, words = PARTLY[name]
    assert results[name]["lost"] == lost
    assert words in results[name]["task"][min(lost)]["message"]


@pytest.mark.parametrize("name", UNREADABLE)
def test_unreadable_with_the_reason(results, name):
    assert results[name]["status"] == "unreadable"
    assert UNREADABLE[name][1] in results[name]["message"]
