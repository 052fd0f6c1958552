"""Noticing that an old download has been graded over a student's later hand-in."""

from datetime import UTC

from marginkit.gradebook.records import StudentRecord
from marginkit.lms import canvas
from marginkit.lms.submission import Origin

DOUBT = "A later hand-in was graded before these files. Is this download an old one?"


def replaced_files(old: StudentRecord, new: StudentRecord) -> dict[str, float]:
    """What the new record has to remember of the hand-ins that it replaces."""
    has_changed_group = new.origin.is_roster_group and old.origin.group != new.origin.group
    if not old.digest or old.origin.identity != new.origin.identity or has_changed_group:
        return {}
    if old.digest == new.digest:
        return old.replaced
    return old.replaced | {old.digest: _recency(old.origin)}


def is_rolled_back(record: StudentRecord) -> bool:
    if not record.replaced:
        return False
    if recency := _recency(record.origin):
        others = (then for digest, then in record.replaced.items() if digest != record.digest)
        return any(then > recency for then in others)
    # Moodle's download has no times. Only a worksheet can show that files were handed in again.
    is_listed = record.listed and record.listed.digest == record.digest
    return record.origin.system == "moodle" and record.digest in record.replaced and not is_listed


def _recency(origin: Origin) -> float:
    """Greater for a later hand-in in the same system, or 0 if the download does not show it."""
    if time := origin.submitted_at:
        return time.replace(tzinfo=time.tzinfo or UTC).timestamp()
    if origin.system == "canvas":
        return max(map(float, canvas.attachments(origin)), default=0)
    return 0
