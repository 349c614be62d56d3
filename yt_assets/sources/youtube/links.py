"""Understands what a user pastes: links in any form, bare ids, handles and file paths."""

import re
import unicodedata
from dataclasses import dataclass
from urllib.parse import SplitResult, parse_qs, quote, unquote, urlsplit

VIDEO_ID = r"[0-9A-Za-z_-]{11}"
CHANNEL_ID = r"UC[0-9A-Za-z_-]{22}"
_PLAYLIST_ID = r"(?:PL|UU|FL|OLAK5uy_)[0-9A-Za-z_-]{10,}"
_HOST = re.compile(r"(?:[\w-]+\.)?youtube(?:-nocookie|kids)?\.com|(?:www\.)?youtu\.be")
# YouTube's own pages, which look like the oldest channel addresses, `youtube.com/name`.
_PAGES = re.compile(
    r"about|account|ads|attribution_link|c|channel|clip|creators|e|embed|feeds?|gaming|hashtag|kids|live|logout|movies"
    r"|music|oembed|playlist|podcasts|post|premium|redirect|results|shorts|signin|source|t|trending|tv|upload|user|v|watch\w*",
    re.I,
)
_ORIGIN = "https://www.youtube.com"


@dataclass(frozen=True)
class VideoLink:
    video_id: str


@dataclass(frozen=True)
class ChannelLink:
    path: str  # "@handle", "channel/UC…", "c/name", "user/name" or "name"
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


def is_on_youtube(address: str) -> bool:
    return _on_youtube(address) is not None


def _on_youtube(address: str) -> SplitResult | None:
    try:
        url = urlsplit(address if re.match(r"(?:\w+:)?//", address) else f"//{address}")
    except ValueError:
        return None
    return url if url.scheme in ("", "http", "https") and _HOST.fullmatch(url.hostname or "") else None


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
    if not (url := _on_youtube(source)):
        return None
    query = {name: values[0] for name, values in parse_qs(url.query).items()}
    path = unicodedata.normalize("NFC", unquote(url.path)).strip("/")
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
    if path == "feeds/videos.xml" and re.fullmatch(r"[\w.-]+", query.get("user", "")):
        return ChannelLink(f"user/{query['user']}")
    match = re.fullmatch(rf"(channel/{CHANNEL_ID}|(?:c|user)/[^/]+)(?:/(\w+))?", path)
    if not match and (named := re.fullmatch(r"([^/]+)(?:/(\w+))?", path)) and _is_name(named[1]):
        match = named
    return match and ChannelLink(match[1], match[2] if match[2] in ("videos", "shorts", "streams") else None)


def _is_name(name: str) -> bool:
    """Thai and Hindi write vowels as combining marks, which `\\w` leaves out."""
    letters = "".join(each for each in name if not unicodedata.category(each).startswith("M"))
    return bool(re.fullmatch(r"@[\w.·-]+|[^\W_]+", letters)) and not _PAGES.fullmatch(name)
