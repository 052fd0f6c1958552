"""The late rule, applied to one submission."""

import math
from datetime import UTC, datetime, timedelta

from pydantic import BaseModel

from marginkit.assignment.manifest import LateRule


class Lateness(BaseModel):
    due: datetime
    extended: bool
    submitted_at: datetime | None  # None where the download has no times
    days: int = 0
    percent: float = 0
    penalty: float = 0  # in points
    percent_per_day: float = 0  # as the rule has it
    max_days: int | None = None


def local(moment: datetime, rule: LateRule) -> datetime:
    """A time in the rule's zone. One without a zone is taken to be in it already."""
    if moment.tzinfo is None:
        return moment.replace(tzinfo=rule.timezone)
    return moment.astimezone(rule.timezone)


def assess(
    rule: LateRule, submitted_at: datetime | None, extension: datetime | None, earned: float
) -> Lateness:
    due = local(extension or rule.due, rule)
    time = submitted_at and local(submitted_at, rule)
    lateness = Lateness(due=due, extended=extension is not None, submitted_at=time)
    lateness.percent_per_day, lateness.max_days = rule.percent_per_day, rule.max_days
    if time and time.astimezone(UTC) - due.astimezone(UTC) > timedelta(minutes=rule.grace_minutes):
        # Days are counted on the wall clock, so a change to summer time makes nobody later.
        lateness.days = max(1, math.ceil((time - due) / timedelta(days=1)))
        too_late = rule.max_days is not None and lateness.days > rule.max_days
        lateness.percent = 100 if too_late else min(100, lateness.days * rule.percent_per_day)
        lateness.penalty = round(earned * lateness.percent / 100, 2)
    return lateness
