"""For those who download a video's sound and picture in order to make something of them."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from yt_dlp.utils import ISO639Utils

from yt_assets.settings import Settings


@contextmanager
def scratch_folder(settings: Settings) -> Iterator[Path]:
    (downloads := settings.in_home(settings.downloads_dir)).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=downloads, ignore_cleanup_errors=True) as folder:
        yield Path(folder)


def three_letter_code(lang: str) -> str:
    """As containers name a track's language."""
    return str(ISO639Utils.short2long(lang) or "und") if len(lang) == 2 else lang
