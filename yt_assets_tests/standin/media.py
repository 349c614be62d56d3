"""A video's formats, and the bytes behind them."""

import re
import subprocess
import threading
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

from .catalogue import Video
from .messages import Request, Response

MEDIA_ORIGIN = "https://rr1---sn-standin.googlevideo.com"
PLACEHOLDER_SECONDS = 2
_SILENCE = ("-f", "lavfi", "-i", "anullsrc=r=48000:cl=stereo")
_PICTURE = ("-f", "lavfi", "-i", "color=gray:s=640x360:r=5")


@dataclass(frozen=True)
class Encoding:
    itag: int
    content_type: str
    codecs: str
    suffix: str
    placeholder_inputs: tuple[str, ...]


AAC = Encoding(140, "audio/mp4", "mp4a.40.2", ".m4a", _SILENCE)
OPUS = Encoding(251, "audio/webm", "opus", ".webm", _SILENCE)
PICTURE = Encoding(134, "video/mp4", "avc1.4d401e", ".mp4", _PICTURE)
MUXED = Encoding(18, "video/mp4", "avc1.42001E, mp4a.40.2", ".mp4", _PICTURE + _SILENCE)
LIVE = Encoding(93, "video/mp2t", "avc1.4d401e,mp4a.40.2", ".ts", (*_PICTURE, *_SILENCE, "-c:v", "h264", "-c:a", "aac"))
THUMBNAIL = Encoding(0, "image/jpeg", "", ".jpg", (*_PICTURE, "-frames:v", "1"))


@dataclass(frozen=True)
class Format:
    encoding: Encoding
    path: Path | None = None  # None: a placeholder is served
    dub: str = ""

    def url(self, video: Video, **extra: str) -> str:
        query = {"id": video.id, "itag": self.encoding.itag, "dub": self.dub, **extra}
        return f"{MEDIA_ORIGIN}/videoplayback?{urlencode({k: v for k, v in query.items() if v})}"


def formats(video: Video) -> list[Format]:
    """List the formats. A video with sound of its own never offers a silent placeholder beside it."""

    def sound(path: Path, dub: str = "") -> Format:
        return Format(AAC if path.suffix == AAC.suffix else OPUS, path, dub)

    if video.live_status == "is_live":
        return [Format(LIVE)]
    found = [Format(PICTURE, video.video), *(sound(path, lang) for lang, path in video.dubs.items())]
    if video.audio:
        found.append(sound(video.audio))
    elif not video.muxed:
        found += [Format(AAC), Format(OPUS)]
    if video.muxed or not video.audio:
        found.append(Format(MUXED, video.muxed))
    return found


def hls_manifest(video: Video, variant: bool) -> Response:
    """The master playlist with its one variant, or that variant with its one segment."""
    fmt = formats(video)[-1 if video.muxed else 0]
    if variant:
        rows = [
            f"#EXT-X-TARGETDURATION:{video.duration}",
            f"#EXTINF:{video.duration},",
            fmt.url(video).replace("?", f"/file/seg{fmt.encoding.suffix}?"),  # ffmpeg wants the suffix
            "#EXT-X-ENDLIST",
        ]
    else:
        rows = [
            f'#EXT-X-STREAM-INF:BANDWIDTH=300000,CODECS="{fmt.encoding.codecs}",RESOLUTION=256x144',
            hls_url(video, "hls_playlist", LIVE.itag if fmt.encoding is LIVE else 269),
        ]
    return Response("\n".join(["#EXTM3U", *rows, ""]).encode(), "application/vnd.apple.mpegurl")


def hls_url(video: Video, kind: str = "hls_variant", itag: int = 0) -> str:
    return f"https://manifest.googlevideo.com/api/manifest/{kind}/id/{video.id}/itag/{itag}/file/index.m3u8"


class MediaFiles:
    """Serves media files, and has ffmpeg make each placeholder when it is first asked for."""

    def __init__(self, placeholder_folder: Path) -> None:
        self._folder = placeholder_folder
        self._lock = threading.Lock()

    def serve(self, fmt: Format, request: Request) -> Response:
        path = fmt.path or self._placeholder(fmt.encoding)
        size = path.stat().st_size
        in_header = request.headers.get("range", "").removeprefix("bytes=")
        first, last = _byte_range(in_header or request.query.get("range", ""), size)
        if first > last:
            return Response(status=416, headers={"Content-Range": f"bytes */{size}"})
        with path.open("rb") as file:
            file.seek(first)
            body = file.read(last - first + 1)
        headers = {"Accept-Ranges": "bytes"}
        if in_header:
            headers["Content-Range"] = f"bytes {first}-{last}/{size}"
        return Response(body, fmt.encoding.content_type, 206 if in_header else 200, headers)

    def _placeholder(self, encoding: Encoding) -> Path:
        path = self._folder / f"placeholder-{encoding.itag}{encoding.suffix}"
        with self._lock:
            if not path.exists():
                command = ["ffmpeg", "-nostdin", "-v", "error", *encoding.placeholder_inputs]
                subprocess.run([*command, "-t", str(PLACEHOLDER_SECONDS), path], check=True)
        return path


def _byte_range(spec: str, size: int) -> tuple[int, int]:
    match = re.fullmatch(r"(\d*)-(\d*)", spec)
    first, last = match.groups() if match else ("", "")
    if last and not first:
        return max(size - int(last), 0), size - 1
    return int(first or 0), min(int(last or size), size - 1)
