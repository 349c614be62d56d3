"""From the words that an engine hears in a window to the cues of a transcript."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from math import inf

from faster_whisper.vad import SpeechTimestampsMap

from yt_assets import text
from yt_assets.records import Cue, Span, Transcript
from yt_assets.speech.decoding import RATE
from yt_assets.speech.engine import Word
from yt_assets.speech.windows import Window
from yt_assets.transcripts.sentences import ends_sentence

_WORTH_A_SECOND_LOOK_S = 1.3
_CUE_PAUSE_S, _CUE_DURATION_S = 0.7, 10


def on_recording_clock(words: Iterable[Span], window: Window, lang: str) -> list[Word]:
    """Move words from the window's clock to the recording's, and out of the pauses that they swallowed."""
    clock = SpeechTimestampsMap([stretch._asdict() for stretch in window.stretches], RATE)
    placed: list[Span] = []
    stretch = -1
    for word in words:
        if not (spoken := text.clean(word.text)):
            continue
        if placed and not word.text[0].isspace() and " " in text.join_words([placed[-1].text[-1], spoken[0]]):
            before = placed.pop()  # the rest of "3.5" or "well-known"
            end = min(clock.get_original_time(word.end_s, stretch), window.stretches[stretch].voice_end_s)
            placed.append(Span(before.start_s, round(max(float(end), before.end_s), 2), before.text + spoken))
            continue
        # By its end, since a word after a pause starts early.
        previous, stretch = stretch, max(clock.get_chunk_index(max(word.end_s - 0.12, word.start_s)), stretch)
        start, end = (float(clock.get_original_time(edge, stretch)) for edge in word[:2])
        onset, offset = window.voiced[stretch]
        start = onset if stretch != previous and start < onset + 0.5 else min(max(start, onset), offset)
        start = max(start, placed[-1].end_s if placed else 0)
        placed.append(Span(round(start, 2), round(max(start, min(end, offset)), 2), spoken))
    return [Word(*span[:3], lang) for span in placed]


def speech_without(words: list[Word], window: Window) -> Window:
    """Where the voice goes on for a while without one of the words."""
    gaps = zip([-inf, *(word.end_s for word in words)], [*(word.start_s for word in words), inf], strict=True)
    return window.within(gap for gap in gaps if window.within([gap]).voiced_s >= _WORTH_A_SECOND_LOOK_S)


def transcript_of(words: list[Word]) -> Transcript:
    """Its language is the one that is spoken longest."""
    centiseconds: Counter[str] = Counter()
    for word in words:
        centiseconds[word.lang] += round(100 * (word.end_s - word.start_s))
    cues = [
        cue for _, run in groupby(words, lambda word: word.lang) for cue in _cues([Span(*word[:3]) for word in run])
    ]
    return Transcript(sorted(cues), centiseconds.most_common(1)[0][0] if words else None, "whisper")


def _cues(words: list[Span]) -> Iterator[Cue]:
    first = 0
    for index, (word, following) in enumerate(zip(words, [*words[1:], None], strict=False), 1):
        if (
            following is None
            or ends_sentence(word.text)
            or following.start_s < word.start_s  # it is on another track
            or following.start_s - word.end_s > _CUE_PAUSE_S
            or following.end_s - words[first].start_s > _CUE_DURATION_S
        ):
            cue = tuple(words[first:index])
            yield Cue(cue[0].start_s, word.end_s, text.join_words(each.text for each in cue), cue)
            first = index
