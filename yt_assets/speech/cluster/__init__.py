"""Whisper on several machines. One machine never imports this package."""

import sysconfig
from importlib.util import find_spec

from yt_assets.errors import YtError

if not all(map(find_spec, ("dagster_celery", "dagster_postgres", "redis"))):
    raise YtError(
        "Workers need the `cluster` extra: "
        f'uv tool install --python {sysconfig.get_python_version()} "yt-assets[cluster] @ REPOSITORY"'
    )
