"""LIBSVM's format: a label, then index:value for each feature that is not 0."""

import re

import numpy as np

from data.dataset import BadDataFile, Rows, check_size, quoted

ROW = re.compile(r"^[ \t]*[^\s#;]+[ \t]+(\d+|qid):[^\s:;,]+([ \t]+\d+:|[ \t]*(#|$))", re.MULTILINE)


def is_libsvm(text: str) -> bool:
    return bool(ROW.search(text[:100_000]))


def read_libsvm(text: str) -> Rows:
    # scikit-learn's reader names no row in its errors, and takes only numbers as labels.
    labels, numbers, lengths = [], [], []
    indices: list[int] = []
    values: list[float] = []
    for number, line in enumerate(text.split("\n"), 1):
        if not (words := line.partition("#")[0].split()):
            continue
        if ":" in words[0]:
            raise BadDataFile(f"row {number} has no label. Each row must start with one.")
        pairs = [_pair(word, number) for word in words[1:] if not word.startswith("qid:")]
        features = dict(pairs)
        if len(features) < len(pairs):
            raise BadDataFile(f"row {number} gives a feature twice. Were two rows joined?")
        labels.append(words[0])
        numbers.append(number)
        lengths.append(len(features))
        indices += features
        values += features.values()

    first = 0 if 0 in indices else 1
    width = max(indices, default=first) + 1 - first
    check_size(len(labels), width)
    X = np.zeros((len(labels), width))
    X[np.repeat(np.arange(len(X)), lengths), np.array(indices, dtype=int) - first] = values
    note = "LIBSVM's format" + ", with 0 for each feature that a row omits" * (len(values) < X.size)
    return Rows(X, labels, numbers, [f"{note}."], first_index=first)


def _pair(word: str, number: int) -> tuple[int, float]:
    index, _, value = word.partition(":")
    try:
        if index.isdecimal():
            return int(index), float(value)
    except ValueError:
        pass
    raise BadDataFile(
        f"row {number}: {quoted(word)} is not of LIBSVM's form index:value, as in 3:0.25. "
        "Correct or delete that row."
    )
