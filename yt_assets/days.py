"""Calendar days in the user's time zone. Moments are stored in UTC."""

from datetime import date, datetime, time

from yt_assets.records import now
from yt_assets.settings import user_zone


def today() -> date:
    return day_of(now())


def day_of(moment: datetime) -> date:
    """For many moments, ask `user_zone` once instead."""
    return moment.astimezone(user_zone()).date()


def start_of(day: date) -> datetime:
    return datetime.combine(day, time(), user_zone())
