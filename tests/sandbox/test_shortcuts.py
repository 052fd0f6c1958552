"""With the worker's shortcuts, scikit-learn gives the same results and the same errors."""

import subprocess
import sys

COMPARISON = """
import random, warnings
import numpy as np
from sklearn.metrics import accuracy_score
from sklearn.svm import SVC, _base
from marginkit.sandbox.worker import shortcuts

rng = np.random.default_rng(0)
X, y = rng.normal(size=(8, 8)), np.array([1, -1] * 4)
Xs = [X] * 6 + [X.T, X[:, ::2], X.astype(int), X.astype("f"), X.tolist(), X[0], X[:0], X[:, :0],
      X[:7], X[None], np.where(X > 1, np.nan, X), np.where(X > 1, np.inf, X), np.asmatrix(X)]
ys = [y] * 6 + [y * 1.0, y / 2, y > 0, y[:, None], y**2, y + 5, y.tolist(), y.astype(str),
      np.arange(8) % 3 - 1, np.where(y > 0, np.nan, y), y[:0], np.c_[y, y], None]
settings = [{}, {"kernel": "precomputed"}, {"C": 0}, {"gamma": -1}, {"class_weight": "balanced"},
            {"C": 1}, {"C": True}, {"degree": 3.0}, {"C": np.nan}, {"C": [1]}, {"gamma": "wide"}]

def outcome(X, y, setting):
    try:
        model = SVC(**setting).fit(X, y)
        found = model.dual_coef_, model.class_weight_, model.decision_function(X), model.classes_
        return repr([[a.tolist() for a in found], accuracy_score(y, model.predict(X)), model])
    except Exception as error:
        return repr(error)

warnings.simplefilter("ignore")
chance = random.Random(0)
cases = [[chance.choice(each) for each in (Xs, ys, settings)] for _ in range(300)]
before = [outcome(*case) for case in cases]
assert 30 < sum("Error" in each for each in before) < 270
shortcuts.install()
assert _base.check_classification_targets.__wrapped__
for case, expected in zip(cases, before):
    assert outcome(*case) == expected, case
"""


def test_fits_on_good_and_bad_input_end_alike():
    subprocess.run([sys.executable, "-c", COMPARISON], check=True)
