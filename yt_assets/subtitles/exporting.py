"""Writes subtitle files, and never over a file that someone else wrote or edited."""

import hashlib
from pathlib import Path

from yt_assets.files import first_free, sha256_of, write_atomically
from yt_assets.library.database import get_state, open_library, set_state
from yt_assets.settings import Settings
from yt_assets.subtitles.cues import subtitles_of
from yt_assets.subtitles.formats import Format, as_srt, as_vtt, render
from yt_assets.subtitles.script import Script


def export(settings: Settings, script: Script, file_format: Format, bilingual: bool, out: Path | None = None) -> Path:
    """A path that the user names is simply written."""
    script.require_complete()
    content = render(script, file_format, bilingual).encode()
    both = f"+{script.source_lang}" * (bilingual and not script.is_source)
    name = f"{script.video.video_id}.{script.lang}{both}.{file_format}"
    if out:
        write_atomically(out := out / name if out.is_dir() else out, content)
        return out
    return _keep(settings, name, content)


def export_srt_and_vtt(settings: Settings, script: Script) -> Path:
    script.require_complete()
    cues, stem = subtitles_of(script), f"{script.video.video_id}.{script.lang}"
    _keep(settings, f"{stem}.vtt", as_vtt(cues).encode())
    return _keep(settings, f"{stem}.srt", as_srt(cues).encode())


def _keep(settings: Settings, name: str, content: bytes) -> Path:
    """In the home, an edited file gets a numbered neighbour."""
    digest = hashlib.sha256(content).hexdigest()
    with open_library(settings.home) as db:

        def is_ours(file: Path) -> bool:
            return sha256_of(file) in (get_state(db, f"subtitles/{file.name}"), digest)

        write_atomically(path := first_free(settings.home / "subtitles" / name, is_ours), content)
        set_state(db, f"subtitles/{path.name}", digest)
    return path
