"""Turns captions into cues, in which each word stands once, at its time, with its speaker."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from yt_assets import text
from yt_assets.files import EncodingError, read_text
from yt_assets.records import Cue, Span, Transcript, check_duration
from yt_assets.transcripts.formats import CLOCK, Caption, Line, caption_tracks, invalid, json_lines, seconds_of
from yt_assets.transcripts.language import language_of
from yt_assets.transcripts.sentences import ends_sentence

MAX_SPOKEN_LENGTH = 10_000_000  # several times what 24 hours of speech take
NO_TEXT = "Its captions have no text. Check that it is the right file."
_SLOW_SPEECH_S = 0.12  # for each unit of `text.size`
_WORDS_PER_CUE = 14
_WORD_TIME = re.compile(rf"<({CLOCK})>")
_VOICE = re.compile(r"<v(?:\.[^<>\s]{0,200})?\s([^<>]{1,200})>", re.I)
_MARKUP = re.compile(
    r"<r[tp]>[^<]*|</?(?:[biusc]|ruby|rt|rp)(?:\.[^<>]{0,200})?>|</?(?:v|lang|font|span)(?:[\s.][^<>]{0,200})?>"
    r"|\{\\[^{}]{0,2000}\}",
    re.I,
)
# ASS draws shapes with commands such as `m 0 0 l 80 0`, which converters leave behind, with or without their tag.
_DRAWING = re.compile(
    r"\{[^{}]{0,2000}?\\p[1-9][^{}]{0,200}\}[^{]*|\bm(?: -?[\d.]+){2} [lb](?: [mlb]\b| -?\d[\d.]*){4,}"
)
_SPACE = re.compile(r"(\b[A-Za-z]:\\\S*)|<br ?/?>|<BR ?/?>|\\N|\\h(?!at\b|bar\b)")  # but not in a path, or in TeX
_ENTITY = re.compile(r"&#?\w{1,8};")
_NAME = rf"(?:[A-ZÀ-Þ{text.HANGUL}{text.UNSPACED}][\w.'’-]{{0,20}})"
_FULL_NAME = re.compile(rf"\D+ \D+|[{text.HANGUL}]{{3}}")
_LABEL = re.compile(rf"\s*(?:>> ?)?({_NAME}(?: (?:{_NAME}|\d+|\(\S{{1,20}}\))){{0,3}}): +(?=\S)")


def parse_captions(content: str) -> list[Cue]:
    """Of captions in several languages, the first."""
    return next(iter(_tracks(content)), [])


def read_tracks(path: Path, lang: str | None = None, encoding: str | None = None) -> list[Transcript]:
    """One for each language in the file. `lang` is what the source says that a lone one is in."""
    try:
        content = read_text(path, encoding)
    except EncodingError as error:
        raise invalid(f"{error} Or fetch it with the encoding option, naming the right one.") from None
    tracks = _tracks(content)
    declared = re.search(r"^Language: ?([A-Za-z]{2,3})\b", content[:200], re.M)
    known = len(tracks) == 1 and (lang or (declared and text.base_language(declared[1])))
    return [Transcript(cues, known or language_of([cue.text for cue in cues]), "subtitle file") for cues in tracks]


def read_subtitle_file(path: Path) -> Transcript:
    if not (tracks := read_tracks(path)):
        raise invalid(NO_TEXT)
    return tracks[0]


def _tracks(content: str) -> list[list[Cue]]:
    content = content.lstrip("\ufeff")
    if content.lstrip().startswith("{"):
        tracks = [json_lines(content)]
    else:
        tracks = [list(_lines(captions)) for captions in caption_tracks(content)]
    if sum(len(piece) for lines in tracks for line in lines for _, piece in line.pieces) > MAX_SPOKEN_LENGTH:
        raise invalid(f"Its captions are over the limit of {MAX_SPOKEN_LENGTH:,} characters. Split it.")
    return list(filter(None, map(_cues, tracks)))


def _lines(captions: list[Caption]) -> Iterator[Line]:
    """Without markup, and without the rows that only scroll up from the caption before."""
    visible = [[(row, plain) for row in each.rows if (plain := text.clean(_plain(row)))] for each in captions]
    repeats, shown = [], list[str]()
    for rows in visible:
        plain_rows = [plain for _, plain in rows]
        counts = (count for count in range(min(len(rows), 4), 0, -1) if plain_rows[:count] == shown[-count:])
        repeats.append(0 if rows and _WORD_TIME.search(rows[0][0]) else next(counts, 0))
        shown = plain_rows or shown
    # In YouTube's automatic captions, a line's first return is 10 ms long.
    blinks = sum(0 <= each.end_s - each.start_s <= 0.011 for each in captions)
    scrolls = sum(0 < count < len(rows) for count, rows in zip(repeats, visible, strict=True))
    is_rolling = blinks * 4 > len(captions) or scrolls * 4 > max(len(captions), 4)
    is_rolling = is_rolling or any("><c>" in row for each in captions for row in each.rows)
    for caption, count, rows in zip(captions, repeats, visible, strict=True):
        voice = [row for row in caption.rows if _VOICE.fullmatch(row.strip())][:1]
        yield from _voices(caption, " ".join(voice + [row for row, _ in rows[count * is_rolling :]]))


def _voices(caption: Caption, markup: str) -> Iterator[Line]:
    """Where several speak in one caption, they share its time by length."""
    unnamed, *named = _VOICE.split(markup)
    turns = [(caption.speaker, unnamed), *zip(map(_plain, named[::2]), named[1::2], strict=True)]
    sizes = [len(_plain(said).strip()) for _, said in turns] if named else [1]
    total, done, length_s = sum(sizes), 0, caption.end_s - caption.start_s
    for (speaker, said), size in zip(turns, sizes, strict=True):
        if size:
            start_s, end_s = (round(caption.start_s + length_s * at / total, 3) for at in (done, done + size))
            done += size
            first, *rest = _WORD_TIME.split(said)
            timed = [(seconds_of(clock), _plain(piece)) for clock, piece in zip(rest[::2], rest[1::2], strict=True)]
            highlight = len(_plain(said[: tag.start()])) if (tag := _MARKUP.search(said)) else 0
            yield Line(start_s, end_s, [(start_s, _plain(first)), *timed], speaker, text.clean(said), highlight)


def _plain(markup: str) -> str:
    spaced = _SPACE.sub(lambda found: found[1] or " ", _WORD_TIME.sub("", markup))
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), _MARKUP.sub("", _DRAWING.sub("", spaced)))


def _said(line: Line) -> str:
    return "".join(piece for _, piece in line.pieces)


def _cues(lines: list[Line]) -> list[Cue]:
    lines = sorted((line for line in lines if text.clean(_said(line))), key=lambda line: line.start_s)
    check_duration(max((max(line.start_s, line.end_s) for line in lines), default=0))
    lines = list(_with_speakers(_once_each(lines)))
    cues = []
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        start_s, end_s, spoken = line.start_s, max(line.start_s, line.end_s), text.clean(_said(line))
        if following and start_s < following.start_s < end_s:
            # Either it only stays on screen while the next is spoken, or someone speaks over it.
            is_spoken_over = following.speaker != line.speaker or (following.end_s < end_s and len(line.pieces) == 1)
            needed_s = round(start_s + _SLOW_SPEECH_S * text.size(spoken) * is_spoken_over, 3)
            end_s = min(end_s, max(following.start_s, needed_s))
        words = _timed_words(start_s, end_s, line.pieces) if len({at for at, _ in line.pieces}) > 1 else ()
        cues.append(Cue(start_s, words[-1].end_s if words else end_s, spoken, words, line.speaker))
    lone_words = sum(" " not in cue.text and text.size(cue.text) < 25 and cue.end_s - cue.start_s < 2 for cue in cues)
    is_word_by_word = lone_words > max(len(cues) * 0.9, 3)
    return list(_gathered(cues)) if is_word_by_word else cues


def _gathered(cues: list[Cue]) -> Iterator[Cue]:
    """Many podcasts give each word a cue of its own."""
    words: list[Span] = []
    for cue, following in zip(cues, [*cues[1:], None], strict=True):
        words.append(Span(*cue[:3]))
        goes_on = following and following.speaker == cue.speaker and 0 <= following.start_s - cue.end_s < 1
        if not goes_on or ends_sentence(cue.text) or len(words) == _WORDS_PER_CUE:
            yield Cue(
                words[0].start_s, cue.end_s, text.join_words(word.text for word in words), tuple(words), cue.speaker
            )
            words = []


def _once_each(lines: list[Line]) -> list[Line]:
    """The same words come again in layers of style at one time, and with one word after another highlighted."""
    showings: list[list[Line]] = []
    latest: dict[tuple[str | None, str], list[Line]] = {}
    for line in lines:
        said = text.clean(_said(line))
        if before := latest.get((line.speaker, said)):
            last, gap_s = before[-1], line.start_s - before[-1].end_s
            is_layer = line.start_s - last.start_s < min(0.1, (last.end_s - last.start_s) / 2)
            if is_layer or (line.style != last.style and gap_s <= (1 if line.highlight or last.highlight else 0.05)):
                before.append(line)
                continue
        showings.append([line])
        latest[line.speaker, said] = showings[-1]
    return [_merged(same) if same[1:] else same[0] for same in showings]


def _merged(showings: list[Line]) -> Line:
    first, said = showings[0], _said(showings[0])
    starts = [(0, first.start_s)]
    for line in showings:
        if line.highlight > starts[-1][0] and line.start_s > starts[-1][1]:
            starts.append((line.highlight, line.start_s))
    pieces = [(at, said[begin:end]) for (begin, at), (end, _) in pairwise([*starts, (len(said), 0)])]
    is_by_word = all(len(piece.split()) == 1 for _, piece in pieces)
    return first._replace(end_s=max(line.end_s for line in showings), pieces=pieces if is_by_word else first.pieces)


def _with_speakers(lines: list[Line]) -> Iterator[Line]:
    """A name holds until the next. SRT has no place for one, so Zoom and podcasts write it before the words."""
    labels = [_LABEL.match(line.pieces[0][1]) for line in lines]
    counts = Counter(label[1] for label in labels if label)
    # `Note:` and `Chapter One:` are speech. A conversation has names on most cues, or early on and then again.
    is_conversation = counts.total() * 2 > max(len(lines), 2) or (any(labels[:3]) and max(counts.values()) > 1)
    names = {name for name, count in counts.items() if count > 1 or _FULL_NAME.fullmatch(name) or all(labels)}
    if not is_conversation or any(line.speaker for line in lines):
        names.clear()
    speaker = None
    for line, label in zip(lines, labels, strict=True):
        if label and label[1] in names:
            (at, first), *rest = line.pieces
            line = line._replace(pieces=[(at, first[label.end() :]), *rest], speaker=label[1])
        if line.speaker is not None:
            speaker = text.shorten(text.clean(line.speaker), 100) or None
        if text.clean(_said(line)):
            yield line._replace(speaker=speaker)


def _timed_words(start: float, end: float, pieces: list[tuple[float, str]]) -> tuple[Span, ...]:
    """Captions give only starts, so a word ends at the next one, or once it must have been said."""
    starts: list[tuple[float, str]] = []
    previous = " "
    for at, piece in pieces:
        if word := text.clean(piece):
            glued = starts and not (previous[-1].isspace() or piece[0].isspace())
            if glued and text.join_words([previous, word]) != previous + word:  # a time in the middle of a word
                starts[-1] = (starts[-1][0], starts[-1][1] + word)
            else:
                starts.append((min(max(at, starts[-1][0] if starts else start), end), word))
        previous = piece or previous
    return tuple(
        Span(at, round(min(until, at + 0.25 + 0.055 * text.size(word)), 3), word)
        for (at, word), (until, _) in pairwise([*starts, (end, "")])
    )
