"""Finds the home. The hook needs it, and has no time to import `settings`."""

import atexit
import os
from contextlib import suppress
from functools import cache
from pathlib import Path

# Release 0.2.0 kept a checkout's home here. `library.relocation` moves it, and marks it with these while it does.
CHECKOUT_DATA = Path(__file__).resolve().parents[1] / "data"
TO_MOVE, MOVED = ".to-move", ".moved"


def find_home(chosen: str | None = None) -> Path:
    """`chosen`, else `YT_HOME`, else the user's data folder. It is made if need be, and kept from other accounts."""
    named = chosen or os.environ.get("YT_HOME")
    home = Path(named).expanduser().resolve() if named else default_home()
    if _is_checkout() and _is_in_use(CHECKOUT_DATA):
        if not named and ((CHECKOUT_DATA / TO_MOVE).exists() or not _is_in_use(home)):
            home = CHECKOUT_DATA.resolve()
    elif home == CHECKOUT_DATA.resolve():  # as in an autostart entry from before the move
        home = default_home()
    _keep_private(home)
    return home


def default_home() -> Path:
    import platformdirs

    return platformdirs.user_data_path("yt-assets", appauthor=False).resolve()


def _is_in_use(folder: Path) -> bool:
    signs = ("library.duckdb", "memory", "config.env", "installed.json")
    return any((folder / name).exists() for name in signs) and not (folder / MOVED).exists()


def is_left_in_checkout() -> bool:
    return _is_checkout() and (_is_in_use(CHECKOUT_DATA) or (CHECKOUT_DATA / MOVED).exists())


def _is_checkout() -> bool:
    return CHECKOUT_DATA.with_name("workspace.yaml").is_file()


@cache
def _keep_private(home: Path) -> None:
    with suppress(OSError):  # whoever writes there reports it
        home.mkdir(0o700, parents=True, exist_ok=True)
        # On Windows a folder has its parent's access list, and the user's data folder is private.
        if os.name != "nt" and home.stat().st_mode & 0o077:
            from yt_assets.home_layout import make_private

            make_private(home, is_default := home == default_home())
            # In a folder of the user's, what this process adds is open too.
            atexit.register(make_private, home, is_default)
