"""Subtitles, from the sentences to translate to the finished file. `video` is a stored video's id, link or file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from yt_assets import settings
from yt_assets.api.arguments import check_count, parse_time
from yt_assets.api.videos import stored_id
from yt_assets.errors import UsageError
from yt_assets.library.database import open_library
from yt_assets.records import Watcher

if TYPE_CHECKING:
    from yt_assets.subtitles.checking import Issue
    from yt_assets.subtitles.preview import Preview
    from yt_assets.subtitles.review import Flag
    from yt_assets.subtitles.script import Script
    from yt_assets.subtitles.sync import Sync
    from yt_assets.subtitles.translating import Batch, Saved

MAX_PREVIEWS = 6


@dataclass(frozen=True)
class Checked:
    done: int
    total: int
    issues: list["Issue"]


@dataclass(frozen=True)
class Exported:
    path: Path
    lang: str
    too_long: list[str]  # sentences that cannot be read in their time. They are whole in the file


def _script(video: str, lang: str | None) -> "Script":
    from yt_assets.subtitles import script

    video_id = stored_id(video)
    with open_library(settings.load().home) as db:
        return script.load(db, video_id, lang)


def subtitles_next(video: str, to: str, batch: int | None = None) -> "Batch":
    """The untranslated sentences of the first open batch, or of the one named, with their context and the glossary."""
    from yt_assets.subtitles.translating import next_batch

    return next_batch(_script(video, to), batch)


def subtitles_save(video: str, to: str, translations: str | Mapping[str, Any]) -> "Saved":
    """Store `{"<id>": "text"}`, with optional `corrections` (`{"misheard": "right"}`) and `glossary` members."""
    from yt_assets.subtitles.translating import save

    return save(settings.load(), stored_id(video), to, translations)


def subtitles_translate(video: str, to: str, *, watcher: Watcher | None = None) -> Exported:
    """Have the writer translate whatever is missing, and export an SRT file."""
    from yt_assets.subtitles.auto_translate import translate

    translate(settings.load(), stored_id(video), to, (watcher or Watcher()).overall)
    return subtitles_export(video, to)


def subtitles_check(video: str, lang: str) -> Checked:
    """Find missing, untranslated, overlong and doubtful sentences. Nothing leaves this machine."""
    from yt_assets.search.embedder import DEFAULT_LOCAL_MODEL, load_embedder
    from yt_assets.subtitles.checking import check

    script = _script(video, lang)
    # Whatever model search uses, this needs a local one that knows many languages.
    issues = check(script, load_embedder(settings.load(), DEFAULT_LOCAL_MODEL))
    return Checked(len(script.sentences) - len(script.missing), len(script.sentences), issues)


def subtitles_review(video: str, lang: str, *, watcher: Watcher | None = None) -> list["Flag"]:
    """Ask TypeSafe's Jev about a finished translation. This sends it there, and needs `TYPESAFE_API_KEY`."""
    from yt_assets.subtitles.review import review
    from yt_assets.subtitles.translating import require_other_language

    require_other_language(script := _script(video, lang))
    return review(settings.load(), script, (watcher or Watcher()).overall)


def subtitles_export(
    video: str,
    lang: str | None = None,
    file_format: Literal["srt", "vtt", "txt"] | None = None,
    bilingual: bool = False,
    out: str | Path | None = None,
) -> Exported:
    """Write a subtitle file, in the spoken language if none is named. The format follows `out`, and is else SRT."""
    from yt_assets.subtitles.exporting import export
    from yt_assets.subtitles.translating import overlong

    target = Path(out).expanduser().resolve() if out else None
    named: Any = file_format or (target.suffix[1:].lower() if target and not target.is_dir() else "") or "srt"
    if named not in ("srt", "vtt", "txt"):
        raise UsageError(f"The format must be srt, vtt or txt, not {named!r}.")
    script = _script(video, lang)
    if target and target.as_uri() == script.video.url:
        raise UsageError("That would overwrite the original. Choose another path.")
    return Exported(export(settings.load(), script, named, bilingual, target), script.lang, list(overlong(script)))


def subtitles_sync(
    video: str, lang: str | None = None, file: str | Path | None = None, *, watcher: Watcher | None = None
) -> "Sync":
    """Measure the video's cues, or those of a subtitle `file`, against the speech in its audio."""
    from yt_assets.subtitles.preview import measure_sync
    from yt_assets.transcripts.captions import read_subtitle_file

    starts = [cue.start_s for cue in read_subtitle_file(Path(file).expanduser()).cues] if file else None
    return measure_sync(settings.load(), _script(video, lang), starts, (watcher or Watcher()).overall)


def subtitles_preview(video: str, lang: str | None = None, at: Sequence[str | float] = ()) -> list["Preview"]:
    """Frames with the subtitle drawn on them, at the times given or at three of the fullest cues."""
    from yt_assets.subtitles.preview import preview

    check_count(len(at) or None, "The number of times", MAX_PREVIEWS)
    times = [parse_time(each) for each in at]
    return preview(settings.load(), _script(video, lang), times)


def subtitles_embed(
    video: str,
    lang: str | None = None,
    burn: bool = False,
    out: str | Path | None = None,
    *,
    watcher: Watcher | None = None,
) -> Path:
    """Make a copy of the video, at most 1080p, with the subtitles as a track or burnt in."""
    from yt_assets.subtitles.preview import embed

    target = Path(out).expanduser().resolve() if out else None
    return embed(settings.load(), _script(video, lang), burn, target, (watcher or Watcher()).overall)
