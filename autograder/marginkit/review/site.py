"""What one running `marginkit review` shares among its requests."""

from dataclasses import dataclass, field
from pathlib import Path

from marginkit.review.cache import ClassCache
from marginkit.review.handing_out import Handouts
from marginkit.review.regrading import Regrader
from marginkit.review.upkeep import Upkeep


@dataclass
class Exported:
    serial: int  # the gradebook's latest change when it began
    filled: int
    remarks: list[str]
    files: dict[str, Path]  # by their titles


@dataclass
class Site:
    folder: Path
    host_names: frozenset[str] = frozenset()  # that it answers to, beside the loopback's
    cache: ClassCache = field(default_factory=ClassCache)
    handouts: Handouts = field(default_factory=Handouts)
    notices: dict[str, str] = field(default_factory=dict)  # for each marker's next page
    exported: Exported | None = None

    def __post_init__(self) -> None:
        self.upkeep = Upkeep(self.folder, self.cache)
        self.regrader = Regrader(self.folder)
