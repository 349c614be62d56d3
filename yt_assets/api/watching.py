"""What it takes to watch one video: its sentences, its subtitles, and its media."""

import io
import threading
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

from yt_assets import settings, text
from yt_assets.errors import NotFoundError, YtError
from yt_assets.library import summaries, transcripts, translations, videos, viewing
from yt_assets.library.database import open_library, value
from yt_assets.library.summaries import Summary
from yt_assets.library.viewing import Passage
from yt_assets.records import Video
from yt_assets.sources.base import Media, Seekable
from yt_assets.sources.files import Files, path_of
from yt_assets.sources.folders import is_subtitle_file
from yt_assets.sources.resolver import stored_video
from yt_assets.subtitles import editing, formats
from yt_assets.subtitles import script as scripts
from yt_assets.subtitles.cues import Subtitle, subtitles_of

Player = Literal["youtube", "file", "podcast", "text", "missing", "elsewhere"]

_PLAYERS: dict[str, Player] = {"youtube": "youtube", "podcasts": "podcast"}
_PART_SIZE = 512 * 1024


class Line(NamedTuple):
    id: str
    start_s: float
    end_s: float
    speaker: str | None
    spoken: str
    translated: str


@dataclass(frozen=True)
class Viewing:
    video: Video
    player: Player
    summary: Summary | None
    passages: list[Passage]
    languages: list[str]  # of its translations
    offered: list[str]  # the languages of the subtitles that people wrote for it
    spoken_lang: str | None = None
    lang: str | None = None  # of the translation in `lines`
    lines: list[Line] = field(default_factory=list)
    untranslated: int = 0


def watch(video_id: str, wanted: str | None, with_lines: bool = True) -> Viewing:
    """With its translation into the `wanted` language, if it has one."""
    with open_library(settings.load().home) as db:
        video = videos.get(db, video_id)
        languages = translations.languages(db, video_id)
        offered = videos.subtitle_languages(db, video_id)
        basics = (
            video,
            _player(video),
            summaries.latest(db, video_id),
            viewing.passages(db, video_id),
            languages,
            offered,
        )
        if not (with_lines and transcripts.has_words(db, video_id)):
            return Viewing(*basics)
        alike = [each for each in languages if text.base_language(each) == text.base_language(wanted or "")]
    script = _script(video_id, wanted if wanted in languages else next(iter(alike), None))
    lines = [
        Line(
            each.id,
            each.start_s,
            each.end_s,
            each.words[0].speaker,
            each.text,
            "" if script.is_source else script.text_of(each),
        )
        for each in script.sentences
    ]
    lang, untranslated = (None, len(lines)) if script.is_source else (script.lang, len(script.missing))
    return Viewing(*basics, script.source_lang, lang, lines, untranslated)


def _player(video: Video) -> Player:
    if path := path_of(video.url):
        return "text" if is_subtitle_file(path) else "file" if path.is_file() else "missing"
    return _PLAYERS.get(video.source, "elsewhere")


class Part(NamedTuple):
    content: bytes
    size: int  # of the whole


def media(video_id: str, start: int) -> Path | Part:
    """The very file that was fetched, or an episode's bytes from `start` on.

    A browser is never given an episode's address, which may be a secret or lead to a private host.
    """
    current = settings.load()
    with open_library(current.home) as db:
        video = videos.get(db, video_id)
    if video.source == Files.name:
        return Path(Files(current).open_media(video).seekable_sound())
    if _player(video) != "podcast":
        raise NotFoundError(f"{video_id} is neither a file nor a podcast's episode.")
    _, sound, lock = _episode(current.home, video_id)
    if isinstance(sound, str):
        return Path(sound)
    try:
        with lock:
            size = sound.seek(0, io.SEEK_END)
            sound.seek(start)
            return Part(sound.read(_PART_SIZE) or b"", size)
    except YtError:
        _episode.cache_clear()
        raise


@lru_cache(maxsize=3)
def _episode(home: Path, video_id: str) -> tuple[Media, Seekable, threading.Lock]:
    """Kept open, since opening one reads its feed."""
    from yt_assets.sources.registry import open_media  # with yt-dlp, which no other page needs

    opened = open_media(settings.load(), stored_video(home, video_id))
    return opened, opened.seekable_sound(), threading.Lock()


def _script(video_id: str, lang: str | None) -> scripts.Script:
    """A page and its subtitles ask for the same one. Any change to a finished video's words renews its revision."""
    home = settings.load().home
    with open_library(home) as db:
        revision = value(db, "SELECT revision FROM videos WHERE video_id = ? AND stage = 'embedded'", video_id)
    return (_script_at if revision else _script_at.__wrapped__)(home, video_id, lang or None, revision)


@lru_cache(maxsize=6)
def _script_at(home: Path, video_id: str, lang: str | None, revision: str | None) -> scripts.Script:
    with open_library(home) as db:
        return scripts.load(db, video_id, lang)


def cues(video_id: str, lang: str | None) -> list[Subtitle]:
    """As in the subtitle file, for as much as is translated."""
    return subtitles_of(_script(video_id, lang))


def subtitle_file(video_id: str, lang: str | None, file_format: formats.Format, bilingual: bool) -> tuple[str, str]:
    """A name and the content."""
    script = _script(video_id, lang)
    script.require_complete()
    name = f"{text.file_name(script.video.name)}.{script.lang}{f'+{script.source_lang}' * bilingual}.{file_format}"
    return name, formats.render(script, file_format, bilingual)


def correct(video_id: str, sentence_id: str, words: str, lang: str | None = None, everywhere: bool = False) -> int:
    """Replace a sentence, or its translation into `lang`. Search and subtitle files follow. Returns how many places."""
    return editing.retype(settings.load(), video_id, lang, sentence_id, words, everywhere)
