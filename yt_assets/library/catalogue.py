"""What the search indexes must hold, for them to compare themselves with."""

import json
from typing import TYPE_CHECKING, NamedTuple

from yt_assets.library.database import Connection

if TYPE_CHECKING:
    from numpy import uint64
    from numpy.typing import NDArray


class VideoInfo(NamedTuple):
    """A searchable video, with all that filters and results need."""

    video_id: str
    revision: str
    title: str | None
    url: str
    channel: str | None
    channel_id: str | None
    published_s: float | None  # since 1970, which is the same in every time zone
    lang: str | None
    rating: int
    watched: bool = False
    is_saved: bool = False  # for later, or by keeping a passage of it
    channel_handle: str | None = None


_COLUMNS = """video_id, revision, title, url, channel, channel_id, epoch(published), lang, rating, watched,
    later OR video_id IN (SELECT video_id FROM passages), channel_handle"""
# A video's id, language and passages change only with its revision.
_HASH = "hash(revision, title, url, channel, channel_id, published, rating, watched, later, channel_handle)"


def hashes(db: Connection) -> "NDArray[uint64]":
    """One for each searchable video. It changes whenever the video's `VideoInfo` does."""
    sql = f"SELECT {_HASH} AS hash FROM videos WHERE revision IS NOT NULL"
    found: NDArray[uint64] = db.execute(sql).fetchnumpy()["hash"]
    return found


def with_hashes(db: Connection, wanted: list[int]) -> list[tuple[int, VideoInfo]]:
    if not wanted:
        return []
    among = "SELECT unnest(from_json(?, '[\"UBIGINT\"]'))"
    sql = f"""SELECT {_HASH} AS hash, {_COLUMNS} FROM videos LEFT JOIN transcripts USING (video_id)
        WHERE revision IS NOT NULL AND hash IN ({among}) ORDER BY embedded_at"""
    return [(row[0], VideoInfo(*row[1:])) for row in db.execute(sql, [json.dumps(wanted)]).fetchall()]
