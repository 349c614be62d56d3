"""A video's sentences with their stable ids, and the state of one translation of them."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice

from yt_assets import text
from yt_assets.errors import UsageError, YtError
from yt_assets.library import corrections, transcripts, translations, videos
from yt_assets.library.database import Connection
from yt_assets.library.translations import Translated
from yt_assets.records import Chunk, Cue, Span, Video
from yt_assets.search.terms import words_in
from yt_assets.transcripts.chunking import chunks_of
from yt_assets.transcripts.sentences import sentence_words, word_joiner


@dataclass(frozen=True)
class Sentence:
    id: str
    text: str
    words: list[Span]

    @property
    def start_s(self) -> float:
        return self.words[0].start_s

    @property
    def end_s(self) -> float:
        return self.words[-1].end_s


@dataclass(frozen=True)
class Script:
    video: Video
    source_lang: str
    lang: str
    sentences: list[Sentence]
    translated: dict[str, Translated]
    glossary: dict[str, str]

    @property
    def is_source(self) -> bool:
        return self.lang == self.source_lang

    @property
    def missing(self) -> list[Sentence]:
        return [] if self.is_source else [each for each in self.sentences if each.id not in self.translated]

    def text_of(self, sentence: Sentence) -> str:
        """In `lang`; empty while it is not translated."""
        if self.is_source:
            return sentence.text
        return self.translated[sentence.id].text if sentence.id in self.translated else ""

    def require_complete(self) -> None:
        if missing := self.missing:
            named = ", ".join(f"{each.id} ({text.timestamp(each.start_s)})" for each in missing[:20])
            raise YtError(
                f"The {self.lang} translation lacks {len(missing)} of {len(self.sentences)} sentences: "
                f"{named}{', …' if missing[20:] else ''}. Go on with `subtitles next`."
            )


def language_tag(typed: str) -> str:
    if not (match := re.fullmatch(r"([a-z]{2,3})(?:[-_]([a-z0-9]{2,4}))?", typed.strip().lower())):
        raise UsageError(f"{typed!r} is not a language code such as ko, en or pt-BR.")
    lang, variant = text.base_language(match[1]), match[2]
    return f"{lang}-{variant.title() if len(variant) == 4 else variant.upper()}" if variant else lang


def load(db: Connection, video_id: str, lang: str | None) -> Script:
    """Without a language, the spoken one."""
    video, heard = videos.get(db, video_id), transcripts.as_heard(db, video_id)
    if not (heard and heard.cues):
        raise YtError(f"{video_id} has no transcript with speech. Fetch it first.")
    source_lang = heard.lang or "und"
    wanted = language_tag(lang) if lang else source_lang
    sentences = sentences_with_ids(heard.cues, corrections.get(db, video_id))
    return Script(
        video,
        source_lang,
        wanted,
        sentences,
        translations.get(db, video_id, wanted),
        translations.glossary(db, video_id, wanted),
    )


def sentences_with_ids(cues: Sequence[Cue], corrected_terms: dict[str, str]) -> list[Sentence]:
    """Ids come from the words as first heard, so a correction changes neither them nor the times."""
    grouped, join, taken = sentence_words(cues), word_joiner(cues), set()
    fixed = iter(corrections.corrected([word for words in grouped for word in words], corrected_terms))
    sequences: dict[str, Iterator[str]] = {}
    sentences: list[Sentence] = []
    for words in grouped:
        said = words_in(" ".join(word.text for word in words))
        sentence_id = next(each for each in sequences.setdefault(said, _ids_for(said)) if each not in taken)
        taken.add(sentence_id)
        if kept := [word for word in islice(fixed, len(words)) if word.text]:
            shown = _after(sentences[-1], kept) if sentences else kept
            sentences.append(Sentence(sentence_id, join([word.text for word in kept]), shown))
    return sentences


def _after(before: Sentence, words: list[Span]) -> list[Span]:
    """Subtitles show one speaker at a time, so words that interrupt a sentence wait for its end."""
    start_s, length_s = words[0].start_s, words[-1].end_s - words[0].start_s
    if start_s >= before.end_s - 0.01:
        return words
    pace = max(words[-1].end_s - before.end_s, length_s / 2) / (length_s or 1)

    def moved(at: float) -> float:
        return round(before.end_s + (at - start_s) * pace, 3)

    return [word._replace(start_s=moved(word.start_s), end_s=moved(word.end_s)) for word in words]


def _ids_for(said: str) -> Iterator[str]:
    return ("s" + hashlib.sha256(f"{repeat} {said}".encode()).hexdigest()[:7] for repeat in count())


def translation_chunks(db: Connection, video_id: str, target_s: float) -> list[Chunk]:
    """Cut where the speech is cut, so that saving one batch changes only that batch's chunks."""
    made = []
    for lang in translations.languages(db, video_id):
        script = load(db, video_id, lang)
        spoken = [Span(each.start_s, each.end_s, each.text) for each in script.sentences]
        remaining = iter(script.sentences)
        for chunk in chunks_of(spoken, script.video.chapters, target_s):
            own = islice(remaining, len(chunk.sentences))
            if spans := [Span(each.start_s, each.end_s, words) for each in own if (words := script.text_of(each))]:
                made.append(Chunk(spans, chunk.chapter, "translation"))
    return made
