"""What is set aside when code is read, and what is not."""

import random

import pytest

from copying import ROOT, SEPARATE, in_a_notebook, renamed, reordered
from marginkit.assignment.layout import open_assignment
from marginkit.similarity import summaries
from marginkit.similarity.handout import read_handout
from marginkit.similarity.works import Contents, parts_of

BASE = """
import numpy as np
def reweight(w, alpha, y, predictions):
    scaled = w * np.exp(-alpha * y)
    count = len(w)
    scaled = scaled / count
    return np.where(scaled > 1, 0, scaled)
"""


@pytest.fixture(scope="module")
def traits():
    assignment = open_assignment(ROOT)
    handout = read_handout(assignment)

    def traits(code, name="work.py", **more):
        files = {name: code, **{f"{module}.py": text for module, text in more.items()}}
        contents = Contents({path: text.encode() for path, text in files.items()})
        return {part.item: part.traits for part in parts_of(contents, assignment.manifest, handout)}

    return traits


@pytest.mark.parametrize("seed", range(8))
def test_no_mixture_of_disguises_changes_a_trait(traits, seed):
    code = list(SEPARATE.values())[seed]
    disguised = in_a_notebook(reordered(renamed(code), random.Random(seed)))
    assert len(traits(code)) > 20 and traits(disguised, "work.ipynb") == traits(code)


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ("scaled = scaled / count", "scaled /= count", True),
        ("scaled / count", "scaled / len(w)", True),
        ("    count =", "    count: int =", True),
        ("w * np.exp(-alpha * y)", "np.exp(y * -alpha) * w", True),
        ("scaled > 1", "1 < scaled", True),
        ("    return np.where", "    from numpy import where as pick\n    return pick", True),
        ("scaled > 1", "scaled >= 1", False),
        ("scaled > 1", "scaled > 2", False),
        ("scaled / count", "count / scaled", False),
        ("np.exp", "np.log", False),
    ],
)
def test_spelling_is_set_aside_and_meaning_is_not(traits, old, new, is_same):
    assert old in BASE
    assert (traits(BASE.replace(old, new)) == traits(BASE)) is is_same


@pytest.mark.parametrize(
    "call",
    [
        "from mine import *\n{}scale",
        "import mine as m\n{}m.scale",
        "from mine import scale as s\n{}s",
    ],
)
def test_a_helper_is_followed_into_another_file(traits, call):
    helper, task = BASE.replace("reweight", "scale"), "def reweight(*args):\n    return "
    expected = traits(f"{helper}\n{task}scale(*args)")
    assert traits(BASE)["4.2"] < expected["4.2"]
    assert traits(call.format(task) + "(*args)", mine=helper) == expected


def test_a_line_of_the_pseudocode_has_no_traits_under_any_names(traits):
    line = "def best_stump_fast(X, labels, weights):\n    total {}= weights[row] * labels[row]\n"
    assert traits(line.format("+")) == {"3.3": set()} != traits(line.format("-"))


def test_several_processes_read_as_one_does(monkeypatch):
    assignment = open_assignment(ROOT)
    handout = read_handout(assignment)
    works = [Contents({"work.py": code.encode()}) for code in SEPARATE.values()]

    def read():
        found = summaries.summarise(works, len(works), assignment.manifest, handout)
        return [[part.traits.tolist() for part in work] for work in found]

    alone = read()
    for name, value in {"WORKS_FOR_A_PROCESS": 1, "BATCH": 1, "cores": lambda: 2}.items():
        monkeypatch.setattr(summaries, name, value)
    assert len(alone) == len(works) and read() == alone
