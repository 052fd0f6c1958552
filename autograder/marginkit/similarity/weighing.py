"""How much two pieces of work have in common, counting only what few others have.

The unit of strength is about one line of code that nobody else wrote. docs/similarity.md has the
method in words.
"""

import math
from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from marginkit.assignment.manifest import part_of
from marginkit.similarity.parts import Hashes, Kind, Summary

Floats = NDArray[np.floating]


class Scale(NamedTuple):
    worth: float  # of a trait that only the two have
    against: float  # the share of its weight that a trait takes away if the other lacks it
    chance: float  # what each part can share by chance, which is taken off


SCALES: dict[Kind, Scale] = {
    "code": Scale(worth=0.4, against=0.5, chance=2.0),
    "text": Scale(worth=0.2, against=0.1, chance=2.5),
    "mistake": Scale(worth=3.0, against=0, chance=0),
    "usual mistake": Scale(worth=1.0, against=0, chance=0),
}
COMMON = 1 / 3  # what this share of the class has counts for nothing
FULL_CLASS = 12  # in a smaller class nothing is known to be rare, so everything weighs less
UNSEEN = 4  # students imagined beside the class, so that even a class of two has a measure
# So many operations, or phrases, are never all the same by chance.
LONG_PART = 25


class Weights:
    """Every trait's weight in each part of each piece of work."""

    def __init__(self, works: list[list[Summary]], students: int) -> None:
        """The first `students` of the works are the class's. The rest are sources."""
        self._works, self._students = works, students
        self.works = len(works)
        self._writers = Counter(
            part.item for work in works[:students] for part in work if part.kind == "code"
        )
        held = [_all_traits(work) for work in works]
        self._traits = np.unique(np.concatenate(held))
        columns = [self._traits.searchsorted(traits) for traits in held]
        starts = np.cumsum([0, *map(len, columns)])
        self._holders = csr_array(
            (np.ones(starts[-1], dtype=np.float32), np.concatenate(columns), starts),
            shape=(len(works), len(self._traits)),
        ).T.tocsr()
        self._counts = self._count_holders()

    def _count_holders(self) -> NDArray[np.int64]:
        """Plain copies count once, so that much copying does not make its original look common."""
        first_with: dict[bytes, set[bytes]] = {}  # for a long part, all the parts of its work
        counted = []
        for work in self._works:
            parts = {part.traits.tobytes(): part for part in work}
            own = set(parts)
            copied: set[bytes] = set()
            for key, part in parts.items():
                if key in first_with:
                    copied |= first_with[key]
                elif len(part.traits) >= LONG_PART:
                    first_with[key] = own
            counted.append(_all_traits([parts[key] for key in own - copied]))
        columns = self._traits.searchsorted(np.concatenate(counted))
        return np.bincount(columns, minlength=len(self._traits))

    def holders(self, traits: Hashes) -> NDArray[np.int64]:
        """How many pieces of work have each trait."""
        columns = self._traits.searchsorted(traits)
        starts: NDArray[np.int64] = self._holders.indptr
        return starts[columns + 1] - starts[columns]

    def rarity(self, part: Summary) -> Floats:
        """For each trait: 1 if only two have it, down to 0 if it is common."""
        everyone = len(self._works)
        writers: float = max(everyone, FULL_CLASS)
        if part.kind != "text":  # a phrase is rare unless we know better, but code is not
            writers = everyone * max(self._writers[part.item], 1) / self._students
        others = np.maximum(self._counts[self._traits.searchsorted(part.traits)] - 1, 1)
        surprise = np.log(COMMON * (writers + UNSEEN) / others)
        most = math.log(COMMON * (max(everyone, FULL_CLASS) + UNSEEN))
        return np.asarray(np.maximum(surprise / most, 0))

    def by_part(self, student: int) -> Floats:
        """The strength of each of a student's parts (rows) against every work (columns)."""
        work = self._works[student]
        if not work:
            return np.zeros((0, len(self._works)))
        scales = np.array([SCALES[part.kind] for part in work], dtype=np.float32)
        worth, against, chance = scales.T[:, :, None]
        rows = np.repeat(np.arange(len(work)), [len(part.traits) for part in work])
        rarities = np.concatenate([self.rarity(part) for part in work])
        # A habit, such as checking every argument in one way, counts once.
        traits, first = np.unique(np.concatenate([part.traits for part in work]), return_index=True)
        own = csr_array(
            (rarities[first].astype(np.float32), (rows[first], self._traits.searchsorted(traits))),
            shape=(len(work), len(self._traits)),
        )
        own.eliminate_zeros()
        shared = (own @ self._holders).toarray()
        unshared = own.sum(axis=1)[:, None] - shared
        gains = worth * (shared - against * unshared)
        strengths: Floats = np.maximum(gains - chance, 0)
        for tasks in _sections(work):
            strengths[tasks] = _alone_or_together(strengths[tasks], gains[tasks])
        return strengths


def _sections(work: list[Summary]) -> list[list[int]]:
    """The indices of the tasks in each part of the assignment, such as 3.1 to 3.3, then of all."""
    sections = defaultdict(list)
    for index, part in enumerate(work):
        if part.kind == "code":
            sections[part_of(part.item)].append(index)
    return [*sections.values(), [index for tasks in sections.values() for index in tasks]]


def _alone_or_together(alone: Floats, gains: Floats) -> Floats:
    """Chance matches are scattered. Where a whole section agrees, chance is taken off only once."""
    together = gains.sum(axis=0) - SCALES["code"].chance
    is_better = together > alone.sum(axis=0)
    shares = np.maximum(gains[:, is_better], 0)
    alone[:, is_better] = shares / shares.sum(axis=0) * together[is_better]
    return alone


def _all_traits(parts: list[Summary]) -> Hashes:
    return np.unique(np.concatenate([np.empty(0, np.int64), *(part.traits for part in parts)]))
