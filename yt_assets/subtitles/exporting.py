"""Writes subtitle files, and never over a file that someone else wrote or edited."""

from pathlib import Path

from yt_assets.library import made_files
from yt_assets.settings import Settings
from yt_assets.subtitles.formats import Format, render
from yt_assets.subtitles.script import Script


def usual_path(home: Path, script: Script, ending: str, bilingual: bool = False) -> Path:
    both = f"+{script.source_lang}" * (bilingual and not script.is_source)
    return home / "subtitles" / f"{script.video.video_id}.{script.lang}{both}.{ending}"


def export(home: Path, script: Script, file_format: Format, bilingual: bool, out: Path) -> Path:
    script.require_complete()
    return made_files.write(home, out, render(script, file_format, bilingual))


def export_srt_and_vtt(settings: Settings, script: Script) -> Path:
    export(settings.home, script, "vtt", False, usual_path(settings.home, script, "vtt"))
    return export(settings.home, script, "srt", False, usual_path(settings.home, script, "srt"))
