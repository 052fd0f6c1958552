"""From a [data] table of the manifest to a Dataset."""

from pathlib import Path

from sklearn.datasets import load_svmlight_file

from data.dataset import Dataset
from marginkit.assignment.manifest import DataSet


def load(root: Path, spec: DataSet) -> Dataset:
    X, y = load_svmlight_file(root / spec.file)
    X_test = y_test = None
    if spec.test_file:
        X_test, y_test = load_svmlight_file(root / spec.test_file)
        X_test, y_test = X_test.toarray(), y_test.astype(int)
    return Dataset(Path(spec.file).name, X.toarray(), y.astype(int), X_test, y_test, (), ())
