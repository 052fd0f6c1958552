"""What one section's experiments work with, and what they have to tell the reader."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from data import Dataset
from records import Array
from reports.facade import Gap, TaskFunctions
from reports.sampling import limited
from reports.settings import ROUNDS
from reports.threads import THREADS, thread_pool

A = TypeVar("A")
T = TypeVar("T")
BOOSTING_SECONDS = 40
FEWEST_ROUNDS = 10


@dataclass
class Context:
    functions: TaskFunctions
    source: Callable[[str], Dataset]  # by its name in the manifest
    seed: int = 0
    users_file: bool = False  # whether one file stands in for every data set
    reference: bool = False  # whether the code is the staff's own, and so known to be quick
    notes: list[str] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)

    def data(self, name: str, least_per_class: int = 1) -> Dataset:
        data, notes = limited(self.source(name), self.rng())
        self.notes += [note for note in notes if note not in self.notes]
        if (fewest := min((data.y > 0).sum(), (data.y < 0).sum())) < least_per_class:
            raise Gap(
                "unsuitable",
                f"Holding rows out takes at least {least_per_class} of each class, and "
                f"{data.name} has {fewest} of one. Add rows to see this section.",
            )
        return data

    def rng(self, *stream: int) -> np.random.Generator:
        return np.random.default_rng([self.seed, *stream])

    def attempt(self, experiment: Callable[[], T]) -> T | None:
        """Run a part that the rest of the section can do without."""
        try:
            return experiment()
        except Gap as gap:
            if str(gap) not in map(str, self.gaps):
                self.gaps.append(gap)
            return None

    def map(self, experiment: Callable[[A], T], items: Iterable[A]) -> list[T]:
        """Run side by side."""
        with thread_pool() as pool:
            return list(pool.map(experiment, items))

    def many(self, experiment: Callable[..., list[float]], runs: list[A], *rest: object) -> Array:
        """A rate for each run, from experiment(functions, some of the runs, *rest).

        The first run is made call by call too. That names a function that is unfinished or faulty,
        and shows whether results that are left as they come give the same rate.
        """
        size = -(-len(runs) // THREADS)
        shares = [runs[start : start + size] for start in range(0, len(runs), size)]
        (first,) = experiment(self.functions, runs[:1], *rest)
        rates = self.map(lambda share: self.functions.in_one_trip(experiment, share, *rest), shares)
        if rates[0][0] != first:
            rates = self.map(lambda some: np.array(experiment(self.functions, some, *rest)), shares)
        return np.concatenate(rates)

    def affordable_rounds(self, X: Array, y: Array, ensembles: int) -> int:
        """All the rounds, unless a submission's stump search would need minutes for them."""
        if self.reference:
            return ROUNDS
        per_round = min(self.functions.seconds("adaboost", X, y, 3) for _ in range(2)) / 3
        affordable = BOOSTING_SECONDS / max(ensembles * per_round, 1e-9)
        if affordable >= ROUNDS:
            return ROUNDS
        rounds = max(int(affordable) // 10 * 10, FEWEST_ROUNDS)
        self.notes.append(
            f"AdaBoost ran for {rounds} rounds in place of {ROUNDS}, because each round takes "
            f"{per_round:.2g} s. A faster stump search would bring the rest."
        )
        return rounds
