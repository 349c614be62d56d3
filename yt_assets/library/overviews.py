"""What the library holds of each video, in a few facts for an operator."""

from collections.abc import Sequence
from dataclasses import dataclass

from yt_assets.library import videos
from yt_assets.library.chunks import active_model
from yt_assets.library.database import LISTED, Connection, listed
from yt_assets.records import TranscriptSource, Video


@dataclass(frozen=True)
class Overview:
    video: Video
    model: str | None
    kind: TranscriptSource | None = None
    lang: str | None = None
    cues: int | None = None
    chunks: int = 0
    opening: str | None = None  # the transcript's first cues


def overviews(db: Connection, ids: Sequence[str]) -> dict[str, Overview]:
    among = f"video_id IN {LISTED}"
    rows = db.execute(
        f"""SELECT video_id, source, lang, cue_count, coalesce(chunks, 0), opening FROM transcripts
        LEFT JOIN (SELECT video_id, count(*) AS chunks FROM chunks WHERE {among} GROUP BY 1) USING (video_id)
        LEFT JOIN (SELECT video_id, array_to_string([cue.text FOR cue IN cues], ' ') AS opening
            FROM cue_pages WHERE page = 0 AND {among}) USING (video_id)
        WHERE {among}""",
        [listed(ids)] * 3,
    ).fetchall()
    transcribed, model = {row[0]: row[1:] for row in rows}, active_model(db)
    return {key: Overview(video, model, *transcribed.get(key, ())) for key, video in videos.find(db, ids).items()}
