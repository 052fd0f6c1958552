"""Groups from the roster: each member becomes a student, with the group's files."""

from collections import defaultdict
from collections.abc import Mapping

from marginkit.intake.archives import gather
from marginkit.intake.entries import DAMAGE, Refused
from marginkit.lms.matching import Roster, origin_of
from marginkit.lms.roster import Person
from marginkit.lms.submission import Download, Origin, Submission, name_for
from marginkit.sheets.reading import title_key


def split_groups(download: Download, roster: Roster, matched: Mapping[str, Origin]) -> None:
    """Where a group's entries differ, nobody is given another member's: staff must choose.

    `matched` says whose some entries are, by their source.
    """
    by_group: dict[str, list[Submission]] = defaultdict(list)
    kept = []
    for submission in download.submissions:
        if group := _group_of(matched.get(submission.origin.source, submission.origin), roster):
            by_group[title_key(group)].append(submission)
        else:
            kept.append(submission)
    for group, submissions in by_group.items():
        members = roster.members(group)
        if _are_the_same(submissions):
            first = min(submissions, key=_when)
            kept += [_share(first, member) for member in members]
            continue
        for submission in submissions:
            submission.origin.group = members[0].group or ""
            submission.origin.is_roster_group = not roster.group_named_by(submission.origin)
        kept += submissions
    download.submissions = kept
    if all(person.group and title_key(person.group) in by_group for person in roster.people):
        _set_aside_empty_groups(download)


def _group_of(origin: Origin, roster: Roster) -> str | None:
    if origin.group:  # the system has told us its members
        return None
    if group := roster.group_named_by(origin):
        return group
    found = roster.candidates(origin)
    return found[0].group if len(found) == 1 else None


def _when(submission: Submission) -> tuple[bool, float]:
    time = submission.origin.submitted_at
    return submission.origin.marked_late, time.timestamp() if time else 0


def _share(submission: Submission, member: Person) -> Submission:
    own = origin_of(member)
    who = {
        "identity": f"{submission.origin.system}:{own.identity}",
        "name": own.name,
        "ids": own.ids,
    }
    group = {"group": member.group, "is_roster_group": True}
    origin = submission.origin.model_copy(update=who | group, deep=True)
    return Submission(name_for(member.name, member.id), origin, submission.entries)


def _are_the_same(submissions: list[Submission]) -> bool:
    """As when every member hands in the group's files."""
    if len(submissions) == 1:
        return True
    try:
        return len({gather(submission.entries()).digest for submission in submissions}) == 1
    except (Refused, *DAMAGE):
        return False


def _set_aside_empty_groups(download: Download) -> None:
    """Everyone has their group's work, so Moodle's other folders are of groups with no members."""
    for submission in list(download.submissions):
        origin = submission.origin
        if origin.system == "moodle" and not origin.group:
            download.submissions.remove(submission)
            download.notices.append(
                f"{origin.source} is the work of a group that nobody on the roster is in, "
                "and was not graded."
            )
