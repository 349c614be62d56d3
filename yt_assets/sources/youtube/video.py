"""Looks one video up, and downloads its captions."""

import json
import re
from datetime import UTC, date, datetime

from yt_dlp.extractor.youtube import YoutubeIE
from yt_dlp.utils import YoutubeDLError

from yt_assets import days, text
from yt_assets.errors import FailureKind, SourceError
from yt_assets.records import Chapter, Metadata
from yt_assets.sources.youtube import tracks
from yt_assets.sources.youtube.connection import Arguments, Connection, webshare_url
from yt_assets.sources.youtube.links import watch_url
from yt_assets.sources.youtube.refusals import OutdatedError
from yt_assets.sources.youtube.tracks import Info, Track
from yt_assets.sources.youtube.updating import update_advice

_FULL = {"skip": ["translated_subs"]}
# Only the clients of YouTube's apps answer without the player script, and they take no cookies.
_QUICK = {
    "skip": ["hls", "dash", "translated_subs"],
    "player_skip": ["js", "configs"],
    "player_client": list(getattr(YoutubeIE, "_DEFAULT_JSLESS_CLIENTS", ["default"])),
}
_UNFINISHED = {"is_live": "is still on", "is_upcoming": "has not started", "post_live": "is still being processed"}


def look_up(youtube: Connection, video_id: str) -> Info:
    """In two requests where that gives captions and sound, and otherwise as yt-dlp does by default."""
    if youtube.settings.signs_in or "youtube" in youtube.user_arguments or youtube.pacer.avoids_quick_look_up():
        return look_up_fully(youtube, video_id)
    quick, refusal = {}, None
    try:
        quick = _extract(youtube, video_id, _QUICK)
    except YoutubeDLError as error:
        refusal = youtube.explain(error)
    if all(_offers(quick)) or quick.get("live_status") in _UNFINISHED:
        return quick
    full = look_up_fully(youtube, video_id, refusal)
    if _offers(full) != _offers(quick):
        youtube.pacer.note_quick_look_up_failed()
    return full


def _offers(info: Info) -> tuple[bool, bool]:
    return tracks.has_captions(info), tracks.choose_audio(info) is not None


def look_up_fully(youtube: Connection, video_id: str, earlier: SourceError | None = None) -> Info:
    try:
        info = _extract(youtube, video_id, _FULL)
    except YoutubeDLError as error:
        failure = youtube.explain(error)
        # yt-dlp gives only the first client's reason, which may hide a bot check on the next.
        if earlier and earlier.kind is FailureKind.BLOCKED and failure.kind is FailureKind.RETRY:
            failure = earlier
        elif failure.kind is FailureKind.PERMANENT:
            failure = youtube.explain(error, of_known_video=not _is_gone(youtube, video_id))
        raise youtube.noted(failure) from None
    if info.get("id") != video_id or "formats" not in info:
        raise youtube.explain("It requires payment, and YouTube shows a trailer in its place")
    return info


def _extract(youtube: Connection, video_id: str, arguments: Arguments) -> Info:
    youtube.set_arguments("youtube", arguments)
    youtube.notes.warnings.clear()
    try:
        info: Info = youtube.extract_info(watch_url(video_id), download=False, ie_key="Youtube", process=False)
    except (TypeError, AttributeError, LookupError, ValueError) as error:  # a reply that yt-dlp did not expect
        raise YoutubeDLError(f"Unable to extract the video: {error!r}") from error
    except YoutubeDLError as error:
        if "any player response" not in str(error):
            raise
        raise _got_nothing(youtube, str(error)) from error
    if info.get("formats") == [] and not tracks.has_captions(info) and info.get("live_status") not in _UNFINISHED:
        raise _got_nothing(youtube, "No video formats found")
    info["captions_withheld"] = any("missing subtitles languages" in note for note in youtube.notes.warnings)
    info["is_quick"] = arguments is _QUICK
    return info


def _got_nothing(youtube: Connection, otherwise: str) -> Exception:
    """When requests did not get through, only yt-dlp's warnings have the cause."""
    causes = [note for note in youtube.notes.warnings if re.search("Unable to download|HTTP Error", note)]
    error: Exception = YoutubeDLError(causes[-1] if causes else otherwise)
    return error


def _is_gone(youtube: Connection, video_id: str) -> bool:
    """YouTube also says "unavailable" to clients that it has dropped, so the page that a browser gets must agree."""
    with youtube.explaining_errors(of_known_video=True):
        page = youtube.read(watch_url(video_id))
    return bool(re.search(rb'"playabilityStatus":\s*\{\s*"status":\s*"(?:ERROR|UNPLAYABLE|LOGIN_REQUIRED)"', page))


def metadata_of(info: Info) -> Metadata:
    """From a full look-up or a listing's entry."""
    published = None
    if stamp := info.get("timestamp") or info.get("release_timestamp"):
        published = datetime.fromtimestamp(stamp, UTC)
    elif day := info.get("upload_date"):
        published = days.start_of(date.fromisoformat(day)).astimezone(UTC)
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
        channel_handle=text.clean(info.get("uploader_id") or "") or None,
        subtitle_langs=" ".join(tracks.human_languages(info)) or None,
    )


def check_finished(info: Info) -> None:
    if state := _UNFINISHED.get(info.get("live_status") or ""):
        raise SourceError(FailureKind.NOT_YET, f"This live stream {state}. Fetch it again once it has ended.")


def check_no_captions_withheld(info: Info) -> None:
    if info["captions_withheld"]:
        problem = "YouTube withholds the captions without a PO token. Fetch it with the whisper option."
        raise OutdatedError(FailureKind.RETRY, f"{problem} Or: {update_advice()}")


def download_captions(youtube: Connection, info: Info, track: Track) -> bytes:
    """If the quick look-up's address is refused, another client's may not be."""
    try:
        return _read_captions(youtube, track)
    except OutdatedError:
        if not (info["is_quick"] and (again := tracks.same_track(look_up_fully(youtube, info["id"]), track))):
            raise
    content = _read_captions(youtube, again)
    youtube.pacer.note_quick_look_up_failed()
    return content


def _read_captions(youtube: Connection, track: Track) -> bytes:
    proxy = webshare_url(youtube.settings) if youtube.settings.captions_use_webshare else None
    with youtube.explaining_errors(of_known_video=True):
        content = youtube.read(track.url, proxy, track.impersonate)
    if not content.lstrip().startswith(b"{"):
        raise OutdatedError(
            FailureKind.RETRY,
            "YouTube lists captions but sent an empty reply, which is a refusal. "
            f"Try again later, or with the whisper option. If it lasts: {update_advice()}",
        )
    try:
        has_events = "events" in json.loads(content)
    except (ValueError, RecursionError):
        raise SourceError(FailureKind.RETRY, "The captions arrived cut short. Check the network.") from None
    if not has_events:
        raise youtube.noted(youtube.explain("Unable to extract captions from the reply"))
    return content
