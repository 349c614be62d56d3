"""Subtitles against the recording itself: their sync, how they look, and a video that carries them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from yt_assets import text
from yt_assets.errors import YtError
from yt_assets.files import write_atomically
from yt_assets.library import made_files
from yt_assets.media import captioning, fonts
from yt_assets.media.programs import require_ffmpeg
from yt_assets.media.stills import stills
from yt_assets.records import Progress
from yt_assets.settings import Settings
from yt_assets.sources.media_files import scratch_folder, three_letter_code
from yt_assets.sources.registry import open_media
from yt_assets.subtitles import formats, sync
from yt_assets.subtitles.cues import Subtitle, subtitles_of
from yt_assets.subtitles.script import Script


@dataclass(frozen=True)
class Preview:
    at_s: float
    text: str
    path: Path


def _subtitles(script: Script) -> list[Subtitle]:
    if not (subtitles := subtitles_of(script)):
        raise YtError(f"Nothing is translated into {script.lang} yet. Start with `subtitles next`.")
    return subtitles


def measure_sync(settings: Settings, script: Script, starts: Sequence[float] | None, progress: Progress) -> sync.Sync:
    from yt_assets.speech.audio import voiced_times

    starts = starts or [each.start_s for each in _subtitles(script)]
    with scratch_folder(settings) as folder:
        sound = open_media(settings, script.video).sound(folder, progress)
        progress("finding speech", 0, 1)
        return sync.measure(starts, voiced_times(sound))


def preview(settings: Settings, script: Script, times: Sequence[float]) -> list[Preview]:
    """The cues nearest to `times`; without any, the fullest cue of each third of the video."""
    require_ffmpeg()
    subtitles, font = _subtitles(script), fonts.family_for(text.base_language(script.lang))
    thirds = (subtitles[index * len(subtitles) // 3 : (index + 1) * len(subtitles) // 3] for index in range(3))
    chosen = [min(subtitles, key=lambda each: max(each.start_s - at, at - each.end_s)) for at in times] or [
        max(third, key=lambda each: len("".join(each.lines))) for third in thirds if third
    ]
    moments, pictures = [round((each.start_s + each.end_s) / 2, 2) for each in chosen], []
    if not (media := open_media(settings, script.video)).is_only_text:
        pictures = stills(media.seekable_picture(720), moments)
    previews = []
    for index, (subtitle, at_s) in enumerate(zip(chosen, moments, strict=True)):
        path = settings.home / "frames" / f"{script.video.video_id}_{script.lang}_{at_s:.0f}s.jpg"
        ass = formats.as_ass([replace(subtitle, start_s=0, end_s=1)], font)
        write_atomically(path, captioning.draw(pictures[index] if pictures else None, ass))
        previews.append(Preview(at_s, "\n".join(subtitle.lines), path))
    return previews


def embed(settings: Settings, script: Script, burn: bool, out: Path, progress: Progress) -> Path:
    require_ffmpeg()
    script.require_complete()
    lang, subtitles, media = text.base_language(script.lang), subtitles_of(script), open_media(settings, script.video)
    with scratch_folder(settings) as folder:
        file = folder / ("cues.ass" if burn else "cues.srt")
        file.write_text(
            formats.as_ass(subtitles, fonts.family_for(lang)) if burn else formats.as_srt(subtitles), "utf-8"
        )
        sound, picture = media.sound(folder, progress, best=True), media.picture(folder, progress, 1080)
        progress("encoding" if burn else "adding the track", 0, 1)
        made = folder / f"made{out.suffix}"
        captioning.add_subtitles(picture, sound, file, made, None if burn else three_letter_code(lang))
        return made_files.write(settings.home, out, made)
