"""Tries the home, the library and a search."""

import shutil

from yt_assets import file_sharing
from yt_assets.files import write_atomically
from yt_assets.library.status import read_status
from yt_assets.search.moments import find_moments
from yt_assets.search.query import Filters, Query
from yt_assets.search.snapshot import with_snapshot
from yt_assets.settings import Settings


def check_home(current: Settings) -> str:
    write_atomically(probe := current.home / "locks" / "probe", "")
    file_sharing.remove(probe)
    return f"{current.home} ({shutil.disk_usage(current.home).free / 1e9:.0f} GB free)"


def check_library(current: Settings) -> str:
    state = read_status(current)
    return f"{sum(state.counts.values())} videos, {state.waiting} waiting, {state.failed} failed"


def check_search(current: Settings) -> str:
    query, everywhere = [Query("the main idea")], Filters()
    hits = with_snapshot(current.home, lambda snapshot: find_moments(current, snapshot, query, "hybrid", 1, everywhere))
    return f"found {hits[0].link}" if hits else "The library is empty. Fetch a video first."
