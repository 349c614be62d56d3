"""Downloads what an episode or a site's video comes with: sound, picture, captions and thumbnail."""

import io
import re
import threading
import weakref
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from yt_dlp.downloader.dash import DashSegmentsFD
from yt_dlp.downloader.hls import HlsFD
from yt_dlp.downloader.http import HttpFD
from yt_dlp.utils import determine_protocol

from yt_assets import file_sharing
from yt_assets.errors import FailureKind, SourceError
from yt_assets.files import write_atomically
from yt_assets.records import Progress, no_progress
from yt_assets.sources.base import Download, Seekable
from yt_assets.sources.media_files import scratch_folder
from yt_assets.sources.remote_file import RemoteFile
from yt_assets.sources.web.session import Session, explaining_errors
from yt_assets.sources.youtube.thumbnails import thumbnail_file

Format = dict[str, Any]  # as yt-dlp describes one
MAX_DOWNLOAD_GB = 8
# yt-dlp's other downloaders run programs or open sockets of their own.
_DOWNLOADERS = {"http": HttpFD, "https": HttpFD, "m3u8": HlsFD, "m3u8_native": HlsFD}
_DOWNLOADERS["http_dash_segments"] = DashSegmentsFD
# A page, or a playlist, which would have the decoder open other files.
_TEXT = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:<|#EXTM3U|ffconcat)")
_THUMBNAIL_SIDE = 320


class WebMedia:
    """`look_up` gives the formats from worst to best. Several threads may read at once."""

    is_local = is_only_text = False

    def __init__(self, session: Session, look_up: Callable[[], list[Format]]) -> None:
        self._session, self._look_up, self._lock = session, look_up, threading.RLock()

    def sound(self, folder: Path, progress: Progress, best: bool = False) -> Path:
        return self._whole(self._sound(best), folder / "audio", progress)

    def picture(self, folder: Path, progress: Progress, max_height: int) -> Path:
        return self._whole(self._picture(max_height), folder / "video", progress)

    def seekable_sound(self) -> Seekable:
        return self._seekable(self._sound(best=True))

    def seekable_picture(self, max_height: int) -> Seekable:
        return self._seekable(self._picture(max_height))

    def _sound(self, best: bool) -> Format:
        heard = [each for each in self._formats if each.get("acodec") != "none"] or self._formats
        original = max(each.get("language_preference") or -1 for each in heard)
        heard = [each for each in heard if (each.get("language_preference") or -1) == original]
        if alone := [each for each in heard if each.get("vcodec") == "none"]:
            return alone[-1]
        return _best_within(heard, 720 if best else 360)

    def _picture(self, max_height: int) -> Format:
        """The sound if there is none, so that whoever decodes it learns as much."""
        seen = [each for each in self._formats if each.get("vcodec") != "none"]
        return _best_within(seen, max_height) if seen else self._sound(best=True)

    @cached_property
    def _formats(self) -> list[Format]:
        with self._lock:
            offered = self._look_up()
        if usable := [each for each in offered if determine_protocol(each) in _DOWNLOADERS and not each.get("has_drm")]:
            return usable
        raise SourceError(FailureKind.PERMANENT, "It is protected, or is offered only in ways that cannot be read.")

    def _whole(self, chosen: Format, stem: Path, progress: Progress) -> Path:
        # yt-dlp goes on with any part that has this name. The suffix is ours, since decoders heed it.
        name = f"{zlib.crc32(repr((chosen.get('format_id'), urlsplit(chosen['url']).path)).encode()):08x}.media"
        if (sound := stem.with_name(f"audio-{name}")).is_file():  # often one file has both
            return _checked(sound)
        return _checked(download(self._session, chosen, stem.with_name(f"{stem.name}-{name}"), progress))

    def _seekable(self, chosen: Format) -> Seekable:
        if _DOWNLOADERS[determine_protocol(chosen)] is HttpFD:
            with suppress(_NoRangesError):
                _check_start((file := _RangedFile(self._session, chosen)).read(100))
                file.seek(0)
                return file
        with self._lock:
            return str(self._whole(chosen, self._scratch / "audio", no_progress))

    @cached_property
    def _scratch(self) -> Path:
        """Removed along with this object."""
        weakref.finalize(self, (stack := ExitStack()).close)
        return stack.enter_context(scratch_folder(self._session.settings))


def _best_within(formats: list[Format], max_height: int) -> Format:
    within = [each for each in formats if (each.get("height") or 0) <= max_height]
    return within[-1] if within else min(formats, key=lambda each: each["height"])


def download(session: Session, chosen: Format, target: Path, progress: Progress) -> Path:
    def report(state: Format) -> None:
        done = state.get("downloaded_bytes") or 0
        if max(done, state.get("total_bytes") or 0) > MAX_DOWNLOAD_GB * 1e9:
            raise SourceError(FailureKind.PERMANENT, f"It is over the limit of {MAX_DOWNLOAD_GB} GB for a download.")
        total = state.get("total_bytes") or state.get("total_bytes_estimate") or done + 1
        progress(f"downloading {re.split('[-.]', target.name)[0]}", done, total)

    target.parent.mkdir(parents=True, exist_ok=True)
    wanted = {"id": target.stem, "ext": "media", "http_headers": {}} | chosen | {"impersonate": None}
    downloader = _DOWNLOADERS[determine_protocol(chosen)](session, session.params)
    downloader.add_progress_hook(report)
    with _leaving_nothing_if_hopeless(target), explaining_errors(chosen["url"]):
        downloader.download(str(target), wanted)
    return target


@contextmanager
def _leaving_nothing_if_hopeless(target: Path) -> Iterator[None]:
    try:
        yield
    except SourceError as error:
        if error.kind is FailureKind.PERMANENT:
            for file in target.parent.glob(f"{target.name}*"):
                file_sharing.remove_if_unused(file)
        raise


def _checked(file: Path) -> Path:
    with _leaving_nothing_if_hopeless(file), file.open("rb") as content:
        _check_start(content.read(100))
    return file


def _check_start(start: bytes) -> None:
    if _TEXT.match(start):
        raise SourceError(FailureKind.PERMANENT, "Its address gives a page or a playlist in place of a recording.")


class _NoRangesError(SourceError):
    pass


class _RangedFile(RemoteFile):
    def __init__(self, session: Session, chosen: Format) -> None:
        super().__init__(None)
        self._session, self._format = session, chosen

    def _fetch(self, start: int, length: int) -> bytes:
        headers = {"Range": f"bytes={start}-{start + length - 1}", "Accept-Encoding": "identity"}
        address, headers = self._format["url"], dict(self._format.get("http_headers") or {}) | headers
        with explaining_errors(address), self._session.open(address, headers) as reply:
            whole = re.fullmatch(rf"bytes {start}-\d+/(\d+)", reply.headers.get("Content-Range", ""))
            if not whole or self._size not in (None, int(whole[1])):  # as when adverts are put in for each request
                raise _NoRangesError(FailureKind.RETRY, "The recording changed while it was being read. Try again.")
            self._size = int(whole[1])
            return bytes(reply.read(length))


def first_readable(session: Session, offered: Iterable[tuple[Format, Download]], is_needed: bool) -> Download | None:
    """Saves captions at their download's path. If none can be read, says why only when they are needed."""
    from yt_assets.transcripts.captions import read_subtitle_file  # slow to load, and listing needs none of it

    failure = None
    for captions, saved in offered:
        try:
            file_sharing.remove(saved.path)
            if captions.get("data"):
                write_atomically(saved.path, captions["data"])
            elif _DOWNLOADERS.get(determine_protocol(captions), HttpFD) is HttpFD:
                write_atomically(saved.path, session.read(captions["url"], captions.get("http_headers")))
            else:
                download(session, captions, saved.path, no_progress)
            if read_subtitle_file(saved.path).cues:
                return saved
        except SourceError as error:
            failure = failure or error
        file_sharing.remove(saved.path)
    if failure and is_needed:
        raise failure
    return None


def save_thumbnail(session: Session, video_id: str, address: str | None) -> None:
    """If it can be had. Cover art is often 3,000 pixels wide, and a digest carries its pictures inside."""
    import av

    if not address or (file := thumbnail_file(session.settings, video_id)).exists():
        return
    with suppress(SourceError, av.FFmpegError, StopIteration):
        picture = io.BytesIO(session.read(address))
        with av.open(picture, "r", options={"format_whitelist": "jpeg_pipe,png_pipe,webp_pipe"}) as container:
            frame = next(container.decode(video=0))
        scale = min(_THUMBNAIL_SIDE / max(frame.width, frame.height), 1)
        encoder = av.CodecContext.create("mjpeg", "w")
        assert isinstance(encoder, av.VideoCodecContext)
        encoder.width, encoder.height = max(round(frame.width * scale), 1), max(round(frame.height * scale), 1)
        encoder.pix_fmt, encoder.qmax = "yuvj420p", 5
        write_atomically(file, b"".join(map(bytes, (*encoder.encode(frame), *encoder.encode(None)))))
