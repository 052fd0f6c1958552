"""From a [data] table of the manifest to a checked, two-class Dataset."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from data.cells import is_missing, label_key
from data.dataset import LARGEST_VALUE, BadDataFile, Dataset, Rows, listed, quoted
from data.formats import read_labels, read_rows
from marginkit.assignment.manifest import DataSet
from marginkit.errors import UserError
from records import Array


def load(root: Path, spec: DataSet) -> Dataset:
    """Read the files that `spec` names, relative to `root`. Bad input raises UserError."""
    rows = _read(root, spec.file, spec.label_file, spec)
    with _about(spec.file):
        classes = _classes(rows)
        y = _signs(rows, classes)
        if not np.ptp(rows.X, axis=0).any():
            raise BadDataFile("no feature varies from row to row, so nothing can be learned.")
    notes = [*rows.notes]
    X, X_test, y_test = rows.X, None, None
    if spec.test_file:
        test = _read(root, spec.test_file, spec.test_label_file, spec)
        with _about(spec.test_file):
            X, X_test = _aligned(rows, test)
            y_test = _signs(test, classes)
    plus, minus = (f"{quoted(label)} ({(y == s).sum():,} rows)" for label, s in classes.items())
    notes.append(f"Class +1 is the label {plus}, and class −1 is {minus}.")
    if spec.test_file and y_test is not None:
        notes.append(f"The {len(y_test):,} test rows come from {Path(spec.test_file).name}.")
    names = rows.features + tuple(f"feature {j + 1}" for j in range(len(rows.features), X.shape[1]))
    return Dataset(Path(spec.file).name, X, y, X_test, y_test, names, tuple(notes))


@contextmanager
def _about(file: str) -> Iterator[None]:
    try:
        yield
    except BadDataFile as error:
        raise UserError(f"Cannot use {file}: {error}") from None


def _read(root: Path, file: str, label_file: str | None, spec: DataSet) -> Rows:
    labels = None
    if label_file:
        with _about(label_file):
            labels = read_labels(root / label_file)
    with _about(file):
        rows = read_rows(root / file, spec, labels)
        if len(rows.labels) != len(rows.X):
            raise BadDataFile(
                f"it has {len(rows.X)} rows, but {label_file} has {len(rows.labels)}."
            )
        if len(unusable := np.argwhere(~(np.abs(rows.X) < LARGEST_VALUE))):
            i, j = unusable[0]
            raise BadDataFile(
                f"row {rows.numbers[i]}, feature {j + 1}: the value {rows.X[i, j]} is missing or "
                f"beyond {LARGEST_VALUE:g}. Correct or delete that row."
            )
        for number, label in zip(rows.numbers, rows.labels, strict=True):
            if is_missing(label):
                raise BadDataFile(f"row {number}: the label is missing. Add it, or delete the row.")
    if label_file:
        return replace(rows, notes=[*rows.notes, f"The labels are in {Path(label_file).name}."])
    return rows


def _classes(rows: Rows) -> dict[str, int]:
    """The two labels, each with its sign, +1 first."""
    spellings: dict[float | str, str] = {}
    counts: Counter[str] = Counter()
    for label, count in Counter(rows.labels).items():
        counts[spellings.setdefault(label_key(label), label)] += count
    if len(counts) != 2:
        found = listed(f"{quoted(label)} ({count:,})" for label, count in counts.most_common())
        rarest = counts.most_common()[-1][0]
        remedy = (
            f"The rarest is first in row {rows.numbers[rows.labels.index(rarest)]}. Keep the rows "
            "of two classes"
            if len(counts) > 2
            else "Add rows of a second class"
        )
        raise BadDataFile(
            f"the report needs exactly two classes, and the labels make {len(counts):,}: {found}. "
            f"{remedy}, or name another label column with --label."
        )
    keys = sorted(spellings, key=lambda key: (isinstance(key, str), key), reverse=True)
    plus, minus = sorted((spellings[key] for key in keys), key=lambda name: name != rows.positive)
    return {plus: 1, minus: -1}


def _signs(rows: Rows, classes: dict[str, int]) -> Array:
    known = {label_key(label): sign for label, sign in classes.items()}
    signs = {label: known.get(label_key(label), 0) for label in set(rows.labels)}
    y = np.array([signs[label] for label in rows.labels])
    if not y.all():
        i = int(np.argmin(np.abs(y)))
        raise BadDataFile(
            f"row {rows.numbers[i]} has the label {quoted(rows.labels[i])}, but the training file "
            f"has {' and '.join(map(quoted, classes))}. Use the same labels in both files."
        )
    return y


def _aligned(training: Rows, test: Rows) -> tuple[Array, Array]:
    """Both files' features, in the same columns."""
    if training.first_index is not None and test.first_index is not None:
        first = min(training.first_index, test.first_index)
        X = np.pad(training.X, ((0, 0), (training.first_index - first, 0)))
        X_test = np.pad(test.X, ((0, 0), (test.first_index - first, 0)))
        width = max(X.shape[1], X_test.shape[1])
        X, X_test = (np.pad(part, ((0, 0), (0, width - part.shape[1]))) for part in (X, X_test))
        return X, X_test
    if training.X.shape[1] != test.X.shape[1]:
        raise BadDataFile(
            f"it has {test.X.shape[1]} features, but the training file has "
            f"{training.X.shape[1]}. Give both files the same columns."
        )
    wanted, found = ([name.casefold() for name in rows.features] for rows in (training, test))
    if not (wanted and found) or wanted == found:
        return training.X, test.X
    if sorted(set(wanted)) != sorted(found):
        raise BadDataFile(
            f"its features are {listed(test.features)}, but those of the training file are "
            f"{listed(training.features)}. Give both files the same columns."
        )
    return training.X, test.X[:, [found.index(name) for name in wanted]]
