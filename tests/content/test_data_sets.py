"""The shipped data sets, and the fixed folds."""

import numpy as np
import pytest

from data import generate, mixture
from reports.settings import fixed_folds
from support import ROOT


def test_the_files_are_what_the_generator_makes():
    shipped = {path.name: path.read_text("ascii") for path in (ROOT / "data" / "sets").iterdir()}
    assert shipped == generate.files()


def test_the_posterior_is_that_of_the_draws():
    X, y = map(np.concatenate, zip(*map(mixture.draw, range(60)), strict=True))
    posterior = mixture.true_posterior(X)
    for low in (0, 0.2, 0.4, 0.6, 0.8):
        band = (low <= posterior) & (posterior < low + 0.2)
        assert np.mean(y[band] == 1) == pytest.approx(posterior[band].mean(), abs=0.03)
    assert mixture.bayes_error() == pytest.approx(0.168, abs=0.001)


@pytest.mark.parametrize("n", [4, 10, 23, 211])
def test_fixed_folds_share_out_the_rows_and_the_classes(n):
    y = np.where(np.arange(n) < max(n // 7, 2), 1, -1)
    folds = fixed_folds(y)
    assert sorted(np.concatenate(folds)) == list(range(n))
    assert np.ptp([len(fold) for fold in folds]) <= 1
    assert all(set(np.delete(y, fold)) == {-1, 1} for fold in folds)
