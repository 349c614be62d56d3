"""What the search indexes must hold, for them to compare themselves with."""

import json
from typing import TYPE_CHECKING, NamedTuple

from yt_assets.library.chunks import active_model
from yt_assets.library.database import Connection, value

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
    published_at: str | None
    lang: str | None
    rating: int


_COLUMNS = "video_id, revision, title, url, channel, channel_id, strftime(published, '%Y-%m-%d'), lang, rating"
_HASH = f"hash(concat_ws(chr(31), {_COLUMNS}))"
_SEARCHABLE = "videos LEFT JOIN transcripts USING (video_id) WHERE revision IS NOT NULL"


def hashes(db: Connection) -> "NDArray[uint64]":
    """One for each searchable video. It changes whenever the video's `VideoInfo` does."""
    found: NDArray[uint64] = db.execute(f"SELECT {_HASH} AS hash FROM {_SEARCHABLE}").fetchnumpy()["hash"]
    return found


def with_hashes(db: Connection, wanted: list[int]) -> list[tuple[int, VideoInfo]]:
    among = "SELECT unnest(from_json(?, '[\"UBIGINT\"]'))"
    sql = f"SELECT {_HASH} AS hash, {_COLUMNS} FROM {_SEARCHABLE} AND hash IN ({among}) ORDER BY embedded_at"
    return [(row[0], VideoInfo(*row[1:])) for row in db.execute(sql, [json.dumps(wanted)]).fetchall()]


def fingerprint(db: Connection) -> str:
    """Changes whenever a hash or the model does."""
    return f"{active_model(db)} {value(db, f'SELECT bit_xor({_HASH}) FROM {_SEARCHABLE}')}"
