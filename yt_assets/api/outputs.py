"""Where a made file goes."""

from pathlib import Path

from yt_assets import settings
from yt_assets.errors import UsageError
from yt_assets.library import videos
from yt_assets.library.database import open_library
from yt_assets.text import file_name


def output_path(out: str | Path | None, name: str, suffixes: str, home_folder: str | None) -> Path:
    """`out`, or `name` within it if it is a folder, or else within a folder of the home. Never a fetched file."""
    home, allowed = settings.load().home, suffixes.split()
    target = Path(out).expanduser().resolve() if out else home / (home_folder or "")
    if not out or target.is_dir():
        target /= file_name(name) + allowed[0]
    if target.suffix.lower() not in allowed:
        raise UsageError(f"The output must end in {' or '.join(allowed)}, unlike {target.name}.")
    if target.exists():
        with open_library(home) as db:
            if videos.where(db, "url = ?", target.as_uri()):
                raise UsageError(f"{target} is a video in the library, and would be overwritten. Choose another path.")
    return target
