"""The public operations. Each returns a typed value and raises `YtError` with a message for the user."""

from yt_assets.api.arguments import absolute
from yt_assets.api.assistants import apply_plan, autostart, hosts, plan_install, plan_uninstall
from yt_assets.api.backups import Backup, Restored, backup, restore
from yt_assets.api.clips import Highlights, compile_highlights, frame, frames, supercut
from yt_assets.api.config import Changed, Setting, config_get, config_list, config_path, config_set, config_unset
from yt_assets.api.diagnosis import Finding, doctor
from yt_assets.api.fetching import Fetched, fetch, fetch_one, fetch_pending, reembed, update_index
from yt_assets.api.following import (
    Discovered,
    ListedVideo,
    channel_list,
    discover,
    subscribe,
    subscriptions,
    unsubscribe,
)
from yt_assets.api.importing import Imported, import_from
from yt_assets.api.jobs import Job, get_job, start_job
from yt_assets.api.plain import to_plain
from yt_assets.api.publishing import book, export, render, slides
from yt_assets.api.querying import Table, sql
from yt_assets.api.searching import Found, Recommendation, dislike, like, recommend, search, warm_up
from yt_assets.api.serving import up
from yt_assets.api.subtitling import (
    subtitles_check,
    subtitles_embed,
    subtitles_export,
    subtitles_next,
    subtitles_preview,
    subtitles_review,
    subtitles_save,
    subtitles_sync,
    subtitles_translate,
)
from yt_assets.api.videos import Status, VideoDetail, delete, list_videos, show, status, transcribed_id
from yt_assets.api.writing import Digest, digest, save_summary, summarize
from yt_assets.errors import NotFoundError, SourceError, UsageError, YtError
from yt_assets.records import Outcome, Video, Watcher

__all__ = [
    "Backup",
    "Changed",
    "Digest",
    "Discovered",
    "Fetched",
    "Finding",
    "Found",
    "Highlights",
    "Imported",
    "Job",
    "ListedVideo",
    "NotFoundError",
    "Outcome",
    "Recommendation",
    "Restored",
    "Setting",
    "SourceError",
    "Status",
    "Table",
    "UsageError",
    "Video",
    "VideoDetail",
    "Watcher",
    "YtError",
    "absolute",
    "apply_plan",
    "autostart",
    "backup",
    "book",
    "channel_list",
    "compile_highlights",
    "config_get",
    "config_list",
    "config_path",
    "config_set",
    "config_unset",
    "delete",
    "digest",
    "discover",
    "dislike",
    "doctor",
    "export",
    "fetch",
    "fetch_one",
    "fetch_pending",
    "frame",
    "frames",
    "get_job",
    "hosts",
    "import_from",
    "like",
    "list_videos",
    "plan_install",
    "plan_uninstall",
    "recommend",
    "reembed",
    "render",
    "restore",
    "save_summary",
    "search",
    "show",
    "slides",
    "sql",
    "start_job",
    "status",
    "subscribe",
    "subscriptions",
    "subtitles_check",
    "subtitles_embed",
    "subtitles_export",
    "subtitles_next",
    "subtitles_preview",
    "subtitles_review",
    "subtitles_save",
    "subtitles_sync",
    "subtitles_translate",
    "summarize",
    "supercut",
    "to_plain",
    "transcribed_id",
    "unsubscribe",
    "up",
    "update_index",
    "warm_up",
]
