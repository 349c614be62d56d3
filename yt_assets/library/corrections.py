"""Misheard terms and their right forms. They lie over the stored transcript, so they outlive a new fetch of it."""

import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from itertools import accumulate, groupby

from yt_assets import text
from yt_assets.library.database import Connection
from yt_assets.records import Cue, Span


def get(db: Connection, video_id: str) -> dict[str, str]:
    return dict(db.execute("SELECT heard, meant FROM corrections WHERE video_id = ?", [video_id]).fetchall())


def add(db: Connection, video_id: str, corrections: Mapping[str, str]) -> None:
    for heard, meant in corrections.items():
        db.execute("DELETE FROM corrections WHERE video_id = ? AND lower(heard) = lower(?)", [video_id, heard])
        if heard != meant:
            db.execute("INSERT INTO corrections VALUES (?, ?, ?)", [video_id, heard, meant])


def corrected(spans: Sequence[Span], corrections: Mapping[str, str]) -> list[Span]:
    """One span for each given. A term over several spans goes to the first, which takes their time; they may empty."""
    if not corrections:
        return list(spans)
    heard = sorted(corrections, key=len, reverse=True)
    pattern = re.compile("|".join(f"({text.whole_words(term)})" for term in heard), re.I)
    result, starts = list(spans), [0, *accumulate(len(span.text) + 1 for span in spans)]
    for match in reversed(list(pattern.finditer(" ".join(span.text for span in spans)))):
        first, last = (bisect_right(starts, at) - 1 for at in (match.start(), match.end() - 1))
        kept = result[first].text[: match.start() - starts[first]] + corrections[heard[(match.lastindex or 1) - 1]]
        attached, _, rest = result[last].text[match.end() - starts[last] :].partition(" ")
        if first == last:
            result[first] = result[first]._replace(text=f"{kept}{attached} {rest}".strip())
            continue
        result[first] = Span(
            result[first].start_s, result[last - bool(rest)].end_s, kept + attached, result[first].speaker
        )
        for index in range(first + 1, last + 1):
            result[index] = result[index]._replace(text=rest if index == last else "")
    return result


def corrected_cues(cues: Sequence[Cue], corrections: Mapping[str, str]) -> list[Cue]:
    if not corrections:
        return list(cues)
    pieces = [(index, span) for index, cue in enumerate(cues) for span in cue.words or [Span(*cue[:3])]]
    spans = corrected([span for _, span in pieces], corrections)
    kept = ((index, span) for (index, _), span in zip(pieces, spans, strict=True) if span.text)
    result = []
    for index, group in groupby(kept, key=lambda piece: piece[0]):
        own = tuple(span for _, span in group)
        words = own if cues[index].words else ()
        said = text.join_words(span.text for span in own)
        result.append(Cue(own[0].start_s, own[-1].end_s, said, words, cues[index].speaker))
    return result
