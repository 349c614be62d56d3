"""Videos and lists on any site that yt-dlp has an extractor for, and links to media files, as a `Source`."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import urldefrag

from yt_dlp.utils import ISO639Utils, PlaylistEntries, YoutubeDLError

from yt_assets import text
from yt_assets.errors import FailureKind, NoCaptionsError, SourceError
from yt_assets.records import Metadata, Method, Progress, TranscriptSource, Video, check_duration
from yt_assets.settings import Settings
from yt_assets.sources import address_book, addresses
from yt_assets.sources.base import Download
from yt_assets.sources.web.media import Format, WebMedia, first_readable, save_thumbnail
from yt_assets.sources.web.session import Session, explaining_errors
from yt_assets.sources.youtube.links import VideoLink, parse_link, watch_url
from yt_assets.sources.youtube.video import check_finished, metadata_of

Info = dict[str, Any]
_CAPTION_FORMATS = ("vtt", "srt", "ttml", "dfxp", "ass", "ssa", "smi", "json3", "json")
_MOST_STEPS = 8  # from page to page
_OF_THE_TARGET = ("_type", "url", "id", "ie_key", "extractor", "extractor_key", "webpage_url")


class Sites:
    name = "sites"

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._lock = threading.Lock()  # an extractor serves one thread at a time
        self._looked_up: dict[str, Info] = {}

    @cached_property
    def _session(self) -> Session:
        return Session(self._settings, with_extractors=True)

    def accepts(self, typed: str) -> bool:
        return addresses.outside_youtube(typed) is not None

    def has_extractor_for(self, address: str) -> bool:
        from yt_dlp.extractor import gen_extractor_classes  # slow to load

        return any(each.suitable(address) for each in gen_extractor_classes() if each.ie_key() != "Generic")

    def list(self, typed: str) -> Iterator[Metadata]:
        address = str(addresses.outside_youtube(typed))
        with _extracting(address):
            for video_id, page, info in self._videos({"_type": "url", "url": address}, address, is_quick=True):
                if not video_id.startswith("web-"):
                    yield Metadata(video_id, page)
                    continue
                if addresses.has_credentials(page):
                    address_book.keep(self._settings.home, address_book.Address(video_id, page, is_private=True))
                    page = addresses.without_credentials(page)
                yield Metadata(video_id, page, text.clean(info.get("title") or "") or None, source=self.name)

    def describe(self, video: Video, progress: Progress) -> Metadata:
        progress("downloading", 0, 1)
        info = self._looked_up[video.video_id] = self._look_up(video)
        with _extracting(video.url):
            known = metadata_of(info | {"url": "", "media_type": None})
        channel = known.channel or addresses.host_of(video.url)
        return replace(known, video_id=video.video_id, url=video.url, channel=channel, source=self.name)

    def download(
        self, video: Video, method: Method, folder: Path, progress: Progress, spoken: str | None = None
    ) -> Download:
        from yt_assets.sources import text_tracks  # it loads FFmpeg

        info = self._looked_up.pop(video.video_id, None) or self._look_up(video)
        check_finished(info)
        check_duration(info.get("duration"))
        save_thumbnail(self._session, video.video_id, info.get("thumbnail"))
        media = WebMedia(self._session, lambda: _formats(info))
        if method != "whisper":
            tracks = [*_tracks(info, "subtitles", folder), *_tracks(info, "automatic_captions", folder)]
            offered = {saved.lang for _, saved in tracks}
            wanted = [text.base_language(each) for each in self._settings.caption_langs.replace(",", " ").split()]
            wanted = [each for each in wanted if any(s.lang == each and s.kind == "human captions" for _, s in tracks)]
            spoken = spoken or _language(info.get("language")) or (None if spoken is None else "")
            if len(offered) > 1 and not wanted and spoken is None and method != "captions":
                self._looked_up[video.video_id] = info
                return Download(media.sound(folder, progress), "whisper", needs_language=True)
            order = [
                *wanted,
                *([spoken, None] if spoken else sorted(offered, key=lambda each: (each != "en", each or ""))),
            ]
            chosen = (track for lang in dict.fromkeys(order) for track in tracks if track[1].lang == lang)
            if found := first_readable(self._session, chosen, is_needed=method == "captions"):
                return found
            if info.get("direct"):  # a file may have a subtitle track inside
                for file in text_tracks.extract(media.sound(folder, progress), folder, progress):
                    return Download(file, "subtitle file")
        if method == "captions":
            raise NoCaptionsError
        return Download(media.sound(folder, progress), "whisper")

    def open_media(self, video: Video) -> WebMedia:
        return WebMedia(self._session, lambda: _formats(self._look_up(video)))

    def close(self) -> None:
        if "_session" in vars(self):
            self._session.close()

    def _look_up(self, video: Video) -> Info:
        kept = address_book.get(self._settings.home, video.video_id)
        address = kept.url if kept else video.url
        with self._lock, _extracting(address):
            found = list(self._videos({"_type": "url", "url": address}, address, is_quick=False))
            # A list may name its video by another id than the video's own page does.
            for video_id, _, info in found:
                if video_id == video.video_id or (len(found) == 1 and video_id.startswith("web-")):
                    return dict(self._session.process_ie_result(info, download=False))
        raise SourceError(FailureKind.PERMANENT, "Its page no longer has this video.")

    def _videos(self, info: Info, page: str, is_quick: bool, place: str = "", steps: int = 0) -> Iterator[Any]:
        """Each video's id, page and details. `place` tells apart the videos that share a page."""
        kind = info.get("_type", "video")
        if steps > _MOST_STEPS:
            raise SourceError(FailureKind.PERMANENT, "It leads from page to page without reaching a video.")
        if kind in ("playlist", "multi_video"):
            shared = {name: info[name] for name in ("extractor", "extractor_key", "webpage_url") if name in info}
            for number, entry in PlaylistEntries(self._session, info)[:]:
                if entry:
                    is_link = entry.get("_type", "").startswith("url")
                    # After a # come details for the extractor, which only the list can give again.
                    own = is_link and "#" not in entry["url"] and _page_of(entry["url"])
                    spot = "" if own else f"{place}/{entry.get('id') or number}"
                    try:
                        yield from self._videos(shared | entry, own or page, is_quick, spot, steps + 1)
                    except YoutubeDLError:
                        if not own:
                            raise
                        yield addresses.id_from("web", own, ""), own, entry  # to fail by itself, and stop no other
        elif not kind.startswith("url"):
            page = urldefrag(page).url  # the link to a moment has a fragment of its own
            key = info.get("extractor_key") or "Generic"
            own = key != "Generic" and _page_of(info.get("webpage_url") or "")
            # Only a site's own extractor gives ids that mean something. A file keeps the address that was given.
            if own and self._session.get_info_extractor(key).suitable(own):
                yield addresses.id_from("web", key, info["id"]), page if addresses.has_credentials(page) else own, info
            else:
                if not place and info.get("title"):  # yt-dlp numbers even a page's only video
                    info["title"] = info["title"].removesuffix(" (1)")
                yield addresses.id_from("web", page, place), page, info
        elif isinstance(link := parse_link(info["url"]), VideoLink) and info.get("ie_key") in (None, "Youtube"):
            yield link.video_id, watch_url(link.video_id), {}
        elif str(info.get("ie_key")).startswith("Youtube") or (
            addresses.web_address(info["url"]) and not _page_of(info["url"])
        ):
            raise SourceError(FailureKind.PERMANENT, "It leads to a list on YouTube. Give that list's own link.")
        elif is_quick and steps and not place and (video_id := self._id_without_request(info)):
            yield video_id, _page_of(info["url"]), info
        else:
            target = self._session.extract_info(info["url"], False, info.get("ie_key"), process=False)
            if kind == "url_transparent":
                target |= {
                    name: value for name, value in info.items() if value is not None and name not in _OF_THE_TARGET
                }
            yield from self._videos(target, page, is_quick, place, steps + 1)

    def _id_without_request(self, entry: Info) -> str | None:
        key = entry.get("ie_key")
        if key and entry.get("id") and _page_of(entry["url"]):
            is_one_video = self._session.get_info_extractor(key).is_single_video(entry["url"])
            return addresses.id_from("web", key, entry["id"]) if is_one_video else None
        return None


@contextmanager
def _extracting(address: str) -> Iterator[None]:
    with explaining_errors(address):
        try:
            yield
        except (TypeError, AttributeError, LookupError, ValueError, OverflowError) as error:
            raise YoutubeDLError(f"yt-dlp did not expect its reply: {type(error).__name__}") from None


def _page_of(url: str) -> str | None:
    return addresses.outside_youtube(urldefrag(url).url)


def _formats(info: Info) -> list[Format]:
    return list(info.get("formats") or [info] * bool(info.get("url")))


def _language(label: str | None) -> str | None:
    """A page may label a track with anything."""
    code = text.base_language(label or "")
    return code if re.fullmatch("[a-z]{2}", code) else ISO639Utils.long2short(code)


def _tracks(info: Info, group: str, folder: Path) -> Iterator[tuple[Format, Download]]:
    kind: TranscriptSource = "human captions" if group == "subtitles" else "automatic captions"
    for label, formats in (info.get(group) or {}).items():
        if label not in ("live_chat", "rechat", "danmaku", "comments"):
            for suffix in _CAPTION_FORMATS:
                for each in formats:
                    if each.get("ext") == suffix or (suffix == "vtt" and each.get("ext") not in _CAPTION_FORMATS):
                        headers = {"http_headers": info.get("http_headers") or {}}
                        yield headers | each, Download(folder / f"captions.{suffix}", kind, _language(label))
