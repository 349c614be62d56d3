"""The `yt-ai` program. Commands only parse, call `yt_assets.api`, and print."""

import os
import sys
from pathlib import Path

from yt_assets.processes import tune_for_program


def main() -> None:
    tune_for_program()
    from yt_assets import home, settings
    from yt_assets.cli.app import app, with_dashed_ids_protected
    from yt_assets.cli.output import warn
    from yt_assets.errors import YtError
    from yt_assets.files import explain

    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
    settings.read_project_file(Path(".env").absolute())
    try:
        if not os.environ.get("YT_HOME") and home.is_left_in_checkout():
            from yt_assets.library.relocation import move_out_of_checkout

            if news := move_out_of_checkout():
                warn(news)
        app(with_dashed_ids_protected(sys.argv[1:]), prog_name="yt-ai")
    except Exception as error:
        if (message := explain(error, home.find_home())) is None:
            raise
        warn(f"error: {message}")
        sys.exit(error.exit_code if isinstance(error, YtError) else 1)
