"""When a student handed in, and when their work was due. A time belongs to certain files."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from marginkit.assignment.manifest import LateRule
from marginkit.gradebook.lateness import Lateness, assess, local
from marginkit.gradebook.records import DUE, SUBMITTED, Decision, ListedHandIn, StudentRecord
from marginkit.lms.roster import Listed

GIVE_WORKSHEET = "Give `grade` a fresh worksheet as --roster, or use `marks submitted`."
_CLOCK_SLACK = timedelta(minutes=1)  # worksheets show no seconds


def updated(old: ListedHandIn | None, listed: Listed, digest: str) -> ListedHandIn:
    """Take in a worksheet that was given beside the files with this digest."""
    new = ListedHandIn.of(listed, digest)
    if old is None or old.time is None or not old.digest:
        return new
    if new.time == old.time:
        new.digest = old.digest  # if the files are new, then the worksheet is an old one
    elif digest == old.digest and new.time:
        new.time, new.other_time = old.time, new.time  # perhaps the download is an old one
    return new


def usual_due(rule: LateRule, listed_extension: datetime | None) -> datetime:
    """A student's deadline, before any decision by staff."""
    return max(rule.due, listed_extension or rule.due)


class HandIn:
    """One student's times under the late rule. `roster_has_times` if it is a worksheet."""

    def __init__(
        self,
        rule: LateRule,
        record: StudentRecord,
        decisions: Mapping[str, Decision],
        roster_has_times: bool,
    ) -> None:
        self._rule, self._record, self._roster_has_times = rule, record, roster_has_times
        self._decided, self._granted = decisions.get(SUBMITTED), decisions.get(DUE)
        self._listed = record.listed or ListedHandIn()

    def lateness(self, earned: float) -> Lateness:
        return assess(self._rule, self._time(), self._extension(self._listed.extension), earned)

    def doubt(self) -> str | None:
        """Why it cannot be told how late the work is."""
        record, listed = self._record, self._listed
        if self._decided and self._decided.digest != record.digest:
            return "The hand-in time was recorded for other files. Use `marks submitted` again."
        for decision, command in ((self._decided, "submitted"), (self._granted, "extend")):
            if decision and self._is_of_another_zone(datetime.fromisoformat(decision.value)):
                return (
                    f"The time {decision.value} was given when the late rule had another zone. "
                    f"Use `marks {command}` again."
                )
        is_extension_unread = listed.unreadable and listed.time and not self._granted
        if is_extension_unread and self._days(self._time(), None):
            return f"The extension cannot be read: {listed.unreadable}. Use `marks extend`."
        if self._decided or record.origin.submitted_at:
            return None
        if listed.time and listed.digest != record.digest:
            return f"The files have changed since the worksheet gave their time. {GIVE_WORKSHEET}"
        if listed.other_time and self._differ(listed.time, listed.other_time):
            return (
                f"These files came with the time {listed.time:%Y-%m-%d %H:%M}, and the worksheet "
                f"now has {listed.other_time:%Y-%m-%d %H:%M}. Download the submissions again, or "
                "use `marks submitted`."
            )
        # Staff who give an extension without a time vouch that these files came within it.
        if listed.time or (self._granted and self._granted.digest == record.digest):
            return None
        if listed.unreadable:
            return (
                f"The worksheet's time cannot be read: {listed.unreadable}. Use `marks submitted`."
            )
        if record.origin.marked_late or listed.is_late:
            return "Marked late, but without a time. Use `marks submitted` or `marks extend`."
        if self._roster_has_times:
            return f"No row of the worksheet has a time for these files. {GIVE_WORKSHEET}"
        return None

    def conflict_with(self, sheet: Listed) -> str | None:
        """Why a sheet that is given to `export` casts doubt on the penalty."""
        time, remedy = self._time(), "Give it to `grade` as --roster."
        if time is None and (sheet.submitted_at or sheet.is_late or sheet.unreadable):
            is_vouched_for = self._granted and not sheet.submitted_at
            return None if is_vouched_for else f"Only this sheet has the hand-in time. {remedy}"
        recorded = self._days(time, self._listed.extension)
        if recorded != self._days(time, sheet.extension):
            return f"This sheet has another extension than the one on record. {remedy}"
        return None

    def _time(self) -> datetime | None:
        if self._decided:
            return datetime.fromisoformat(self._decided.value)
        is_listed = self._listed.digest == self._record.digest
        return self._record.origin.submitted_at or (self._listed.time if is_listed else None)

    def _extension(self, listed: datetime | None) -> datetime | None:
        """An extension never leaves a student worse off once their usual deadline has moved."""
        rule, granted = self._rule, self._granted
        usual = usual_due(rule, listed)
        if granted:
            until = local(datetime.fromisoformat(granted.value), rule)
            was_no_earlier = granted.usual_due and until >= local(granted.usual_due, rule)
            if not (was_no_earlier and until <= local(usual, rule)):
                return until
        return usual if usual > rule.due else None

    def _is_of_another_zone(self, time: datetime) -> bool:
        # When the clocks change, one time on the wall has two offsets.
        readings = [time.replace(tzinfo=self._rule.timezone, fold=fold) for fold in (0, 1)]
        return all(reading.utcoffset() != time.utcoffset() for reading in readings)

    def _days(self, time: datetime | None, listed_extension: datetime | None) -> int:
        return assess(self._rule, time, self._extension(listed_extension), 0).days

    def _differ(self, one: datetime | None, other: datetime) -> bool:
        extension = self._listed.extension
        return self._days(one, extension) != self._days(other, extension)


def handed_in_again(record: StudentRecord, decided: Decision | None, sheet: Listed) -> str | None:
    """Late or not, a later time on the sheet means that the graded files are not the last."""
    listed = record.listed
    if not (listed and listed.time and sheet.submitted_at):
        return None
    known = [listed.time, listed.other_time or listed.time]
    if decided:
        known.append(datetime.fromisoformat(decided.value).replace(tzinfo=None))
    if sheet.submitted_at <= max(known) + _CLOCK_SLACK:
        return None
    return (
        f"This sheet shows a later hand-in, on {sheet.submitted_at:%Y-%m-%d at %H:%M}. Grade a "
        "fresh download, with this sheet as --roster."
    )
