"""Corrects one sentence as a person retypes it. Retyping the earlier text undoes that."""

import re
from collections.abc import Iterator, Sequence
from typing import get_args

from yt_assets import text
from yt_assets.errors import NotFoundError, UsageError
from yt_assets.library import corrections, made_files, transcripts, translations
from yt_assets.library.database import open_library
from yt_assets.records import Span
from yt_assets.settings import Settings
from yt_assets.subtitles import script as scripts
from yt_assets.subtitles.exporting import export, usual_path
from yt_assets.subtitles.formats import Format
from yt_assets.subtitles.translating import MAX_TERM_LENGTH, save
from yt_assets.transcripts.sentences import word_joiner

_PUNCTUATION = ",.!?;:…\"'“”‘’()"


def retype(settings: Settings, video_id: str, lang: str | None, sentence_id: str, typed: str, everywhere: bool) -> int:
    """Returns how many places changed. `everywhere` corrects a misheard term throughout the video."""
    if not (typed := text.clean(typed)):
        raise UsageError("A line cannot be empty.")
    with open_library(settings.home) as db:
        script, heard = scripts.load(db, video_id, lang), transcripts.as_heard(db, video_id)
        known = corrections.get(db, video_id)
    sentences = {each.id: each.words for each in scripts.sentences_with_ids(heard.cues if heard else [], {})}
    if not heard or sentence_id not in sentences:
        raise NotFoundError("The transcript was replaced, and no longer has this sentence. Reload the page.")
    places = 1
    if script.is_source:
        spoken = " ".join(word.text for words in sentences.values() for word in words)
        join, words, fitting = word_joiner(heard.cues), sentences[sentence_id], []
        for term, meant in _candidates(words, known, typed, " " in join(["あ", "あ"])):
            tried = {key: value for key, value in known.items() if key.lower() != term.lower()}
            tried |= {term: meant} if term != meant else {}
            if join([word.text for word in corrections.corrected(words, tried) if word.text]) == typed:
                fitting.append((len(re.findall(text.whole_words(term), spoken, re.I)), term, meant))
                if everywhere or term == meant or fitting[-1][0] == 1:
                    break
        if not fitting:
            raise UsageError(f"Correct a few words at a time, within {MAX_TERM_LENGTH} characters of each other.")
        places, term, meant = fitting[-1]
        save(settings, video_id, script.lang, {"corrections": {term: meant}})
    else:
        save(settings, video_id, script.lang, {sentence_id: typed})
    _rewrite_files(settings, video_id)
    return places


def _candidates(heard: Sequence[Span], known: dict[str, str], typed: str, is_spaced: bool) -> Iterator[tuple[str, str]]:
    """Corrections that might give `typed`: the changed words alone, and then with more and more of their neighbours."""
    shown = [word.text for word in corrections.corrected(heard, known)]
    space = " " * is_spaced
    first, end = 0, len(shown)

    def before() -> str:
        return "".join(word + space for word in shown[:first] if word)

    def after() -> str:
        return "".join(space + word for word in shown[end:] if word)

    while first < len(shown) - 1 and typed.startswith(before() + shown[first] + space):
        first += 1
    while end > first + 1 and typed.endswith(space + shown[end - 1] + after()):
        end -= 1
    while True:
        # An earlier correction of several words shows on the first of them, and is taken whole.
        while first and not shown[first]:
            first -= 1
        while end < len(shown) and not shown[end]:
            end += 1
        term = " ".join(word.text for word in heard[first:end])
        meant = typed[len(before()) : max(len(typed) - len(after()), 0)].strip()
        bare = term.strip(_PUNCTUATION), meant.strip(_PUNCTUATION)
        yield from (pair for pair in (bare, (term, meant)) if all(0 < len(each) <= MAX_TERM_LENGTH for each in pair))
        if (first, end) == (0, len(shown)):
            return
        first, end = max(first - 1, 0), min(end + 1, len(shown))


def _rewrite_files(settings: Settings, video_id: str) -> None:
    """Those in the home that nobody has edited."""
    with open_library(settings.home) as db:
        every = [scripts.load(db, video_id, lang) for lang in (None, *translations.languages(db, video_id))]
    for script in (each for each in every if not each.missing):
        for file_format in get_args(Format):
            for bilingual in {False, not script.is_source}:
                path = usual_path(settings.home, script, file_format, bilingual)
                if made_files.is_ours(settings.home, path):
                    export(settings.home, script, file_format, bilingual, path)
