"""Writes caption lines in the formats of /api/timedtext."""

import json
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise
from xml.sax.saxutils import escape

from . import captions
from .captions import Line
from .catalogue import Track
from .messages import Json, Response, error_page

_XML = '<?xml version="1.0" encoding="utf-8" ?>'
_ROLL_MS = 10  # the window scrolls this long before the next line starts


def render(track: Track, fmt: str, translate_to: str | None) -> Response:
    if fmt not in _FORMATS:
        return error_page(404)
    write, content_type = _FORMATS[fmt]
    lines = captions.read(track)
    if translate_to:
        lines = captions.mark_as_translated(lines, translate_to)
        track = replace(track, lang=translate_to)
    return Response(write(lines, track).encode(), f"{content_type}; charset=UTF-8")


def _on_screen(lines: list[Line], track: Track) -> list[Line]:
    """Recognised speech stays up while the next line is spoken, so its times overlap."""
    if track.kind != "asr" or track.path.suffix == ".json3":
        return lines
    held = [
        replace(line, end=after.end) if after.start - line.end < captions.ASR_PAUSE_MS else line
        for line, after in pairwise(lines)
    ]
    return held + lines[-1:]


def _events(lines: list[Line], track: Track) -> list[Json]:
    if track.kind != "asr":
        return [
            {"tStartMs": line.start, "dDurationMs": line.end - line.start, "segs": [{"utf8": line.text}]}
            for line in lines
        ]
    lines = _on_screen(lines, track)
    total = lines[-1].end if lines else 0
    events: list[Json] = [{"tStartMs": 0, "dDurationMs": total, "id": 1, "wpWinPosId": 1, "wsWinStyleId": 1}]
    for before, line in zip([None, *lines], lines, strict=False):
        if before:
            roll = max(line.start - _ROLL_MS, 0)
            lasts = {"dDurationMs": before.end - roll} if before.end > roll else {}
            events.append({"tStartMs": roll, **lasts, "wWinId": 1, "aAppend": 1, "segs": [{"utf8": "\n"}]})
        segs = [
            {"utf8": s.text, **({"tOffsetMs": s.start - line.start} if index else {}), "acAsrConf": 0}
            for index, s in enumerate(line.segments)
        ]
        timing = {"tStartMs": line.start, "dDurationMs": line.end - line.start}
        events.append({**timing, "wWinId": 1, "segs": segs})
    return events


def _json3(lines: list[Line], track: Track) -> str:
    window_styles: list[Json] = [{}]
    window_positions: list[Json] = [{}]
    if track.kind == "asr":
        window_styles.append({"mhModeHint": 2, "juJustifCode": 0, "sdScrollDir": 3})
        window_positions.append({"apPoint": 6, "ahHorPos": 20, "avVerPos": 100, "rcRows": 2, "ccCols": 40})
    head = {
        "wireMagic": "pb3",
        "pens": [{}],
        "wsWinStyles": window_styles,
        "wpWinPositions": window_positions,
    }
    return json.dumps({**head, "events": _events(lines, track)}, ensure_ascii=False)


def _srv3(lines: list[Line], track: Track) -> str:
    def attributes(source: Json, **names: str) -> str:
        return "".join(f' {short}="{source[long]}"' for short, long in names.items() if long in source)

    def segment(seg: Json) -> str:
        timing = attributes(seg, t="tOffsetMs", ac="acAsrConf")
        return f"<s{timing}>{_escape(seg['utf8'])}</s>" if timing else _escape(seg["utf8"])

    rows = [
        f"<p{attributes(event, t='tStartMs', d='dDurationMs', w='wWinId', a='aAppend')}>"
        f"{''.join(map(segment, event['segs']))}</p>\n"
        if "segs" in event
        else '<w t="0" id="1" wp="1" ws="1"/>\n'
        for event in _events(lines, track)
    ]
    return f'{_XML}<timedtext format="3">\n<body>\n{"".join(rows)}</body>\n</timedtext>\n'


def _srv2(lines: list[Line], track: Track) -> str:
    rows = (
        f'<text t="{line.start}" d="{line.end - line.start}">{escape(_escape(line.text))}</text>'
        for line in _on_screen(lines, track)
    )
    return f"{_XML}<timedtext>{''.join(rows)}</timedtext>"


def _srv1(lines: list[Line], track: Track) -> str:
    rows = (  # the text is HTML inside XML, hence escaped twice
        f'<text start="{line.start / 1000}" dur="{(line.end - line.start) / 1000}">{escape(_escape(line.text))}</text>'
        for line in _on_screen(lines, track)
    )
    return f"{_XML}<transcript>{''.join(rows)}</transcript>"


def _ttml(lines: list[Line], track: Track) -> str:
    rows = (
        f'<p begin="{_clock(line.start)}" end="{_clock(line.end)}">{_escape(line.text)}</p>'
        for line in _on_screen(lines, track)
    )
    body = "".join(rows).replace("\n", "<br />")
    return f'{_XML}<tt xml:lang="{track.lang}" xmlns="http://www.w3.org/ns/ttml"><body><div>{body}</div></body></tt>'


def _srt(lines: list[Line], track: Track) -> str:
    return "".join(
        f"{number}\n{_span(line.start, line.end).replace('.', ',')}\n{line.text}\n\n"
        for number, line in enumerate(_on_screen(lines, track), 1)
    )


def _vtt(lines: list[Line], track: Track) -> str:
    plain = [f"{_span(line.start, line.end)}\n{escape(line.text)}" for line in lines]
    cues = _rolling_cues(lines) if track.kind == "asr" else plain
    return "\n\n".join([f"WEBVTT\nKind: captions\nLanguage: {track.lang}", *cues]) + "\n\n"


def _rolling_cues(lines: list[Line]) -> list[str]:
    """Show each line three times: word by word, alone for 10 ms, and above the next line."""
    cues, above = [], " "
    for line, after in zip(lines, [*lines[1:], None], strict=False):
        first, *rest = line.segments
        words = escape(first.text) + "".join(f"<{_clock(s.start)}><c>{escape(s.text)}</c>" for s in rest)
        end = max(after.start - _ROLL_MS, line.start) if after else line.end
        cues.append(f"{_span(line.start, end)} align:start position:0%\n{above}\n{words}")
        above = escape(line.text)
        if after:
            cues.append(f"{_span(end, end + _ROLL_MS)} align:start position:0%\n{above}\n ")
    return cues


def _escape(text: str) -> str:
    return escape(text, {"'": "&#39;", '"': "&quot;"})


def _clock(ms: int) -> str:
    return f"{ms // 3_600_000:02}:{ms // 60_000 % 60:02}:{ms // 1000 % 60:02}.{ms % 1000:03}"


def _span(start: int, end: int) -> str:
    return f"{_clock(start)} --> {_clock(end)}"


_FORMATS: dict[str, tuple[Callable[[list[Line], Track], str], str]] = {
    "json3": (_json3, "application/json"),
    "srv1": (_srv1, "text/xml"),
    "srv2": (_srv2, "text/xml"),
    "srv3": (_srv3, "text/xml"),
    "ttml": (_ttml, "text/xml"),
    "srt": (_srt, "text/plain"),
    "vtt": (_vtt, "text/vtt"),
}
