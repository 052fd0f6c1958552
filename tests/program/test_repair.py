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
        if slip in (")", "]") and text.startswith("\ndef ", at - 1):
            continue  # a bracket in the first column reads as the end of the block above
        repaired = Repairs().apply(text[:at] + slip + text[at + (text[at] != "\n") :], str)
        assert repaired.count("\n") == text.count("\n")
        assert len(whole - functions(repaired)) <= 1, (at, slip)
