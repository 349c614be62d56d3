"""Saving summaries."""

from typing import Any

from yt_assets import settings
from yt_assets.documents.summaries import save
from yt_assets.library.summaries import Summary
from yt_assets.sources.resolver import stored_video


def save_summary(
    video: str,
    summary_md: str,
    highlights: str | list[dict[str, Any]] | None = None,
    qa: str | list[dict[str, Any]] | None = None,
    *,
    model: str | None = None,
) -> Summary:
    """Store a summary. A highlight is `{"quote", "label"}`, which is located and timed, or `{"start_s", "label"}`."""
    current = settings.load()
    return save(current, stored_video(current.home, video).video_id, summary_md, highlights, qa, model)
