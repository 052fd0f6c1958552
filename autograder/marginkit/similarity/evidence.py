"""What a pair shares, in a sentence and side by side."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

import numpy as np

from marginkit.assignment.manifest import Manifest
from marginkit.similarity.findings import Comparison, Extract, Shade
from marginkit.similarity.parts import PHRASE_WORDS, Excerpt, Kind, Part, Summary
from marginkit.similarity.weighing import Weights
from marginkit.wording import some

MIN_SHOWN = 0.3  # a weaker part adds to the strength, but is not worth a reader's time
MAX_NAMED = 6  # tasks or answers in one sentence
MAX_LINES = 400  # of one function
MAX_PIECE = 500  # characters
MAX_OPPOSITE = 4  # parts of the other work, beside one of the student's

_SHOWN_AS: dict[Kind, Literal["code", "text", "result"]] = {
    "code": "code",
    "text": "text",
    "mistake": "result",
    "usual mistake": "result",
}
_SENTENCES = {
    "code": "The same rare code in {}.",
    "result": "The same rare wrong results in {}.",
    "text": "The same passages in {}.",
}


def shared_parts(strengths: Sequence[float]) -> list[int]:
    """The indices of the parts to show, strongest first."""
    order = sorted(range(len(strengths)), key=lambda index: -strengths[index])
    return [index for index in order if strengths[index] >= MIN_SHOWN] or order[:1]


def title_of(item: str, manifest: Manifest) -> str:
    return f"{item} {manifest.tasks[item].function}" if item in manifest.tasks else item


def in_words(parts: Sequence[Summary], manifest: Manifest) -> str:
    sentences = []
    for kind, sentence in _SENTENCES.items():
        if titles := [title_of(p.item, manifest) for p in parts if _SHOWN_AS[p.kind] == kind]:
            sentences.append(sentence.format(some(titles, MAX_NAMED)))
    return " ".join(sentences)


def comparisons(
    own: Sequence[Part],
    shared: Mapping[int, float],
    other: Sequence[Part],
    weights: Weights,
    manifest: Manifest,
) -> Iterator[Comparison]:
    """`shared` has the strength of some of the student's own parts, by their index."""
    unshared_code = {p.item: p for i, p in enumerate(own) if p.kind == "code" and i not in shared}
    for index, strength in shared.items():
        yield _side_by_side(own[index], strength, other, weights, manifest)
        if code := unshared_code.get(own[index].item):  # to judge the same wrong result by
            yield _side_by_side(code, 0, other, weights, manifest)


def _side_by_side(
    part: Part, strength: float, other: Sequence[Part], weights: Weights, manifest: Manifest
) -> Comparison:
    summary = part.summary()
    theirs = {trait for each in other for trait in each.traits}
    is_shared = np.array([trait in theirs for trait in summary.traits.tolist()], dtype=bool)
    is_rare = is_shared & (weights.rarity(summary) > 0)
    rare = set(summary.traits[is_rare].tolist())
    shades: dict[int, Shade] = dict.fromkeys(summary.traits[is_shared].tolist(), "common")
    shades |= dict.fromkeys(rare, "rare")
    holders = weights.holders(summary.traits[is_rare])
    return Comparison(
        title=title_of(part.item, manifest),
        kind=_SHOWN_AS[part.kind],
        strength=strength,
        others=int(np.sort(holders)[len(holders) // 2]) - 2 if rare else 0,
        left=[_shaded(excerpt, shades, part.kind) for excerpt in part.excerpts],
        right=[
            _shaded(excerpt, shades, part.kind)
            for each in _opposite(part, rare, other)
            for excerpt in each.excerpts
        ],
    )


def _opposite(part: Part, rare: set[int], other: Sequence[Part]) -> list[Part]:
    """The other's parts that hold the shared traits, wherever they keep them."""
    chosen: list[Part] = []
    missing = set(rare)
    while other and len(chosen) < MAX_OPPOSITE:
        best = max(other, key=lambda each: (len(missing & each.traits), each.item == part.item))
        if len(missing & best.traits) <= (len(rare) / 5 if chosen else 0):
            break
        chosen.append(best)
        missing -= best.traits
    return chosen or [each for each in other if (each.kind, each.item) == (part.kind, part.item)]


def _shaded(excerpt: Excerpt, shades: Mapping[int, Shade], kind: Kind) -> Extract:
    pieces = excerpt.pieces[:MAX_LINES] if kind == "code" else excerpt.pieces
    length = PHRASE_WORDS if kind == "text" else 1
    marks: dict[int, Shade] = {}
    for trait, start in excerpt.traits:
        if trait in shades:
            for index in range(start, start + length):
                if marks.get(index) != "rare":
                    marks[index] = shades[trait]
    return Extract(
        place=_storable(excerpt.place),
        first_line=excerpt.first_line,
        pieces=[(_storable(piece), marks.get(index, "")) for index, piece in enumerate(pieces)],
    )


def _storable(text: str) -> str:
    """A notebook's JSON can hold lone surrogates, which UTF-8 lacks."""
    return text[:MAX_PIECE].encode(errors="replace").decode()
