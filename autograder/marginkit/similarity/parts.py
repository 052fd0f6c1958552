"""What is compared: the parts of a piece of work, each with traits that another may share."""

import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from marginkit.checking.results import Failure, TaskResult
from marginkit.similarity.operations import hash_of
from marginkit.written.marking import WrittenAnswer

PHRASE_WORDS = 5
MAX_WORDS = 5000  # of one answer or paragraph
_WORD = re.compile(r"[^\W\d_]+")

# A "usual mistake" is one that many could make alone: a catalogued one, a wrong number, or a
# failure with no result to tell it by, such as an exception or a changed argument.
Kind = Literal["code", "text", "mistake", "usual mistake"]
Hashes = NDArray[np.int64]


@dataclass
class Excerpt:
    """A function as its lines, or an answer as its words."""

    place: str
    pieces: list[str]
    traits: list[tuple[int, int]]  # each hash, with the index of the piece at which it starts
    first_line: int = 1


class Summary(NamedTuple):
    """All that weighing needs of a part."""

    kind: Kind
    item: str
    traits: Hashes  # sorted, and each once


@dataclass
class Part:
    """A task's function with its helpers, a written answer, or a wrong result."""

    kind: Kind
    item: str  # the id of the task or the question; empty for other code and text of a source
    excerpts: list[Excerpt]

    @cached_property
    def traits(self) -> set[int]:
        return {trait for excerpt in self.excerpts for trait, _ in excerpt.traits}

    def summary(self) -> Summary:
        return Summary(self.kind, self.item, np.array(sorted(self.traits), dtype=np.int64))


def text_part(item: str, place: str, text: str, handed_out: Collection[int]) -> Part:
    pieces = word_pieces(text)[:MAX_WORDS]
    traits = [(phrase, start) for phrase, start in phrases(pieces) if phrase not in handed_out]
    return Part("text", item, [Excerpt(place, pieces, traits)])


def word_pieces(text: str) -> list[str]:
    """Each word with what follows it. Figures are no words: everybody measures the same ones."""
    starts = [word.start() for word in _WORD.finditer(text)]
    return [text[start:end] for start, end in pairwise([0, *starts[1:], len(text)])]


def phrases(pieces: list[str]) -> Iterator[tuple[int, int]]:
    words = [hash_of(word.lower()) for word in _WORD.findall("".join(pieces))]
    for start in range(len(words) - PHRASE_WORDS + 1):
        yield hash(tuple(words[start : start + PHRASE_WORDS])), start


def mistake_parts(tasks: Iterable[TaskResult], answers: Iterable[WrittenAnswer]) -> Iterator[Part]:
    for task in tasks:
        if task.signature and task.failure:
            said = [task.failure.message]
            if task.failure.actual is not None:
                said += [f"{name} = {value}" for name, value in task.failure.inputs.items()]
                said += [f"expected: {task.failure.expected}", f"returned: {task.failure.actual}"]
            trait = hash((hash_of(task.function), hash_of(task.signature)))
            excerpt = Excerpt(task.function, said, [(trait, len(said) - 1)])
            yield Part(
                "usual mistake" if _is_usual(task, task.failure) else "mistake", task.id, [excerpt]
            )
    for answer in answers:
        is_choice = answer.read_as.startswith("(")  # too few are on offer for one to be rare
        if answer.status == "failed" and not is_choice:
            trait = hash((hash_of(answer.id), hash_of(answer.read_as)))
            excerpt = Excerpt(answer.file, [answer.read_as], [(trait, 0)])
            yield Part("usual mistake", answer.id, [excerpt])


def _is_usual(task: TaskResult, failure: Failure) -> bool:
    # A signature holds results on public inputs. Of hidden checks it only says which failed.
    has_results = any(check.public and check.failure for check in task.checks)
    return bool(task.diagnosis) or failure.actual is None or not has_results
