"""Reads SRT, WebVTT, SBV and YouTube's json3 into cues."""

import html
import json
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from yt_assets import text
from yt_assets.errors import FailureKind, SourceError
from yt_assets.files import read_text
from yt_assets.records import Cue, Span, Transcript, check_duration

# Each is several times what 24 hours of speech take.
MAX_SPOKEN_LENGTH, MAX_LINES = 10_000_000, 1_500_000
_PLACEHOLDER_MS = 3000
_CLOCK = r"(?:\d{1,4}:)?\d{1,2}:\d{1,2}(?:[.,]\d{1,6})?"
_TIMING = re.compile(rf"\s*({_CLOCK})\s*-{{1,2}}>\s*({_CLOCK})(?:\s.*)?")
_SBV_TIMING = re.compile(r"\s*(\d{1,2}:\d\d:\d\d\.\d{1,3}),(\d{1,2}:\d\d:\d\d\.\d{1,3})\s*")
_BROKEN_TIMING = re.compile(r"\s*(?:-?\d+:\d\S*\s*-->|\S*\s*-->\s*\d+:\d|\d:\w\w:\S+,\d:\w\w:\S+\s*$)")
_WORD_TIME = re.compile(rf"<({_CLOCK})>")
_MARKUP = re.compile(
    r"<r[tp]>[^<]*|</?(?:[biusc]|ruby|rt|rp)(?:\.[^<>]{0,200})?>|</?(?:v|lang|font|span)(?:[ .][^<>]{0,200})?>"
    r"|\{\\[^{}]{0,200}\}",
    re.I,
)
_LINE_BREAK = re.compile(r"<br ?/?>", re.I)
_ENTITY = re.compile(r"&#?\w{1,8};")
_VTT_BLOCK = re.compile(r"(?:NOTE|STYLE|REGION|WEBVTT)(?:\s|$)")

Line = tuple[float, float, list[tuple[float, str]]]  # its start, its end, and its pieces, each with a start


def parse_captions(content: str) -> list[Cue]:
    """The format is told from the content, since files are often misnamed."""
    content = content.lstrip("\ufeff")
    lines = _json3_lines(content) if content.lstrip().startswith("{") else _text_lines(content)
    lines = sorted((line for line in lines if any(piece.strip() for _, piece in line[2])), key=lambda line: line[0])
    check_duration(max((max(start, end) for start, end, _ in lines), default=0))
    if sum(len(piece) for *_, pieces in lines for _, piece in pieces) > MAX_SPOKEN_LENGTH:
        raise _invalid(f"Its captions are over the limit of {MAX_SPOKEN_LENGTH:,} characters. Split it.")
    return _cues(lines)


def read_subtitle_file(path: Path) -> Transcript:
    content = read_text(path)
    if not (cues := parse_captions(content)):
        raise _invalid("Its captions have no text. Check that it is the right file.")
    return Transcript(cues, _language(content, cues), "subtitle file")


def _language(content: str, cues: list[Cue]) -> str | None:
    import chardet

    declared = re.search(r"^Language: ?([A-Za-z]{2,3})\b", content[:200], re.M)
    found = declared[1] if declared else chardet.detect(" ".join(cue.text for cue in cues[:300]).encode())["language"]
    return text.base_language(found) if found else None


def _invalid(problem: str) -> SourceError:
    return SourceError(FailureKind.PERMANENT, problem)


def _json3_lines(content: str) -> list[Line]:
    def line(event: dict[str, Any], following: dict[str, Any]) -> Line:
        start, length = round(event["tStartMs"]), round(event.get("dDurationMs", 0))
        # Automatic captions without word times have a placeholder for a length, and last until the next line break.
        if length == _PLACEHOLDER_MS and following.get("aAppend") and not any("tOffsetMs" in s for s in event["segs"]):
            length = round(following["tStartMs"]) - start
        pieces = [((start + round(seg.get("tOffsetMs", 0))) / 1000, seg.get("utf8", "") + "") for seg in event["segs"]]
        return max(start, 0) / 1000, (start + length) / 1000, pieces

    try:
        events = [event for event in json.loads(content)["events"] if event.get("segs")]
        return [line(event, following) for event, following in pairwise([*events, {}])]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError, OverflowError) as error:
        raise _invalid(f"This is not YouTube's json3 ({error}). Save the captions again.") from error


def _text_lines(content: str) -> list[Line]:
    if max(map(content.count, "\r\n")) > MAX_LINES:
        raise _invalid(f"It is over the limit of {MAX_LINES:,} lines. Split it.")
    blocks = list(_blocks(content))
    if not blocks:
        raise _invalid("It has no timed captions. SRT, VTT, SBV and json3 are understood.")
    # YouTube's automatic captions scroll: each line comes back in later cues, one of them 10 ms long.
    blinks = sum(0 <= end - start <= 0.011 for start, end, _ in blocks)
    rolling = "><c>" in content or blinks * 4 > len(blocks)
    lines: list[Line] = []
    shown = None
    for start, end, rows in blocks:
        plain = [text.clean(_plain(_WORD_TIME.sub("", row))) for row in rows]
        rows = [row for row, visible in zip(rows, plain, strict=True) if visible]
        plain = list(filter(None, plain))
        if rolling and plain and plain[0] == shown and not _WORD_TIME.search(rows[0]):
            rows = rows[1:]
        shown = plain[-1] if plain else shown
        first, *rest = _WORD_TIME.split(" ".join(rows))
        timed = [(_seconds(clock), _plain(piece)) for clock, piece in zip(rest[::2], rest[1::2], strict=True)]
        lines.append((start, end, [(start, _plain(first)), *timed]))
    return lines


def _blocks(content: str) -> Iterator[tuple[float, float, list[str]]]:
    """Each timing line's times and the rows of text below it."""
    rows = re.split(r"\r*\n|\r", content)
    is_vtt = content.lstrip().upper().startswith("WEBVTT")
    timings = []
    for number, row in enumerate(rows):
        if match := _TIMING.fullmatch(row) or _SBV_TIMING.fullmatch(row):
            timings.append((number, _seconds(match[1]), _seconds(match[2])))
        elif _BROKEN_TIMING.match(row[:200]):
            raise _invalid(f"Line {number + 1} has a broken time: {text.clean(row[:60])!r}. Correct it.")
    for (number, start, end), (following, _, _) in pairwise([*timings, (len(rows), 0, 0)]):
        body = rows[number + 1 : following]
        if following < len(rows):
            body = _without_label(body, is_vtt)
        for index, (above, row) in enumerate(pairwise(body), 1):
            if is_vtt and not above and _VTT_BLOCK.match(row):
                body = body[:index]
                break
            if not above and row.strip().isdigit() and any(map(str.strip, body[:index])):
                raise _invalid(f"The caption at line {number + index + 2} has no times. Add them, or remove it.")
        yield start, end, body


def _without_label(body: list[str], is_vtt: bool) -> list[str]:
    """Drop the number or name of the next cue."""
    filled = [index for index, row in enumerate(body) if row.strip()]
    if not filled:
        return []
    last = filled[-1]
    touches_next, stands_apart = last == len(body) - 1, last > 0 and not body[last - 1].strip()
    if body[last].strip("\ufeff \t").isdigit():
        is_label = touches_next or (stands_apart and len(filled) > 1)
    else:
        is_label = is_vtt and touches_next and last > 0 and not body[last - 1]
    return body[:last] if is_label else body


def _plain(markup: str) -> str:
    bare = _MARKUP.sub("", _LINE_BREAK.sub(" ", markup))
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), bare)


def _seconds(clock: str) -> float:
    return round(text.parse_timestamp(clock.replace(",", ".")) or 0, 3)


def _cues(lines: list[Line]) -> list[Cue]:
    cues = []
    for (start, end, pieces), following in zip(lines, [*lines[1:], None], strict=False):
        if following and start < following[0] < end:  # it stays on screen while the next is spoken
            end = following[0]
        end = max(start, end)
        words = _timed_words(start, end, pieces) if len({at for at, _ in pieces}) > 1 else ()
        spoken = text.clean("".join(piece for _, piece in pieces))
        if spoken:
            cues.append(Cue(start, words[-1].end_s if words else end, spoken, words))
    return cues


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
