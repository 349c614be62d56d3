"""Writes subtitle files, and never over a file that someone else wrote or edited."""

import hashlib
from itertools import count
from pathlib import Path

from yt_assets.files import write_atomically
from yt_assets.library.database import get_state, open_library, set_state
from yt_assets.settings import Settings
from yt_assets.subtitles.formats import Format, render
from yt_assets.subtitles.script import Script


def export(settings: Settings, script: Script, file_format: Format, bilingual: bool, out: Path | None = None) -> Path:
    """A path that the user names is simply written. In the home, an edited file gets a numbered neighbour."""
    script.require_complete()
    content = render(script, file_format, bilingual).encode()
    both = f"+{script.source_lang}" * (bilingual and not script.is_source)
    stem = f"{script.video.video_id}.{script.lang}{both}"
    if out:
        write_atomically(out := out / f"{stem}.{file_format}" if out.is_dir() else out, content)
        return out
    with open_library(settings.home) as db:
        for number in count(1):
            path = settings.home / "subtitles" / f"{stem}{f'.{number}' * (number > 1)}.{file_format}"
            key = f"subtitles/{path.name}"
            if not path.exists() or _digest(path.read_bytes()) in (get_state(db, key), _digest(content)):
                break
        write_atomically(path, content)
        set_state(db, key, _digest(content))
    return path


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
