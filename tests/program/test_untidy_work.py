"""Untidy but right work gets full marks, and a syntax error costs only its own function.

These cases need a worker or the command line. Those that do not are in test_reader.py.
"""

import io
import tarfile
import zipfile

import pytest

import samples
from samples import (
    SOLUTIONS,
    TEMPLATES,
    edit,
    grade,
    notebook,
    parts,
    plus,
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


def only(name, files=SOLUTIONS):
    return {name: files[name]}


def posterior_doing(body):
    return samples.posterior_doing(body, ONE_TASK)


ONE_TASK = {
    "boosting.py": "import numpy as np\nfrom scipy.special import expit\n"
    "def posterior(scores):\n    return expit(2 * scores)\n"
}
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
                {"b.zip": zipped(under("hw/final", ONE_TASK) | {"__MACOSX/._a.py": "\0"})}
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
    "scratch-work": (plus("boosting.py", SCRATCH, ONE_TASK), "that no task needs"),
    "constants-and-helpers": (
        plus("boosting.py", CONSTANTS, ONE_TASK)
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
        plus("boosting.py", ODD_CONSTANTS, ONE_TASK)
        | {"statistics.py": "def one(): return 1", "late.py": "LATE = int('1')"},
        "Skipped 3 top-level statements",
    ),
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
            only("med.py"),
        ),
        "",
    ),
    "forbidden-but-unused": (
        plus(
            "boosting.py",
            "from sklearn.tree import DecisionTreeClassifier\nDecisionTreeClassifier()",
            ONE_TASK,
        ),
        "",
    ),
}

TASKS_WRITTEN = {"one-script": 25, "notebook": 25, "pandas-result": 4}

# name: (files, the tasks that are lost, words in the first one's message)
PARTLY = {
    "missing-bracket": (
        plus("boosting.py", "def stump_weight(error):\n    return max(error, 1e-16", ONE_TASK),
        {"4.1": "failed"},
        "boosting.py, line 7",
    ),
    "open-docstring": (
        edit("med.py", 'The result is (2, d).\n    """', "The result is (2, d).", only("med.py")),
        {"5.1": "failed"},
        "med.py, line",
    ),
    "error-in-a-cell": (
        {
            "w.ipynb": notebook(
                [ONE_TASK["boosting.py"], "def extra(): pass", "x = 1\ndef unused(:"]
            ).replace("expit(2 * scores)", "expit(2 * * scores)")
        },
        {"4.6": "failed"},
        "w.ipynb, cell 1, line",
    ),
    "merge-conflict": (
        edit("boosting.py", "    return", "<<<<<<< HEAD\n    return", ONE_TASK),
        {"4.6": "failed"},
        "merge conflict",
    ),
    "returns-not-implemented": (
        edit("boosting.py", "expit(2 * scores)", "NotImplementedError", ONE_TASK)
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
            {},
        ),
        {"2.1": "failed"},
        "sklearn.model_selection.KFold, which is not allowed",
    ),
}
POINTS_KEPT = {"missing-bracket": 2, "open-docstring": 6}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    cases = RIGHT | PARTLY
    return grade(tmp_path_factory.mktemp("untidy"), {name: case[0] for name, case in cases.items()})


@pytest.mark.parametrize("name", RIGHT)
def test_full_marks(results, name):
    result = results[name]
    passed = [task["id"] for task in result["tasks"] if task["status"] == "passed"]
    assert len(passed) == TASKS_WRITTEN.get(name, 1), (result["lost"], result["notes"])
    assert "was skipped: it ran too long" not in " ".join(result["notes"])
    assert not any(task["stood_in"] for task in result["tasks"])
    assert RIGHT[name][1] in " ".join(result["notes"])


@pytest.mark.parametrize("name", PARTLY)
def test_only_the_broken_function_is_lost(results, name):
    _, lost, words = PARTLY[name]
    written = {
        id: status
        for id, status in results[name]["lost"].items()
        if status != "missing" or id in lost
    }
    assert written == lost
    assert results[name]["score"] == POINTS_KEPT.get(name, 0)
    assert words in results[name]["task"][min(lost)]["message"]
