"""Draws subtitles on pictures and videos, or adds them as a track.

ffmpeg runs in a scratch folder, with plain names, since its filters give meaning to commas, colons and quotes.
"""

import tempfile
from pathlib import Path

import ffmpeg

from yt_assets.errors import YtError
from yt_assets.media.programs import blank_picture, run_ffmpeg
from yt_assets.media.stills import opened, picture_stream


def draw(picture: bytes | None, ass: str) -> bytes:
    """A JPEG of the picture, or of a plain background, with what `ass` shows at its start."""
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "cue.ass").write_text(ass, "utf-8")
        Path(scratch, "still.png").write_bytes(picture or b"")
        background = ffmpeg.input("still.png") if picture else blank_picture(1)
        drawn = background.filter("scale", 960, -2).filter("ass", "cue.ass")
        return run_ffmpeg(drawn.output("-", format="mjpeg", vframes=1, **{"q:v": 4}), Path(scratch))


def add_subtitles(picture: Path, sound: Path, subtitles: Path, target: Path, track_language: str | None) -> None:
    """Burn `subtitles` in, or with a language add them as the default track. `target` lies beside `subtitles`."""
    with opened(picture) as container:
        if picture_stream(container) is None:
            raise YtError("It has sound only. Export a subtitle file instead.")
    video, audio = ffmpeg.input(f"file:{picture}")["v:0"], ffmpeg.input(f"file:{sound}")["a:0"]
    is_mp4 = target.suffix.lower() != ".mkv"
    options = {"acodec": "aac" if is_mp4 and sound.suffix.lower() not in (".m4a", ".mp4") else "copy"}
    if track_language is None:
        streams = [video.filter("ass", subtitles.name), audio]
        options |= {"vcodec": "libx264", "crf": "20", "preset": "veryfast", "pix_fmt": "yuv420p"}
    else:
        streams = [video, audio, ffmpeg.input(subtitles.name)]
        options |= {"vcodec": "copy", "scodec": "mov_text" if is_mp4 else "srt"}
        options |= {"metadata:s:s:0": f"language={track_language}", "disposition:s:0": "default"}
    run_ffmpeg(ffmpeg.output(*streams, target.name, **options), subtitles.parent)
