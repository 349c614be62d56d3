"""Downloads one video's metadata, captions or audio."""

import json
import zlib
from datetime import UTC, datetime
from pathlib import Path

from yt_assets import text
from yt_assets.errors import FailureKind, SourceError
from yt_assets.records import Chapter, Metadata, Progress
from yt_assets.sources.youtube import tracks
from yt_assets.sources.youtube.connection import Connection, webshare_url
from yt_assets.sources.youtube.links import watch_url
from yt_assets.sources.youtube.refusals import UPDATE_YT_DLP, classify
from yt_assets.sources.youtube.tracks import Info, Track

_NOTHING_EXTRA = {"skip": ["hls", "dash", "translated_subs"]}
_WITHOUT_PLAYER_SCRIPT = {"player_skip": ["js", "configs"]}
_UNFINISHED = {"is_live": "is still on", "is_upcoming": "has not started", "post_live": "is still being processed"}


def look_up(youtube: Connection, video_id: str, *, with_player_script: bool = False) -> Info:
    """Two or three requests. The player script costs more, and only some audio formats need it."""
    arguments = _NOTHING_EXTRA if with_player_script else _NOTHING_EXTRA | _WITHOUT_PLAYER_SCRIPT
    youtube.params["extractor_args"]["youtube"] = arguments
    youtube.notes.warnings.clear()
    with youtube.explaining_errors():
        info: Info = youtube.extract_info(watch_url(video_id), download=False, ie_key="Youtube", process=False)
    if info.get("id") != video_id or "formats" not in info:
        raise SourceError(FailureKind.PERMANENT, "YouTube shows another video in its place. Check the link.")
    info["captions_withheld"] = any("missing subtitles languages" in note for note in youtube.notes.warnings)
    return info


def metadata_of(info: Info) -> Metadata:
    """From a full look-up or a listing's entry."""
    published = None
    if stamp := info.get("timestamp") or info.get("release_timestamp"):
        published = datetime.fromtimestamp(stamp, UTC)
    elif day := info.get("upload_date"):
        published = datetime.strptime(day, "%Y%m%d").replace(tzinfo=UTC)
    chapters = [Chapter(each["start_time"], text.clean(each.get("title") or "")) for each in info.get("chapters") or []]
    return Metadata(
        video_id=info["id"],
        url=watch_url(info["id"]),
        title=text.clean(info.get("title") or "") or None,
        channel_id=info.get("channel_id"),
        channel=text.clean(info.get("channel") or info.get("uploader") or "") or None,
        published=published,
        duration_s=round(info["duration"]) if info.get("duration") else None,
        live_status=info.get("live_status"),
        is_short=info.get("media_type") == "short" or "/shorts/" in info.get("url", "") or None,
        description=text.clean_lines(info.get("description") or "") or None,
        tags=text.clean(",".join(info.get("tags") or [])) or None,
        chapters=sorted(chapter for chapter in chapters if chapter.title) or None,
    )


def check_finished(info: Info) -> None:
    if state := _UNFINISHED.get(info.get("live_status") or ""):
        raise SourceError(FailureKind.NOT_YET, f"This live stream {state}. Fetch it again once it has ended.")


def check_no_captions_withheld(info: Info) -> None:
    if info["captions_withheld"]:
        raise SourceError(
            FailureKind.RETRY, f"YouTube withholds the captions without a PO token. Use --whisper. Or: {UPDATE_YT_DLP}"
        )


def download_captions(youtube: Connection, track: Track) -> bytes:
    proxy = webshare_url(youtube.settings) if youtube.settings.captions_use_webshare else None
    with youtube.explaining_errors(of_known_video=True):
        content = youtube.read(track.url, proxy)
    if not content.lstrip().startswith(b"{"):
        raise SourceError(
            FailureKind.RETRY,
            "YouTube lists captions but sent an empty reply, which is a refusal. Try again later, or use --whisper.",
        )
    try:
        json.loads(content)
    except (ValueError, RecursionError):
        raise SourceError(FailureKind.RETRY, "The captions arrived cut short. Check the network.") from None
    return content


def download_audio(youtube: Connection, info: Info, folder: Path, progress: Progress) -> Path:
    audio = tracks.choose_audio(info) or tracks.choose_audio(look_up(youtube, info["id"], with_player_script=True))
    if audio is None:
        raise classify("No video formats found")
    return download(youtube, audio, folder / "audio", progress)


def download(youtube: Connection, media_format: Info, stem: Path, progress: Progress) -> Path:
    from yt_dlp.downloader.http import HttpFD

    def report(state: Info) -> None:
        progress(f"downloading {stem.name}", state.get("downloaded_bytes") or 0, state.get("total_bytes") or 1)

    stem.parent.mkdir(parents=True, exist_ok=True)
    # yt-dlp goes on with any part that has this name, so the name tells formats, dubs and encodings apart.
    identity = "-".join(str(media_format.get(key)) for key in ("format_id", "language", "filesize"))
    target = stem.with_name(f"{stem.name}-{zlib.crc32(identity.encode()):08x}.{media_format['ext']}")
    downloader = HttpFD(youtube, youtube.params)
    downloader.add_progress_hook(report)
    with youtube.explaining_errors(of_known_video=True):
        downloader.download(str(target), {"http_headers": youtube.params["http_headers"]} | media_format)
    return target
