"""Whisper on several machines. One machine never imports this package."""

from importlib.util import find_spec

from yt_assets.errors import YtError

if not all(map(find_spec, ("dagster_celery", "dagster_postgres", "redis"))):
    raise YtError('Workers need the `cluster` extra: uv tool install --python 3.13 "yt-assets[cluster] @ REPOSITORY"')
