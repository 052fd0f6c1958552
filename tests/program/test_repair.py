"""A seeded property test of the repairs to syntax."""

import ast
import random

import pytest

from marginkit.program.repair import Repairs
from samples import SOLUTIONS


@pytest.mark.parametrize("name", ["boosting.py", "cross_validation.py"])
def test_one_slip_of_the_keys_costs_at_most_one_function(name):
    def functions(text):
        return {ast.dump(n) for n in ast.parse(text).body if isinstance(n, ast.FunctionDef)}

    chance, text = random.Random(2), SOLUTIONS[name]
    whole = functions(text)
    for _ in range(150):
        at = chance.randrange(len(text))
        slip = chance.choice(["", "(", ")", '"', ":", " ", "\t", "$", "]"])
        repaired = Repairs().apply(text[:at] + slip + text[at + (text[at] != "\n") :], str)
        assert repaired.count("\n") == text.count("\n")
        assert len(whole - functions(repaired)) <= 1, (at, slip)


@pytest.mark.parametrize("bracket", ")]}")
def test_a_bracket_over_the_d_of_def_spares_the_function_above(bracket):
    text = f"def above():\n    return 1\n\n{bracket}ef below():\n    return 2\n"
    assert Repairs().apply(text, str).strip() == "def above():\n    return 1"
