"""The handout's worked examples as cases, each with its result last."""

from typing import Any

import numpy as np

from checks.public.inputs import table
from checks.public.worked_examples import EXAMPLES
from marginkit.checking.api import Case
from records import Committee, Ensemble, Stump, Svm

TITLE = "the handout's worked example"

_KINDS: dict[str, Any] = {
    "X": table,
    "v": np.array,
    "-": lambda value: value,
    "folds": lambda folds: [np.array(fold) for fold in folds],
    "svm": lambda m: Svm(table(m[0]), np.array(m[1], dtype=float), m[2], m[3]),
    "stump": lambda s: Stump(s[0], float(s[1]), s[2]),
    "ensemble": lambda e: Ensemble([_KINDS["stump"](s) for s in e[0]], np.array(e[1])),
    "committee": lambda c: Committee([table(m) for m in c[0]], _KINDS["folds"](c[1])),
}


def worked(task: str, kinds: str) -> dict[str, list[Case]]:
    """`kinds` says what to make of each argument."""
    return {
        TITLE: [
            (*(_KINDS[kind](arg) for kind, arg in zip(kinds.split(), args, strict=True)), result)
            for args, result in EXAMPLES[task]
        ]
    }
