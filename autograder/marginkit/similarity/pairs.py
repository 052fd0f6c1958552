"""Which pairs stand out from the class, and which of those form clusters."""

from collections import defaultdict
from collections.abc import Collection, Hashable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from marginkit.similarity.weighing import Floats, Weights

MIN_STRENGTH = 5.0
# Where unrelated work is much alike, a pair must be this many times as strong as is usual.
TIMES_USUAL = 2.5
ALWAYS_ENOUGH = 20.0
USUAL_RANK = 3  # a student's third-best match is by chance, even if they did copy
CANDIDATES = 12  # of a student's matches
KEPT_MATCHES = 3  # of a student in a cluster


class Pair(NamedTuple):
    one: int  # a student's work, by its index
    other: int  # a later student's, or a source
    strength: float


class Ranking(NamedTuple):
    pairs: list[Pair]  # strongest first
    threshold: float


def rank_pairs(weights: Weights, groups: Sequence[str]) -> Ranking:
    """`groups` has the name of each student's group, or "" for none."""
    students = len(groups)
    strengths = np.empty((students, weights.works), dtype=np.float32)
    for student in range(students):
        strengths[student] = weights.by_part(student).sum(axis=0)
    in_class = strengths[:, :students]
    # Each side is judged by its own code. A source has no side: it may hold much else.
    in_class += in_class.T
    in_class /= 2
    members = defaultdict(list)
    for student, group in enumerate(groups):
        members[group or student].append(student)
    for group_members in members.values():
        in_class[np.ix_(group_members, group_members)] = 0

    usual = np.median([_nth_best(row, USUAL_RANK) for row in in_class])
    threshold = float(np.clip(TIMES_USUAL * usual, MIN_STRENGTH, ALWAYS_ENOUGH))
    pairs = set()
    for student, row in enumerate(strengths):
        enough = np.flatnonzero(row >= threshold)
        matches = enough[np.argsort(-row[enough], kind="stable")]
        # The best source too, which a large cluster would otherwise crowd out.
        for other in map(int, (*matches[:CANDIDATES], *matches[matches >= students][:1])):
            pairs.add(Pair(min(student, other), max(student, other), float(row[other])))
    return Ranking(sorted(pairs, key=lambda pair: (-pair.strength, pair)), threshold)


def _nth_best(strengths: Floats, rank: int) -> float:
    return float(np.partition(strengths, -rank)[-rank]) if len(strengths) > rank else 0


def clusters_of(pairs: Sequence[Pair], items: Sequence[Collection[str]]) -> list[list[Pair]]:
    """Pairs belong together where one piece of work shares the same task or answer in both.

    `items` has what each pair shares. Clusters, and the pairs in each, are strongest first.
    """
    nodes: dict[Hashable, int] = {pair: number for number, pair in enumerate(pairs)}
    edges = [
        (nodes[pair], nodes.setdefault((work, item), len(nodes)))
        for pair, shared in zip(pairs, items, strict=True)
        for work in (pair.one, pair.other)
        for item in shared
    ]
    if not edges:
        return []
    graph = coo_array((np.ones(len(edges)), np.transpose(edges)), shape=(len(nodes), len(nodes)))
    _, labels = connected_components(graph, directed=False)
    clusters = defaultdict(list)
    for pair, label in zip(pairs, labels, strict=False):
        clusters[label].append(pair)
    return list(clusters.values())


def worth_showing(cluster: list[Pair], students: int) -> list[Pair]:
    """A cluster of 100 has 4,950 pairs. A few for each member tell as much."""
    matches: dict[int, int] = defaultdict(int)
    with_source: set[int] = set()
    shown = []
    for pair in cluster:
        if pair.other >= students:
            is_wanted = pair.one not in with_source
            with_source.add(pair.one)
        else:
            is_wanted = min(matches[pair.one], matches[pair.other]) < KEPT_MATCHES
            matches[pair.one] += is_wanted
            matches[pair.other] += is_wanted
        if is_wanted:
            shown.append(pair)
    return shown
