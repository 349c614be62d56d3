"""What the search indexes must hold, for them to compare themselves with."""

from typing import NamedTuple

from yt_assets.library.chunks import active_model
from yt_assets.library.database import Connection, value


class Listed(NamedTuple):
    """A searchable video, with all that filters and results need."""

    video_id: str
    revision: str
    title: str | None
    url: str
    channel: str | None
    channel_id: str | None
    published_at: str | None
    lang: str | None
    rating: int


_COLUMNS = "video_id, revision, title, url, channel, channel_id, strftime(published, '%Y-%m-%d'), lang, rating"
_SEARCHABLE = "videos LEFT JOIN transcripts USING (video_id) WHERE revision IS NOT NULL"


def searchable(db: Connection) -> list[Listed]:
    return [Listed(*row) for row in db.execute(f"SELECT {_COLUMNS} FROM {_SEARCHABLE} ORDER BY embedded_at").fetchall()]


def fingerprint(db: Connection) -> str:
    """Changes whenever `searchable` or the model does."""
    return f"{active_model(db)} {value(db, f'SELECT bit_xor(hash(concat_ws(chr(31), {_COLUMNS}))) FROM {_SEARCHABLE}')}"
