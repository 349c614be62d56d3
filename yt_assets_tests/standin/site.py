"""Routes a request to the reply YouTube would give."""

import re
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from . import atom, browse, catalogue, challenge, media, pages, player, timedtext, watch
from .catalogue import Catalogue, Video
from .faults import Faults, FaultSettings
from .messages import ORIGIN, Request, Response, api_not_found, error_page, json_response, redirect

DOMAINS = ("youtube.com", "youtube-nocookie.com", "youtu.be", "googlevideo.com", "ytimg.com")


def answers_for(host: str) -> bool:
    return any(host == domain or host.endswith(f".{domain}") for domain in DOMAINS)


@dataclass(frozen=True)
class Answer:
    kind: str
    video_id: str | None
    response: Response


class Site:
    """Holds what outlives a request: the latest good catalogue, fault counts and placeholder media."""

    def __init__(self, folder: Path, state: Path, extra_faults: FaultSettings) -> None:
        self._folder = folder
        self._extra_faults = extra_faults
        self._faults = Faults()
        self._files = media.MediaFiles(state)
        self._lock = threading.Lock()
        self._version = self._file_version()
        self._catalogue = self._load()

    def answer(self, request: Request) -> Answer:
        for kind, pattern, handler in _ROUTES:
            if match := re.fullmatch(pattern, request.host + request.path):
                video_id = match.groupdict().get("id") or _video_id(request)
                current = self._current_catalogue()
                call = Call(request, current, current.videos.get(video_id or ""), self._faults, self._files)
                return Answer(kind, video_id, handler(call))
        return Answer("unknown", None, error_page(404))

    def _current_catalogue(self) -> Catalogue:
        with self._lock:
            if (version := self._file_version()) != self._version:
                self._version = version
                try:
                    self._catalogue = self._load()
                except ValueError as error:
                    print(f"keeping the last good catalogue: {error}", file=sys.stderr)
            return self._catalogue

    def _load(self) -> Catalogue:
        loaded = catalogue.load(self._folder, self._extra_faults)
        self._faults.configure(loaded.faults)
        return loaded

    def _file_version(self) -> tuple[int, ...]:
        try:
            stat = (self._folder / catalogue.FILE_NAME).stat()
        except OSError:
            return ()
        return stat.st_mtime_ns, stat.st_size, stat.st_ino


def _video_id(request: Request) -> str | None:
    return request.query.get("v") or request.query.get("id") or request.body.get("videoId")


@dataclass(frozen=True)
class Call:
    """One request, with what is needed to answer it."""

    request: Request
    catalogue: Catalogue
    video: Video | None
    faults: Faults
    files: media.MediaFiles

    def fails(self, fault: str) -> bool:
        return self.faults.fires(fault, *((self.video.id, self.video.channel.id) if self.video else ()))


def _watch_page(call: Call) -> Response:
    if call.fails("watch_429"):
        return error_page(429)
    request = call.request
    data = watch.response(call.video, call.catalogue.playlist(request.query.get("list", "")))
    return pages.page(request, data, player.response(call.video, "WEB", request.signed_in, call.faults))


def _short_page(call: Call) -> Response:
    return _watch_page(call) if call.video is None or call.video.short else _to_watch_page(call)


def _to_watch_page(call: Call) -> Response:
    return redirect(f"{ORIGIN}/watch?v={call.request.path.rpartition('/')[2]}")


def _config_page(call: Call) -> Response:
    return pages.page(call.request)


def _player_script(call: Call) -> Response:
    return Response(challenge.PLAYER_SCRIPT.encode(), "text/javascript")


def _player(call: Call) -> Response:
    request, client = call.request, call.request.client or "WEB"
    playback = request.body.get("playbackContext", {}).get("contentPlaybackContext", {})
    needs_script = player.runs_script(client)
    if not playback.get("signatureTimestamp") if needs_script else call.fails("app_clients_refused"):
        return json_response(player.stale_page())
    if call.fails("player_503"):
        return error_page(503)
    # The watch page is not affected by these, as it is not when YouTube drops a client.
    shown = None if call.fails("clients_unavailable") else call.video
    reply = player.response(shown, client, request.signed_in, call.faults)
    if not needs_script and call.fails("app_captions_missing"):
        reply.pop("captions", None)
    if "streamingData" in reply and call.fails("only_hls"):
        reply["streamingData"] |= {"formats": [], "adaptiveFormats": []}
    return json_response(reply)


def _next(call: Call) -> Response:
    playlist = call.catalogue.playlist(call.request.body.get("playlistId") or "")
    return json_response(watch.response(call.video, playlist))


def _browse(call: Call) -> Response:
    if "continuation" in call.request.body and call.fails("page_incomplete"):
        return json_response({"responseContext": {}})
    target = browse.Target.from_body(call.request.body)
    return json_response(browse.response(call.catalogue, target, call.request.signed_in))


def _resolve_url(call: Call) -> Response:
    url = urlsplit(call.request.body.get("url", ""))
    query = dict(parse_qsl(url.query))
    if url.path == "/watch":
        endpoint = {"videoId": query.get("v"), "playlistId": query.get("list")}
        return json_response({"endpoint": {"watchEndpoint": endpoint}})
    if target := browse.resolve(call.catalogue, url.path, query):
        return json_response({"endpoint": {"browseEndpoint": {"browseId": target.browse_id, "params": target.tab}}})
    return api_not_found()


def _listing_page(call: Call) -> Response:
    request = call.request
    if target := browse.resolve(call.catalogue, request.path, request.query):
        return pages.page(request, browse.response(call.catalogue, target, request.signed_in))
    return error_page(404)


def _timedtext(call: Call) -> Response:
    query = call.request.query
    if call.fails("timedtext_429") or ("tlang" in query and call.fails("translated_429")):
        return error_page(429)
    wanted = (query.get("lang"), query.get("kind", "manual"))
    tracks = call.video.captions if call.video else []
    track = next((t for t in tracks if (t.lang, t.kind) == wanted), None)
    lacks_po_token = query.get("exp") == "xpe" and "pot" not in query
    if track is None or lacks_po_token or call.fails("timedtext_empty"):
        return Response()
    rendered = timedtext.render(track, query.get("fmt", "srv1"), query.get("tlang"))
    return replace(rendered, cut=call.fails("timedtext_cut"))


def _media(call: Call) -> Response:
    query = call.request.query
    wanted = (query.get("itag"), query.get("dub", ""))
    formats = media.formats(call.video) if call.video else []
    fmt = next((f for f in formats if (str(f.encoding.itag), f.dub) == wanted), None)
    if fmt is None or query.get("n", challenge.ANSWER) != challenge.ANSWER or call.fails("media_403"):
        return Response(status=403)
    return replace(call.files.serve(fmt, call.request), cut=call.fails("media_cut"))


def _manifest(call: Call) -> Response:
    return media.hls_manifest(call.video, "/hls_playlist/" in call.request.path) if call.video else error_page(404)


def _thumbnail(call: Call) -> Response:
    return call.files.serve(media.Format(media.THUMBNAIL), call.request) if call.video else error_page(404)


def _atom_feed(call: Call) -> Response:
    query = call.request.query
    channel = call.catalogue.channels.get(query.get("channel_id", ""))
    playlist = call.catalogue.playlist(f"UU{channel.id[2:]}" if channel else query.get("playlist_id", ""))
    if playlist is None or call.faults.fires("feed_404", playlist.channel.id):
        return error_page(404)
    if call.faults.fires("feed_500", playlist.channel.id):
        return error_page(500)
    return atom.feed(playlist, of_channel=channel is not None)


_YOUTUBE = r"(?:\w+\.)?youtube(?:-nocookie)?\.com"
_ID = r"(?P<id>[\w-]{11})"
_ROUTES: list[tuple[str, str, Callable[[Call], Response]]] = [
    ("watch", rf"{_YOUTUBE}/(?:watch|live/{_ID})", _watch_page),
    ("watch", rf"{_YOUTUBE}/shorts/{_ID}", _short_page),
    ("redirect", rf"youtu\.be/{_ID}", _to_watch_page),
    ("config", rf"{_YOUTUBE}/(?:|tv|embed/{_ID})", _config_page),
    ("player_js", rf"{_YOUTUBE}/s/player/.+\.js", _player_script),
    ("player", rf"{_YOUTUBE}/youtubei/v1/player", _player),
    ("next", rf"{_YOUTUBE}/youtubei/v1/next", _next),
    ("browse", rf"{_YOUTUBE}/youtubei/v1/browse", _browse),
    ("resolve_url", rf"{_YOUTUBE}/youtubei/v1/navigation/resolve_url", _resolve_url),
    ("timedtext", rf"{_YOUTUBE}/api/timedtext", _timedtext),
    ("feed", rf"{_YOUTUBE}/feeds/videos\.xml", _atom_feed),
    ("listing", rf"{_YOUTUBE}/(?:playlist|(?:@|channel/|c/|user/|feed/).+)", _listing_page),
    ("media", r"[\w-]+\.googlevideo\.com/videoplayback(?:/.+)?", _media),
    ("manifest", rf"manifest\.googlevideo\.com/api/manifest/\w+/id/{_ID}/.+", _manifest),
    ("thumbnail", rf"i\d?\.ytimg\.com/vi/{_ID}/\w+\.jpg", _thumbnail),
]
