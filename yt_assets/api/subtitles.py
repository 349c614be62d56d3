"""Subtitles, from the sentences to translate to the finished file. `video` is a stored video's id, link or file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from yt_assets import settings
from yt_assets.api.arguments import check_count, parse_time
from yt_assets.api.outputs import output_path
from yt_assets.errors import UsageError
from yt_assets.library import translations as stored_translations
from yt_assets.library.database import open_library
from yt_assets.records import Watcher
from yt_assets.search.embedder import DEFAULT_LOCAL_MODEL, load_embedder
from yt_assets.settings import Settings
from yt_assets.sources.resolver import stored_video
from yt_assets.subtitles import human_tracks
from yt_assets.subtitles.auto_translate import translate
from yt_assets.subtitles.checking import Issue, check
from yt_assets.subtitles.exporting import export, usual_path
from yt_assets.subtitles.formats import Format
from yt_assets.subtitles.preview import Preview, embed, measure_sync, preview
from yt_assets.subtitles.script import Script
from yt_assets.subtitles.script import load as load_script
from yt_assets.subtitles.sync import Sync
from yt_assets.subtitles.translating import Batch, Saved, next_batch, overlong, require_other_language, save
from yt_assets.transcripts.captions import read_subtitle_file

if TYPE_CHECKING:
    from yt_assets.subtitles.review import Flag

MAX_PREVIEWS = 6


@dataclass(frozen=True)
class Checked:
    done: int
    total: int
    issues: list[Issue]


@dataclass(frozen=True)
class Exported:
    path: Path
    lang: str
    too_long: list[str]  # sentences that cannot be read in their time. They are whole in the file
    video_id: str


def _open(video: str, lang: str | None) -> tuple[Settings, Script]:
    current = settings.load()
    return current, _script(current, stored_video(current.home, video).video_id, lang)


def _script(current: Settings, video_id: str, lang: str | None) -> Script:
    with open_library(current.home) as db:
        return load_script(db, video_id, lang)


def _export(
    current: Settings, script: Script, file_format: Format, bilingual: bool, out: str | Path | None
) -> Exported:
    target = output_path(current.home, out, usual_path(current.home, script, file_format, bilingual), "")
    path = export(current.home, script, file_format, bilingual, target)
    return Exported(path, script.lang, list(overlong(script)), script.video.video_id)


def subtitles_next(video: str, to: str, batch: int | None = None, *, human: bool = False) -> Batch:
    """The untranslated sentences of the first open batch, or of the one named, with their context and the glossary.

    With `human`, the video's own subtitles in that language are first stored as the translation.
    """
    current, script = _open(video, to)
    require_other_language(script)
    if human:
        human_tracks.fetch(current, script)
        script = _script(current, script.video.video_id, to)
    with open_library(current.home) as db:
        note = human_tracks.offer(db, script)
    return replace(next_batch(script, batch), note=note)


def subtitles_save(video: str, to: str, translations: str | Mapping[str, Any]) -> Saved:
    """Store `{"<id>": "text"}`, with optional `corrections` (`{"misheard": "right"}`) and `glossary` members."""
    current = settings.load()
    return save(current, stored_video(current.home, video).video_id, to, translations)


def subtitles_translate(video: str, to: str, *, watcher: Watcher | None = None) -> Exported:
    """Have the writer translate whatever is missing, and export an SRT file."""
    current = settings.load()
    translate(current, video_id := stored_video(current.home, video).video_id, to, (watcher or Watcher()).overall)
    return _export(current, _script(current, video_id, to), "srt", False, None)


def subtitles_check(video: str, lang: str) -> Checked:
    """Find missing, untranslated, overlong and doubtful sentences. Nothing leaves this machine."""
    current, script = _open(video, lang)
    # Whatever model search uses, this needs a local one that knows many languages.
    issues = check(script, load_embedder(current, DEFAULT_LOCAL_MODEL))
    return Checked(len(script.sentences) - len(script.missing), len(script.sentences), issues)


def subtitles_review(video: str, lang: str, *, watcher: Watcher | None = None) -> list["Flag"]:
    """Ask TypeSafe's Jev about a finished translation. This sends it there, and needs `TYPESAFE_API_KEY`."""
    from yt_assets.subtitles.review import review  # with the service's own package, which nothing else needs

    current, script = _open(video, lang)
    require_other_language(script)
    return review(current, script, (watcher or Watcher()).overall)


def subtitles_export(
    video: str,
    lang: str | None = None,
    file_format: Literal["srt", "vtt", "txt"] | None = None,
    bilingual: bool = False,
    out: str | Path | None = None,
) -> Exported:
    """Write a subtitle file, in the spoken language if none is named. The format follows `out`, and is else SRT."""
    target = Path(out).expanduser().resolve() if out else None
    named: Any = file_format or (target.suffix[1:].lower() if target and not target.is_dir() else "") or "srt"
    if named not in ("srt", "vtt", "txt"):
        raise UsageError(f"The format must be srt, vtt or txt, not {named!r}.")
    current, script = _open(video, lang)
    if bilingual and script.is_source:
        script = _script(current, script.video.video_id, _second_language(current, script))
    return _export(current, script, named, bilingual, out)


def _second_language(current: Settings, script: Script) -> str:
    """The user's, or else the only translation's."""
    with open_library(current.home) as db:
        langs = stored_translations.languages(db, script.video.video_id)
    if len(chosen := [lang for lang in langs if lang.lower() == current.language] or langs) != 1:
        advice = f"Name one of {', '.join(langs)}" if langs else "There is none yet: begin with `subtitles next`"
        raise UsageError(f"Two languages need a translation beside the spoken {script.source_lang}. {advice}.")
    return chosen[0]


def subtitles_sync(
    video: str, lang: str | None = None, file: str | Path | None = None, *, watcher: Watcher | None = None
) -> Sync:
    """Measure the video's cues, or those of a subtitle `file`, against the speech in its audio."""
    starts = [cue.start_s for cue in read_subtitle_file(Path(file).expanduser()).cues] if file else None
    return measure_sync(*_open(video, lang), starts, (watcher or Watcher()).overall)


def subtitles_preview(video: str, lang: str | None = None, at: Sequence[str | float] = ()) -> list[Preview]:
    """Frames with the subtitle drawn on them, at the times given or at three of the fullest cues."""
    check_count(len(at) or None, "The number of times", MAX_PREVIEWS)
    times = [parse_time(each) for each in at]
    return preview(*_open(video, lang), times)


def subtitles_embed(
    video: str,
    lang: str | None = None,
    burn: bool = False,
    out: str | Path | None = None,
    *,
    watcher: Watcher | None = None,
) -> Path:
    """Make a copy of the video, at most 1080p, with the subtitles as a track or burnt in."""
    current, script = _open(video, lang)
    target = output_path(
        current.home, out, usual_path(current.home, script, "burnt.mp4" if burn else "mp4"), ".mp4 .mkv"
    )
    return embed(current, script, burn, target, (watcher or Watcher()).overall)
