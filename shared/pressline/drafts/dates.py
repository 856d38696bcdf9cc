"""Dates as people write them. Nothing is guessed: a date that has two readings is refused."""

import re
import unicodedata
from datetime import UTC, date, datetime, time, timedelta, timezone, tzinfo

from pressline.problems import Unreadable, excerpt

_ZONE = re.compile(
    r"(?<=[\dm]) ?(?:(?:utc|gmt)? ?([+-])(\d\d?)(?::?(\d\d))?(?: \(?[a-z][a-z ]+\)?)?|(z|utc?|gmt))$", re.IGNORECASE
)
_CLOCK = re.compile(
    r"(?:(?<=\d)t|,? (?:at )?)(\d\d?)(?::(\d\d)(?::(\d\d)(?:[.,](\d+))?)?|(?= ?[ap]\.?m))(?: ?([ap])\.?m\.?)?",
    re.IGNORECASE,
)
_NUMBERS = re.compile(r"(\d{1,4})(?:[-/.年] ?)(\d\d?)(?:[-/.月] ?)(\d{1,4})[.日]?")


def read_date(text: str, zone: tzinfo) -> datetime:
    """The moment, with a fixed offset. `zone` is for a date that gives none."""
    written = " ".join(unicodedata.normalize("NFKC", text[:100]).replace("−", "-").split())
    try:
        if clock := _CLOCK.search(written):
            rest = written[clock.end() :]
            offset = _ZONE.search("0" + rest)
            rest = (rest[: offset.start() - 1] if offset else rest).strip()
            if re.fullmatch(r"[A-Za-z]{2,5}", rest):
                message = f"the time zone in {excerpt(text)} has several meanings. Write an offset, like -05:00."
                raise Unreadable(message)
            day = written[: clock.start()]
            # `date` prints the year after the time, and people paste that after a whole date too.
            day = day if rest in day and len(rest) in (0, 4) else f"{day} {rest}"
            moment = datetime.combine(_day(day, text), _time(clock), _offset(offset) if offset else zone)
        else:
            moment = datetime.combine(_day(written, text), time(), zone)
        return fixed(moment)
    except (ValueError, OverflowError):
        raise Unreadable(f"{excerpt(text)} is not a date. Write it like 2026-03-04 or 2026-03-04 09:30.") from None


def fixed(moment: datetime) -> datetime:
    """The same moment at a fixed offset, since Python compares two times of one zone by the wall clock.

    A time that daylight saving skips moves forward by the gap, and one that it repeats is the first of the two.
    """
    local = moment.astimezone(UTC).astimezone(moment.tzinfo)
    return local.replace(tzinfo=timezone(local.utcoffset() or timedelta()), fold=0)


def _time(clock: re.Match[str]) -> time:
    hour = int(clock[1])
    if clock[5]:
        if not 1 <= hour <= 12:
            raise ValueError(hour)
        hour = hour % 12 + 12 * (clock[5].lower() == "p")
    return time(hour, int(clock[2] or 0), int(clock[3] or 0), int((clock[4] or "").ljust(6, "0")[:6]))


def _offset(found: re.Match[str]) -> tzinfo:
    if found[4]:
        return UTC
    return timezone(int(found[1] + "1") * timedelta(hours=int(found[2]), minutes=int(found[3] or 0)))


def _day(written: str, text: str) -> date:
    if found := _NUMBERS.fullmatch(written) or re.fullmatch(r"((?:19|20)\d\d)(\d\d)(\d\d)", written):
        first, second, third = map(int, found.groups())
        if first >= 1000:
            return date(first, second, third)
        if third < 1000:
            raise Unreadable(f"the date {excerpt(text)} has no four-digit year. Write it like 2026-03-04.")
        if first != second and max(first, second) <= 12:
            one, other = date(third, first, second), date(third, second, first)
            raise Unreadable(f"the date {excerpt(text)} could be {one:%B} or {other:%B}. Write it as {one} or {other}.")
        return date(third, min(first, second), max(first, second))
    return _day_in_words(written)


def _day_in_words(written: str) -> date:
    from dateutil.parser import parserinfo  # Slow to import, and few blogs write their dates in words.

    words = parserinfo()
    tokens = re.findall(r"[^\W\d]+|\d+", re.sub(r"(?<=\d)(st|nd|rd|th)\b| of\b", "", written.lower()))
    numbers = sorted((each for each in tokens if each.isdigit()), key=len)
    (month,) = (words.month(each) for each in tokens if not each.isdigit() and words.weekday(each) is None)
    day, year = map(int, numbers)
    if month is None or year < 1000:
        raise ValueError(written)
    return date(year, month, day)
