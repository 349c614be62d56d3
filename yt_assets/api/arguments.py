"""Checks the arguments that several operations share."""

import re
from datetime import date, timedelta

from yt_assets import days, text
from yt_assets.errors import UsageError
from yt_assets.sources.files import existing_file

Day = date | str | None


def parse_day(day: Day, name: str) -> date | None:
    """A date, `YYYY-MM-DD`, `today`, `yesterday`, or a number of days ago such as `7d`."""
    if not isinstance(day, str):
        return day
    typed = {"today": "0d", "yesterday": "1d"}.get(day.strip().lower(), day.strip().lower())
    try:
        if ago := re.fullmatch(r"(\d{1,5})d", typed):
            return days.today() - timedelta(days=int(ago[1]))
        if parts := re.fullmatch(r"(\d{4})[-./] ?(\d\d?)[-./] ?(\d\d?)\.?", typed):
            return date(*map(int, parts.groups()))
        return date.fromisoformat(typed) if typed else None
    except ValueError:
        raise UsageError(f"{name} must be YYYY-MM-DD, today, yesterday or days ago such as 7d, not {day!r}.") from None


def parse_time(at: str | float) -> float:
    if (seconds := text.parse_timestamp(str(at))) is None:
        raise UsageError(f"A time is seconds, M:SS or H:MM:SS, not {at!r}.")
    return seconds


def absolute(source: str) -> str:
    """A source that means the same in a job, which has another working folder."""
    return str(existing_file(source) or source)


def check_count(count: int | None, name: str, most: int | None = None) -> None:
    if count is not None and not 1 <= count <= (most or count):
        raise UsageError(f"{name} must be {f'from 1 to {most}' if most else '1 or more'}, not {count}.")
