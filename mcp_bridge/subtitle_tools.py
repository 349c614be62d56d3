"""Tools for subtitles."""

from collections import Counter
from typing import Literal

from mcp_bridge import waiting
from mcp_bridge.paging import paged
from mcp_bridge.registry import Json, JsonText, tool
from yt_assets import api


@tool("subtitles", "fetches")
def subtitles_next(video_id: str, to: str, batch: int = 0, human: bool = False) -> object:
    """The next sentences of a fetched video to translate into the language code `to`, with context and the glossary.
    Parallel workers each take one of open_batches. Finished when done equals total.
    human first stores the video's own subtitles in `to`."""
    waiting.settle()
    return api.subtitles_next(video_id, to, batch or None, human=human)


@tool("subtitles", "writes")
def subtitles_save(video_id: str, to: str, translations: JsonText) -> object:
    """Store translations, as JSON: {"<id>": "text", "corrections": {"misheard": "right"}, "glossary": {"term":
    "rendering"}}. The last two are optional. Saving an id again replaces it."""
    return api.subtitles_save(video_id, to, translations)


@tool("subtitles", "reads YouTube")
def subtitles_check(video_id: str, to: str, sync: bool = False, cursor: str = "") -> Json:
    """Find missing, overlong or doubtful sentences. With sync, measure the timing against the audio instead."""
    if sync:
        return waiting.run("subtitles_sync", video=api.absolute(video_id), lang=to)
    checked = api.subtitles_check(video_id, to)
    counts = {
        "done": checked.done,
        "total": checked.total,
        "kinds": dict(Counter(each.kind for each in checked.issues)),
    }
    return counts | paged("issues", [each for each in checked.issues if each.kind != "missing"], cursor)


@tool("subtitles", "fetches")
def subtitles_preview(video_id: str, lang: str = "", at: str = "") -> Json:
    """See frames with the subtitle drawn. at: comma-separated times such as 1:23, else three full cues."""
    previews = api.subtitles_preview(video_id, lang or None, at.replace(",", " ").split())
    return {"frames": previews, "images": [each.path for each in previews]}


@tool("subtitles", "writes")
def subtitles_export(
    video_id: str, lang: str = "", format: Literal["srt", "vtt", "txt"] = "srt", bilingual: bool = False
) -> Json:
    """Write the subtitle file of a complete translation, or without lang of the spoken language."""
    exported = api.subtitles_export(video_id, lang or None, format, bilingual)
    watch = api.page_link(exported.video_id, to=exported.lang)
    return {**api.to_plain(exported), "too_long": exported.too_long[:100], "watch": watch}
