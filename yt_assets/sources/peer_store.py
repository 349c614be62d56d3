"""Reads a yt-mem-ai LanceDB store, without changing it."""

import json
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from yt_assets import days, text
from yt_assets.errors import UsageError, YtError
from yt_assets.library.summaries import Highlight, Question, Summary
from yt_assets.records import Cue, Metadata, Transcript, now
from yt_assets.sources.youtube.links import is_video_id, watch_url

Row = dict[str, Any]


@dataclass
class PeerStore:
    videos: list[Metadata] = field(default_factory=list)
    transcripts: dict[str, Transcript] = field(default_factory=dict)
    summaries: list[Summary] = field(default_factory=list)
    ratings: dict[str, int] = field(default_factory=dict)
    channels: dict[str, str | None] = field(default_factory=dict)


def read_store(folder: Path) -> PeerStore:
    root = next(
        (each for each in (folder, folder / "lance", folder / "yt_lance") if (each / "videos.lance").is_dir()), None
    )
    if root is None:
        raise UsageError(f"{folder} is not a yt-mem-ai store. Look for ~/.yt-mem-ai/lance, or a yt_lance folder.")
    try:
        import lancedb
    except ImportError:
        raise YtError("Reading yt-mem-ai's store needs the `lance` extra: `uv sync --extra lance`.") from None

    def rows(name: str) -> list[Row]:
        if not (root / f"{name}.lance").is_dir():
            return []
        try:
            table = lancedb.connect(root).open_table(name)
            found = (
                table.search().select([each for each in table.schema.names if each != "vector"]).limit(None).to_list()
            )
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # a panic in LanceDB's Rust code is no Exception
            raise YtError(f"The table {name} in {root} cannot be read: {error}") from error
        return [row for row in found if "video_id" not in row or is_video_id(row["video_id"] or "")]

    videos = {row["video_id"]: _video(row) for row in rows("videos")}
    chunks: defaultdict[str, dict[str, Row]] = defaultdict(dict)
    for row in rows("chunks"):
        chunks[row["video_id"]][row["id"]] = row  # by id, since it may hold a chunk twice
    store = PeerStore()
    for row in rows("transcripts"):
        video = videos.setdefault(row["video_id"], _video(row))
        if transcript := _transcript(row, list(chunks[video.video_id].values()), video):
            store.transcripts[video.video_id] = transcript
    for row in rows("summaries"):
        store.summaries.append(_summary(row, videos.setdefault(row["video_id"], _video(row))))
    for row in sorted(rows("feedback"), key=lambda row: row["created_at"] or ""):
        videos.setdefault(row["video_id"], _video(row))
        store.ratings[row["video_id"]] = 1 if row["signal"] > 0 else -1
    store.videos = list(videos.values())
    names = {video.channel_id: video.channel for video in store.videos if video.channel}
    for row in rows("channels"):
        if row["subscribed"]:
            store.channels[row["channel_id"]] = text.clean(row["title"] or "") or names.get(row["channel_id"])
    return store


def _video(row: Row) -> Metadata:
    lines = {name: text.clean(row.get(name) or "") or None for name in ("title", "channel", "channel_id", "tags")}
    return Metadata(
        row["video_id"],
        watch_url(row["video_id"]),
        *(lines["title"], lines["channel_id"], lines["channel"], _moment(row.get("published_at"))),
        duration_s=row.get("duration_s"),
        live_status=row.get("live_status"),
        description=text.clean_lines(row.get("description") or "") or None,
        tags=lines["tags"],
    )


def _moment(stored: str | None) -> datetime | None:
    with suppress(ValueError):
        moment = datetime.fromisoformat(stored or "")
        if len(stored or "") <= len("2026-01-31"):
            return days.start_of(moment.date())
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None


def _transcript(row: Row, chunks: list[Row], video: Metadata) -> Transcript | None:
    """Its chunks hold the only times that it kept."""
    chunks = sorted(chunks, key=lambda chunk: chunk["start_s"]) or [
        {"start_s": 0.0, "end_s": float(video.duration_s or 0), "text": row["full_text"]}
    ]
    limits = [*(chunk["start_s"] for chunk in chunks[1:]), float("inf")]
    cues = [
        Cue(chunk["start_s"], min(chunk["end_s"], limit), words)
        for chunk, limit in zip(chunks, limits, strict=True)
        if (words := text.clean(chunk["text"] or ""))
    ]
    return Transcript(cues, text.base_language(row["lang"] or "") or None, "imported") if cues else None


def _summary(row: Row, video: Metadata) -> Summary:
    """It never checked its lists. What does not fit them is kept as text, at the summary's end."""
    highlights, questions, leftovers = [], [], []
    for item in _items(row["highlights"]):
        fields = item if isinstance(item, dict) else {}
        start_s = text.parse_timestamp(str(fields.get("start_s", fields.get("t"))))
        label = text.clean(str(fields.get("label") or fields.get("text") or ""))
        if label and start_s is not None and start_s <= (video.duration_s or start_s):
            highlights.append(Highlight(start_s, label))
        else:
            leftovers.append(label or str(item))
    for item in _items(row["qa"]):
        if isinstance(item, dict) and item.get("q") and item.get("a"):
            questions.append(Question(text.clean(str(item["q"])), text.clean(str(item["a"]))))
        else:
            leftovers.append(str(item))
    markdown = text.clean_lines("\n\n".join([row["summary_md"] or "", *leftovers]))
    return Summary(video.video_id, markdown, highlights, questions, row["model"], _moment(row["created_at"]) or now())


def _items(stored: str | None) -> list[Any]:
    try:
        parsed = json.loads(stored or "[]")
    except ValueError:
        return [stored]
    return parsed if isinstance(parsed, list) else [parsed] * bool(parsed)
