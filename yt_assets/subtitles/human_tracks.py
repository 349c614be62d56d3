"""Stores a subtitle track that people wrote as a translation of the transcript's sentences."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from contextlib import closing

from yt_assets import text
from yt_assets.errors import NotFoundError
from yt_assets.library import chunks, translations, videos
from yt_assets.library.database import Connection, open_library
from yt_assets.library.translations import Translated
from yt_assets.records import Cue
from yt_assets.search.embedding import make_searchable
from yt_assets.settings import Settings
from yt_assets.sources.base import HasHumanTracks
from yt_assets.sources.registry import Sources
from yt_assets.subtitles import script as scripts
from yt_assets.subtitles.script import Script, Sentence
from yt_assets.transcripts.captions import parse_captions

# Translators merge sentences and drop fillers. Only a longer stretch without a cue is left to be translated.
_MAX_GAP_S = 15


def offer(db: Connection, script: Script) -> str | None:
    """What to tell someone who is about to translate what people have translated already."""
    langs = videos.subtitle_languages(db, script.video.video_id)
    if text.base_language(script.lang) not in langs or len(script.missing) < len(script.sentences):
        return None
    return f"This video has {script.lang} subtitles that people wrote. To use them, ask again with the human option."


def fetch(settings: Settings, script: Script) -> None:
    video = script.video
    with closing(Sources(settings)) as sources:
        source = sources.of(video)
        content = source.human_track(video, script.lang) if isinstance(source, HasHumanTracks) else None
    if not (cues := parse_captions(content.decode()) if content else []):
        raise NotFoundError(f"{video.video_id} has no {script.lang} subtitles that people wrote.")
    with open_library(settings.home) as db:
        store(db, video.video_id, script.lang, cues)
        made = scripts.translation_chunks(db, video.video_id, settings.chunk_target_s)
        chunks.replace(db, video.video_id, "translation", made)
    make_searchable(settings, video.video_id)


def store(db: Connection, video_id: str, lang: str, cues: Sequence[Cue]) -> None:
    """Sentences that have a translation keep it."""
    script = scripts.load(db, video_id, lang)
    missing = {each.id for each in script.missing}
    done = [
        Translated(each.id, each.start_s, each.end_s, each.text, words)
        for each, words in zip(script.sentences, aligned(script.sentences, cues), strict=True)
        if words is not None and each.id in missing
    ]
    if done:
        translations.add(db, video_id, script.lang, done)


def aligned(sentences: Sequence[Sentence], cues: Sequence[Cue]) -> list[str | None]:
    """Each sentence's share of the cues' words, all of which are kept in order. None where the track leaves off."""
    if not sentences:
        return []
    middles = [(each.start_s + each.end_s) / 2 for each in sentences]
    shares: list[list[str]] = [[] for _ in sentences]
    latest = 0
    for cue in cues:
        first, end = max(bisect_left(middles, cue.start_s), latest), bisect_right(middles, cue.end_s)
        if first >= end:  # the cue is part of one sentence
            near = range(max(first - 1, latest), min(first + 1, len(sentences)))
            first = max(
                near, key=lambda at: min(sentences[at].end_s, cue.end_s) - max(sentences[at].start_s, cue.start_s)
            )
            end = first + 1
        for latest, words in enumerate(_divided(cue.text.split(), sentences[first:end]), first):
            shares[latest] += words
    starts, ends = [cue.start_s for cue in cues], [cue.end_s for cue in cues]

    def is_covered(at_s: float) -> bool:
        begun = bisect_right(starts, at_s)
        gap_start, gap_end = ends[begun - 1] if begun else 0, starts[begun] if starts[begun:] else sentences[-1].end_s
        return bool(cues) and (at_s <= gap_start or gap_end - gap_start <= _MAX_GAP_S)

    return [text.join_words(own) if own or is_covered(at) else None for own, at in zip(shares, middles, strict=True)]


def _divided(words: list[str], sentences: Sequence[Sentence]) -> list[list[str]]:
    """In proportion to the sentences' lengths, but at the end of a translated sentence if one is near."""
    whole, said, cuts = sum(len(each.text) for each in sentences), 0, [0]
    for sentence in sentences[:-1]:
        said += len(sentence.text)
        costs = {
            cut: abs(cut / len(words) - said / whole) - 0.3 * (cut > 0 and words[cut - 1][-1] in ".?!。？！")
            for cut in range(cuts[-1], len(words) + 1 if words else 0)
        }
        cuts.append(min(costs, key=costs.__getitem__, default=0))
    return [words[start:end] for start, end in zip(cuts, [*cuts[1:], len(words)], strict=True)]
