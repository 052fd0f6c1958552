"""One student's handed-in files, in memory."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class SubmissionFiles:
    files: Mapping[str, bytes] = field(default_factory=dict)  # by relative POSIX path
    notes: tuple[str, ...] = ()  # what was skipped while unpacking, in words for the student
    unreadable: str | None = None  # why nothing can be graded
    skipped: tuple[str, ...] = ()  # the files that were too large or too damaged to be read

    @property
    def digest(self) -> str:
        """A hash of the contents alone, so that renaming or repacking the files leaves it alone."""
        hashes = sorted(hashlib.sha256(content).digest() for content in self.files.values())
        return hashlib.sha256(b"".join(hashes)).hexdigest()
