"""Finds the home. The hook needs it, and has no time to import `settings`."""

import os
from pathlib import Path


def find_home() -> Path:
    if chosen := os.environ.get("YT_HOME"):
        return Path(chosen).expanduser().resolve()
    checkout = Path(__file__).resolve().parents[1]
    if (checkout / "workspace.yaml").is_file() and (checkout / "pyproject.toml").is_file():
        return checkout / "data"
    import platformdirs

    return platformdirs.user_data_path("yt-assets", appauthor=False)
