"""Understands what a user pastes: links in any form, bare ids, handles and file paths."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qs, quote, unquote, urlsplit

VIDEO_ID = r"[0-9A-Za-z_-]{11}"
CHANNEL_ID = r"UC[0-9A-Za-z_-]{22}"
_PLAYLIST_ID = r"(?:PL|UU|FL|OLAK5uy_)[0-9A-Za-z_-]{10,}"
_HOST = re.compile(r"(?:[\w-]+\.)?youtube(?:-nocookie|kids)?\.com|(?:www\.)?youtu\.be")
_ORIGIN = "https://www.youtube.com"


@dataclass(frozen=True)
class VideoLink:
    video_id: str


@dataclass(frozen=True)
class ChannelLink:
    path: str  # "@handle", "channel/UC…", "c/name" or "user/name"
    tab: str | None = None

    @property
    def channel_id(self) -> str | None:
        return self.path.removeprefix("channel/") if self.path.startswith("channel/") else None

    @property
    def url(self) -> str:
        return f"{_ORIGIN}/{quote(self.path, safe='/@')}"


@dataclass(frozen=True)
class PlaylistLink:
    playlist_id: str

    @property
    def url(self) -> str:
        return f"{_ORIGIN}/playlist?list={self.playlist_id}"


Link = VideoLink | ChannelLink | PlaylistLink


def watch_url(video_id: str) -> str:
    return f"{_ORIGIN}/watch?v={video_id}"


def is_video_id(word: str) -> bool:
    return bool(re.fullmatch(VIDEO_ID, word))


def parse_link(source: str) -> Link | None:
    source = source.strip().strip("<>")
    if is_video_id(source):
        return VideoLink(source)
    if re.fullmatch(CHANNEL_ID, source):
        return ChannelLink(f"channel/{source}")
    if re.fullmatch(_PLAYLIST_ID, source):
        return PlaylistLink(source)
    if source.startswith("@"):
        source = f"youtube.com/{source}"
    try:
        url = urlsplit(source if re.match(r"(?:\w+:)?//", source) else f"//{source}")
    except ValueError:
        return None
    if url.scheme not in ("", "http", "https") or not _HOST.fullmatch(url.hostname or ""):
        return None
    query = {name: values[0] for name, values in parse_qs(url.query).items()}
    path = unquote(url.path).strip("/")
    if (url.hostname or "").endswith("youtu.be"):
        path = f"v/{path.partition('&')[0]}"
    return _link_of(path, query)


def _link_of(path: str, query: dict[str, str]) -> Link | None:
    # A video inside a playlist means that video.
    if match := re.fullmatch(rf"({VIDEO_ID})(?:[?/].*)?", query.get("v", "")) or re.fullmatch(
        rf"(?:shorts|live|embed|v|e|watch)/(?!videoseries|live_stream)({VIDEO_ID})", path
    ):
        return VideoLink(match[1])
    playlist = query.get("list") or query.get("playlist_id", "")
    if "v" not in query and re.fullmatch(r"[0-9A-Za-z_-]{2,}", playlist):
        return PlaylistLink(playlist)
    if re.fullmatch(CHANNEL_ID, query.get("channel_id", "")):
        return ChannelLink(f"channel/{query['channel_id']}")
    if match := re.fullmatch(rf"(@[\w.·-]+|channel/{CHANNEL_ID}|(?:c|user)/[^/]+)(?:/(\w+))?", path):
        return ChannelLink(match[1], match[2] if match[2] in ("videos", "shorts", "streams") else None)
    return None
