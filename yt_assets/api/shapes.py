"""The JSON that the CLI and the MCP tools share. Field names are a promise to users' scripts."""

from typing import Any

from yt_assets.api.config import Changed
from yt_assets.api.searching import Recommendation
from yt_assets.api.serialize import to_plain
from yt_assets.api.videos import Status, VideoDetail
from yt_assets.library.summaries import Summary
from yt_assets.library.summaries import as_json as as_json

Json = dict[str, Any]


def detail(shown: VideoDetail) -> Json:
    """Without the transcript itself, which each interface gives in its own way."""
    languages = {"transcript_lang": shown.transcript_lang, "transcript_source": shown.transcript_source}
    return {**to_plain(shown.video), **languages, "summary": shown.summary and summary(shown.summary)}


def summary(saved: Summary) -> Json:
    """The two lists are JSON texts, as `save_summary` takes them."""
    return {**to_plain(saved), "highlights": as_json(saved.highlights), "qa": as_json(saved.qa)}


def saved(stored: Summary) -> Json:
    return {"status": "saved", "video_id": stored.video_id, "highlights": to_plain(stored.highlights[:12])}


def status(state: Status) -> Json:
    return {**state.counts, **to_plain(state)}


def recommendation(each: Recommendation) -> Json:
    because = each.because_id and {"video_id": each.because_id, "title": each.because_title}
    return {**to_plain(each.video), "score": each.score, "because": because}


def changed(change: Changed) -> Json:
    warning = {"warning": change.warning} if change.warning else {}
    return {**to_plain(change.setting), "written_to": str(change.written_to), "scope": change.scope, **warning}
