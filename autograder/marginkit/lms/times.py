"""Dates and times, in the spellings that the course systems show."""

import re
from datetime import UTC, datetime, tzinfo

from dateutil import parser

_DAY_AND_MONTH_IN_DIGITS = re.compile(r"(?<![\d./-])(\d\d?)[./-](\d\d?)(?![\d:])")
_MONTH_NAME = re.compile(r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE)
_ZONE_IN_BRACKETS = re.compile(r"\(([A-Z]{2,3}T|UTC|(?:UTC|GMT) ?[+-][\d:]+)\)")


def read_time(text: str, near: datetime | None = None, zone: tzinfo | None = None) -> datetime:
    """Raises ValueError, with the reason, unless the text has one reading.

    Canvas leaves out the year, which is then the one that comes nearest to `near`. An abbreviation
    such as EST is understood if it is `zone`'s own. A time without a zone is returned without one.
    """
    shown = repr(text[:60])
    if (digits := _DAY_AND_MONTH_IN_DIGITS.search(text)) and not _MONTH_NAME.search(text):
        first, second = map(int, digits.groups())
        if first != second and max(first, second) <= 12:
            raise ValueError(f"{shown} could have its day or its month first. Write 2027-03-01")
    abbreviations: list[str] = []

    def own_zone(name: str | None, offset: int | None) -> int | None:
        if offset is None and name:
            abbreviations.append(name)
        return offset

    # What the text leaves out is taken from the default, so two defaults show what is missing.
    tidy = _tidied(text[:100])
    try:
        one, other = (
            parser.parse(tidy, default=default, tzinfos=own_zone)
            for default in (datetime(2000, 1, 1, 0), datetime(2004, 3, 2, 1))
        )
    except (ValueError, OverflowError):
        raise ValueError(f"{shown} is not a date and a time in English") from None
    if (one.month, one.day, one.hour) != (other.month, other.day, other.hour):
        raise ValueError(f"{shown} needs both a date and a time of day")
    if one.year != other.year:
        if near is None:
            raise ValueError(f"{shown} has no year")
        one = _in_nearest_year(one, near)
    if abbreviations and abbreviations[0] != one.replace(tzinfo=zone).tzname():
        raise ValueError(f"{shown} is in {abbreviations[0]}, which is not the late rule's zone")
    return one.astimezone(UTC) if one.tzinfo else one


def _tidied(text: str) -> str:
    text = _ZONE_IN_BRACKETS.sub(r"\1", text)
    text = re.sub(r"(UTC|GMT) ?(?=[+-])", "", text)  # dateutil takes UTC+1 for an hour behind
    return re.sub(r"\(.*\)\s*$|\bby\b", " ", text).replace("Sept ", "Sep ")


def _in_nearest_year(time: datetime, near: datetime) -> datetime:
    candidates = [time.replace(year=near.year + step) for step in (-1, 0, 1)]
    return min(candidates, key=lambda candidate: abs(candidate.replace(tzinfo=None) - near))
