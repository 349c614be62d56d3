"""Hands out sentences to translate, and takes the translations back."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from yt_assets import text
from yt_assets.errors import UsageError
from yt_assets.library import chunks, corrections, transcripts, translations
from yt_assets.library.database import open_library
from yt_assets.library.translations import Translated
from yt_assets.search.embedding import make_searchable
from yt_assets.settings import Settings
from yt_assets.subtitles import script as scripts
from yt_assets.subtitles.profiles import GAP_S, profile_for
from yt_assets.subtitles.script import Script
from yt_assets.transcripts.chunking import chunks_of
from yt_assets.transcripts.sentences import sentences_of

_BATCH_SENTENCES, _BATCH_SIZE, _CONTEXT = 50, 5000, 3
_BORROWED_S = 1.0  # of the pause after a sentence
MAX_TEXT_LENGTH, MAX_TERM_LENGTH, MAX_TERMS = 3000, 100, 300


@dataclass(frozen=True)
class Task:
    id: str
    start_s: float
    end_s: float
    text: str
    max_chars: int


@dataclass(frozen=True)
class Batch:
    video_id: str
    title: str | None
    source_lang: str
    to: str
    done: int
    total: int
    batch: int | None
    open_batches: list[int]
    sentences: list[Task]
    before: list[dict[str, str]]
    after: list[str]
    glossary: dict[str, str]
    # Translations of what an earlier transcript had at these times, by the words that it had.
    earlier: dict[str, str]
    note: str | None = None  # that people have translated it already


@dataclass(frozen=True)
class Saved:
    saved: int
    done: int
    total: int
    too_long: dict[str, int]  # stored, but over this many characters


def time_to_read(script: Script, index: int) -> float:
    sentence, following = script.sentences[index], script.sentences[index + 1 : index + 2]
    until = min([sentence.end_s + _BORROWED_S, *(each.start_s - GAP_S for each in following)])
    return max(until - sentence.start_s, profile_for(script.lang).min_duration_s)


def max_chars(script: Script, index: int) -> int:
    return int(time_to_read(script, index) * profile_for(script.lang).per_second)


def require_other_language(script: Script) -> None:
    if script.is_source:
        raise UsageError(f"The video is in {script.lang} already. Export it, or name another language.")


def next_batch(script: Script, number: int | None = None) -> Batch:
    """Batches have fixed bounds, so several translators can each take one."""
    require_other_language(script)
    batches, sentences = _batches(script), script.sentences
    if number is not None and not 1 <= number <= len(batches):
        raise UsageError(f"batch must be from 1 to {len(batches)}.")
    lacking = [[index for index in batch if sentences[index].id not in script.translated] for batch in batches]
    open_batches = [place for place, indexes in enumerate(lacking, 1) if indexes]
    number = number or next(iter(open_batches), None)
    chosen = lacking[number - 1] if number else []
    before = sentences[max(chosen[0] - _CONTEXT, 0) : chosen[0]] if chosen else []
    after = sentences[chosen[-1] + 1 : chosen[-1] + _CONTEXT] if chosen else []
    tasks = [
        Task(s.id, round(s.start_s, 2), round(s.end_s, 2), s.text, max_chars(script, i))
        for i in chosen
        for s in [sentences[i]]
    ]
    orphans = (script.translated[key] for key in script.translated.keys() - {each.id for each in sentences})
    earlier = sorted(
        (o for o in orphans if any(t.start_s < o.end_s and o.start_s < t.end_s for t in tasks)), key=lambda o: o.start_s
    )
    return Batch(
        video_id=script.video.video_id,
        title=script.video.title,
        source_lang=script.source_lang,
        to=script.lang,
        done=len(sentences) - len(script.missing),
        total=len(sentences),
        batch=number,
        open_batches=open_batches,
        sentences=tasks,
        before=[{"text": each.text, "translation": script.text_of(each)} for each in before],
        after=[each.text for each in after],
        glossary=script.glossary,
        earlier={each.source: each.text for each in earlier},
    )


def _batches(script: Script) -> list[list[int]]:
    batches: list[list[int]] = [[]]
    size = 0
    for index, sentence in enumerate(script.sentences):
        if len(batches[-1]) == _BATCH_SENTENCES or size > _BATCH_SIZE:
            batches.append([])
            size = 0
        batches[-1].append(index)
        size += text.size(sentence.text)
    return batches


def save(settings: Settings, video_id: str, lang: str, given: str | Mapping[str, Any]) -> Saved:
    """All of it or nothing. `given` maps ids to text, and may hold `corrections` and `glossary`."""
    texts, fixes, terms = _parse(given)
    with open_library(settings.home) as db:
        script = scripts.load(db, video_id, lang)
        if texts or terms:
            require_other_language(script)
        by_id = {each.id: each for each in script.sentences}
        if unknown := [key for key in texts if key not in by_id]:
            raise UsageError(
                f"Unknown sentence ids: {_named(unknown)}. Nothing was saved. If the transcript was fetched again, "
                "ask `subtitles next` for the present sentences."
            )
        heard = transcripts.as_heard(db, video_id)
        spoken = " ".join(cue.text for cue in heard.cues) if heard else ""
        if absent := [term for term in fixes if not re.search(text.whole_words(term), spoken, re.I)]:
            raise UsageError(
                f"Not in the transcript as first heard, so not corrected: {_named(absent)}. Nothing was saved."
            )
        done = [
            Translated(key, by_id[key].start_s, by_id[key].end_s, by_id[key].text, words)
            for key, words in texts.items()
        ]
        translations.add(db, video_id, script.lang, done)
        translations.add_to_glossary(db, video_id, script.lang, terms)
        corrections.add(db, video_id, fixes)
        if fixes and (transcript := transcripts.get(db, video_id)):
            speech = chunks_of(sentences_of(transcript.cues), script.video.chapters, settings.chunk_target_s)
            chunks.replace(db, video_id, "speech", speech)
        chunks.replace(db, video_id, "translation", scripts.translation_chunks(db, video_id, settings.chunk_target_s))
    make_searchable(settings, video_id)
    missing = [each for each in script.missing if each.id not in texts]
    return Saved(len(texts), len(by_id) - len(missing), len(by_id), overlong(script, texts))


def _parse(given: str | Mapping[str, Any]) -> tuple[dict[str, str], dict[str, str], dict[str, str]]:
    try:
        data = json.loads(given.lstrip("\ufeff")) if isinstance(given, str) else dict(given)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"The translations are not valid JSON: {error}") from None
    if not isinstance(data, dict) or not data:
        raise UsageError('Give a JSON object such as {"<id>": "text"}.')
    fixes, terms, nested = (data.pop(name, None) or {} for name in ("corrections", "glossary", "translations"))
    if not all(isinstance(each, dict) and len(each) <= MAX_TERMS for each in (fixes, terms)) or not isinstance(
        nested, dict
    ):
        raise UsageError(f"corrections and glossary are each an object of at most {MAX_TERMS} terms.")
    return (
        _cleaned(nested | data, MAX_TEXT_LENGTH),
        _cleaned(fixes, MAX_TERM_LENGTH),
        _cleaned(terms, MAX_TERM_LENGTH, may_be_empty=True),
    )


def _cleaned(given: Mapping[str, Any], max_length: int, may_be_empty: bool = False) -> dict[str, str]:
    cleaned = {text.clean(key): text.clean(value) if isinstance(value, str) else None for key, value in given.items()}
    usable = {
        key: value
        for key, value in cleaned.items()
        if value is not None
        and 0 < len(key) <= MAX_TERM_LENGTH
        and (value or may_be_empty)
        and len(value) <= max_length
    }
    if bad := [key for key in cleaned if key not in usable]:
        raise UsageError(f"Empty, not text, or over {max_length} characters: {_named(bad)}. Nothing was saved.")
    return usable


def _named(keys: list[str]) -> str:
    return ", ".join(text.shorten(key, 60) for key in keys[:30]) + ", …" * (len(keys) > 30)


def overlong(script: Script, texts: Mapping[str, str] | None = None) -> dict[str, int]:
    """The sentences that cannot be read in their time, each with its limit."""
    texts = {each.id: script.text_of(each) for each in script.sentences} if texts is None else texts
    limits = {each.id: max_chars(script, index) for index, each in enumerate(script.sentences) if each.id in texts}
    return {key: limit for key, limit in limits.items() if profile_for(script.lang).width(texts[key]) > limit + 1}
