"""The user's own SQL."""

from yt_assets import settings
from yt_assets.library.sql import Table, select


def sql(query: str) -> Table:
    """Run one SELECT on the documented views. It can change nothing, reads no other file, and delays nobody."""
    return select(settings.load().home, query)
