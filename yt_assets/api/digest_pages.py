"""Digests that were already made."""

from datetime import date

from yt_assets import days, settings
from yt_assets.api.arguments import Day, parse_day
from yt_assets.documents import digest_page
from yt_assets.documents.digest_page import DigestPage
from yt_assets.library import digests
from yt_assets.library.database import open_library


def read_digest(day: Day = None) -> DigestPage:
    """A day's picks, themes and cards, today's by default, with the newest summaries. It writes nothing."""
    current = settings.load()
    chosen = parse_day(day, "date") or days.today()
    with open_library(current.home) as db:
        return digest_page.read(db, chosen, current.language)


def digest_days() -> list[date]:
    """The days whose digests hold videos, the newest first."""
    with open_library(settings.load().home) as db:
        return sorted(map(date.fromisoformat, digests.days(db)), reverse=True)
