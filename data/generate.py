"""Makes the files in data/sets/. Run it with `PYTHONPATH=solutions python -m data.generate`.

The seeds are chosen so that each set shows clearly what its questions ask about.
"""

from pathlib import Path

import numpy as np

from data import mixture
from records import Array


def sweep(seed: int = 4) -> tuple[Array, Array]:
    """Two classes either side of a gentle curve, with some label noise."""
    rng = np.random.RandomState(seed)
    cells = np.stack(np.meshgrid(np.arange(-12, 13), np.arange(-12, 13)), axis=-1).reshape(-1, 2)
    X = (cells + rng.uniform(-0.42, 0.42, cells.shape)) * 0.058  # jittered, so that none coincide
    X = rng.permutation(X[(X[:, 0] / 0.44) ** 2 + (X[:, 1] / 0.54) ** 2 < 1])
    margin = X[:, 1] - 1.3 * X[:, 0] - 0.9 * X[:, 0] ** 2 + 0.04
    return X.round(5), np.where(margin + rng.normal(scale=0.12, size=len(X)) > 0, 1, -1)


def ribbon(seed: int = 0) -> tuple[Array, Array]:
    """A winding band of class -1 through class +1, which no straight line can separate."""
    rng = np.random.RandomState(seed)
    X = rng.uniform((0, 0.2), (1, 1), size=(2000, 2))
    offset = np.abs(X[:, 1] - 0.6 - 0.2 * np.sin(11 * X[:, 0] + 0.5)) - 0.16
    kept = np.flatnonzero(np.abs(offset) > 0.03)[:860]
    return X[kept].round(5), np.where(offset[kept] > 0, 1, -1)


def clouds(seed: int = 1) -> tuple[Array, Array]:
    """A slanted cloud of class +1 whose tip lies in a horseshoe of class -1."""
    rng = np.random.RandomState(seed)
    along, across = rng.uniform(-115, 115, 200), rng.normal(scale=25, size=200)
    cloud = np.column_stack([350 - 0.5 * along + 0.87 * across, 135 + 0.87 * along + 0.5 * across])
    angle, radius = np.radians(rng.uniform(5, 255, 200)), rng.normal(82, 19, size=200)
    horseshoe = (305, 197) + radius[:, np.newaxis] * np.column_stack([np.cos(angle), np.sin(angle)])
    return np.vstack([cloud, horseshoe]).round(), np.repeat([1, -1], 200)


def files() -> dict[str, str]:
    """The text of every shipped set, in LIBSVM's format, by file name."""
    sets = {
        "sweep.txt": sweep(),
        "ribbon.txt": ribbon(),
        "clouds.txt": clouds(),
        "mixture_train.txt": mixture.draw(mixture.TRAINING_SEED),
        "mixture_test.txt": mixture.draw(mixture.TEST_SEED),
    }
    return {
        name: "".join(f"{label:+d} 1:{a:g} 2:{b:g}\n" for (a, b), label in zip(X, y, strict=True))
        for name, (X, y) in sets.items()
    }


if __name__ == "__main__":
    for name, text in files().items():
        (Path(__file__).parent / "sets" / name).write_text(text, encoding="ascii", newline="\n")
