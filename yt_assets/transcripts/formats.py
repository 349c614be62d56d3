"""Reads each caption format into what it puts on the screen, repeats and all."""

import html
import json
import logging
import re
import warnings
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, NamedTuple
from xml.etree import ElementTree

from yt_assets import text
from yt_assets.errors import FailureKind, SourceError

FORMATS = "SRT, VTT, SBV, SMI, ASS, SSA, TTML, json3 or podcast JSON"
MAX_LINES = 1_500_000  # several times what 24 hours of speech take

_PLACEHOLDER_MS = 3000
CLOCK = r"(?:\d{1,4}:)?\d{1,2}:\d{1,2}(?:[.,]\d{1,6})?"
_TIMING = re.compile(rf"\s*({CLOCK})\s*-{{1,2}}>\s*({CLOCK})(?:\s.*)?")
_SBV_TIMING = re.compile(r"\s*(\d{1,2}:\d\d:\d\d\.\d{1,3}),(\d{1,2}:\d\d:\d\d\.\d{1,3})\s*")
_BROKEN_TIMING = re.compile(
    r"\s*(?:-?\d+:\d\S*\s*-->|\S*\s*-->\s*\d+:\d|\d:\w\w:\S+,\d:\w\w:\S+\s*$"
    r"|(?:\d\d\W ?){2}\d\d[.,:] ?\d{3}(?:\W*$|\W+\w\w\W\w\w\W)|\d\d:\d\d\.\d{3}\W+\d\d:\d)"
)
_SIXTY_OR_MORE = re.compile(r":[6-9]\d(?<!60)")
_VTT_BLOCK = re.compile(r"(?:NOTE|STYLE|REGION|WEBVTT)(?:\s|$)")
# The libraries skip a caption whose time they cannot read, or move it to the start.
_BROKEN_ASS = re.compile(r"^Dialogue:(?![^,\n]{0,20}(?:, *-?\d{1,2}:\d\d:\d\d[.,]\d{1,3} *){2},)", re.M)
_BROKEN_SMI = re.compile(r"<sync\b(?![^<>]{0,200}\bstart\s*=\s*[\"']?-?\d+[\"'\s>])", re.I)
_BROKEN_TTML = re.compile(
    r"\s(?:begin|end|dur)=[\"'](?!(?:\d+:\d\d:\d\d(?:[.:]\d+)?|\d+(?:\.\d+)?(?:ms|[hmsft]))[\"'])"
)


class Caption(NamedTuple):
    """One showing of text. Its rows are in WebVTT's markup, in which SRT's tags and those of ASS may be left."""

    start_s: float
    end_s: float
    rows: list[str]
    # None if the one before goes on speaking, and empty for nobody in particular.
    speaker: str | None = None


class Line(NamedTuple):
    """A caption as plain text, in pieces that each have a start."""

    start_s: float
    end_s: float
    pieces: list[tuple[float, str]]
    speaker: str | None = None
    style: str = ""  # tells two showings of the same words apart
    highlight: int = 0  # where in the text its first tag stands


def invalid(problem: str) -> SourceError:
    return SourceError(FailureKind.PERMANENT, problem)


def seconds_of(clock: str) -> float:
    return round(text.parse_timestamp(clock.replace(",", ".")) or 0, 3)


def json_lines(content: str) -> list[Line]:
    try:
        data = json.loads(content)
        if "segments" in data:
            return [_podcast_line(segment) for segment in data["segments"]]
        events: list[dict[str, Any]] = [event for event in data["events"] if event.get("segs")]
        return [_json3_line(event, following) for event, following in pairwise([*events, {}])]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError, OverflowError) as error:
        cause = text.shorten(text.clean(f"it lacks {error}" if isinstance(error, KeyError) else str(error)), 100)
        raise invalid(f"This is neither YouTube's json3 nor a podcast's JSON transcript ({cause}).") from error


def _json3_line(event: dict[str, Any], following: dict[str, Any]) -> Line:
    start, length = round(event["tStartMs"]), round(event.get("dDurationMs", 0))
    # Automatic captions without word times have a placeholder for a length, and last until the next line break.
    if length == _PLACEHOLDER_MS and following.get("aAppend") and not any("tOffsetMs" in s for s in event["segs"]):
        length = round(following["tStartMs"]) - start
    pieces = [((start + round(seg.get("tOffsetMs", 0))) / 1000, seg.get("utf8", "") + "") for seg in event["segs"]]
    pens = [(seg["pPenId"], len(seg.get("utf8", ""))) for seg in event["segs"] if "pPenId" in seg]
    return Line(max(start, 0) / 1000, (start + length) / 1000, pieces, style=str(pens))


def _podcast_line(segment: dict[str, Any]) -> Line:
    """Podcasting 2.0's form, or Whisper's, which differs only in its names."""
    start, end, body = ("start", "end", "text") if "text" in segment else ("startTime", "endTime", "body")
    start_s, end_s = (max(round(float(at) * 1000), 0) / 1000 for at in (segment[start], segment.get(end) or 0))
    speaker = None if segment.get("speaker") in (None, "") else str(segment["speaker"])
    return Line(start_s, end_s, [(start_s, (segment[body] or "") + "")], speaker)


def caption_tracks(content: str) -> list[list[Caption]]:
    """One track for each language. The format is told from the content, since files are often misnamed."""
    if max(map(content.count, "\r\n")) > MAX_LINES:
        raise invalid(f"It is over the limit of {MAX_LINES:,} lines. Split it.")
    content = re.sub(r"\r+\n?", lambda ends: "\n" if ends[0][-1] == "\n" else "\n" * len(ends[0]), content)
    if captions := list(_timed_blocks(content)) if not re.match(r"\s*[<\[]", content) else []:
        return [captions]
    for name, sign, broken, read in _LIBRARY_FORMATS:
        if re.search(sign, content, re.I | re.M):
            if fault := broken.search(content):
                number = content.count("\n", 0, fault.start() + 1)
                raise _broken_time(number, content.split("\n")[number])
            try:
                return read(content)
            except Exception as error:  # the libraries raise whatever they run into
                cause = text.shorten(text.clean(str(error)), 100)
                raise invalid(f"Its {name} is damaged ({cause}). Save the captions again.") from error
    if captions := list(_timed_blocks(content)):
        return [captions]
    raise invalid(f"It has no timed captions. Give {FORMATS}.")


def _broken_time(index: int, row: str) -> SourceError:
    return invalid(f"Line {index + 1} has a broken time: {text.clean(row[:60])!r}. Correct it.")


def _timed_blocks(content: str) -> Iterator[Caption]:
    """SRT, WebVTT and SBV: each timing line, and the rows of text below it."""
    rows = content.split("\n")
    is_vtt = content.lstrip().upper().startswith("WEBVTT")
    timings = []
    for number, row in enumerate(rows):
        match = _TIMING.fullmatch(row) or _SBV_TIMING.fullmatch(row)
        if match and not _SIXTY_OR_MORE.search(f"{match[1]} {match[2]}"):
            timings.append((number, match[1], match[2]))
        elif match or _BROKEN_TIMING.match(row[:200]):
            raise _broken_time(number, row)
    seconds = _unpadded_seconds if _is_unpadded([clock for timing in timings for clock in timing[1:]]) else seconds_of
    for (number, start, end), (following, _, _) in pairwise([*timings, (len(rows), "", "")]):
        body = rows[number + 1 : following]
        if following < len(rows):
            body = _without_label(body, is_vtt)
        for index, (above, row) in enumerate(pairwise(body), 1):
            if is_vtt and not above and _VTT_BLOCK.match(row):
                body = body[:index]
                break
            if not above and row.strip().isdigit() and any(map(str.strip, body[:index])):
                raise invalid(f"The caption at line {number + index + 2} has no times. Add them, or remove it.")
        yield Caption(seconds(start), seconds(end), body)


def _is_unpadded(clocks: list[str]) -> bool:
    """Microsoft Teams pads no field, so its `0:0:2.90` is 2 seconds and 90 milliseconds."""
    joined = " ".join(clocks)
    return bool(
        re.search(r":\d\b", joined) and re.search(r"[.,]\d{3}\b", joined) and not re.search(r"[:.,]0\d", joined)
    )


def _unpadded_seconds(clock: str) -> float:
    return seconds_of(re.sub(r"(?<=[.,])\d+", lambda milliseconds: milliseconds[0].zfill(3), clock))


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


def ass_rows(dialogue: str) -> list[str]:
    """In ASS, whatever stands in braces is a tag or a comment."""
    tagged = re.sub(
        r"\{[^\\{}]{0,200}(\\[^{}]{0,2000})?\}", lambda braces: f"{{{braces[1]}}}" * bool(braces[1]), dialogue
    )
    return re.split(r"\\[Nn]", html.escape(tagged, quote=False))


def _ass(content: str) -> list[list[Caption]]:
    import pysubs2

    warnings.filterwarnings("ignore", module="pysubs2")  # of margins and styles, which we do not use
    events = pysubs2.SSAFile.from_string(content, "ass" if "[v4 styles]" not in content.lower() else "ssa")
    shown = [event for event in events if not event.is_comment]
    return [[Caption(max(e.start, 0) / 1000, e.end / 1000, ass_rows(e.text), e.name) for e in shown]]


def _smi(content: str) -> list[list[Caption]]:
    from pysubs2.formats.sami import SAMIParser

    class Parser(SAMIParser):
        """The library runs the languages together. Each has a class of paragraph."""

        classes: dict[int, str] = {}  # noqa: RUF012

        def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
            if tag == "p" and self.current_sync_element and (name := dict(attrs).get("class")):
                self.begin_sync_element(self.current_sync_element.start_ms)
                self.classes[len(self.sync_elements)] = name.lower()
            super().handle_starttag(tag, attrs)

    (parser := Parser()).feed(content)
    parser.close()
    parser.close_sync_element()
    name = next(iter(parser.classes.values()), "")
    tracks: dict[str, list[tuple[float, str]]] = {}
    for index, sync in enumerate(parser.sync_elements):
        if index + 1 not in parser.classes or index in parser.classes or sync.text.strip():
            name = parser.classes.get(index, name)
            tracks.setdefault(name, []).append((max(sync.start_ms, 0) / 1000, sync.text))
    return [list(_until_replaced(sorted(syncs, key=lambda sync: sync[0]))) for syncs in tracks.values()]


def _until_replaced(syncs: list[tuple[float, str]]) -> Iterator[Caption]:
    """SMI has no ends. Text stays until the next comes, which is often a blank."""
    for (start_s, shown), (next_s, following) in pairwise([*syncs, (float("inf"), "none")]):
        end_s = min(next_s, start_s + 2 + 0.1 * text.size(shown)) if following.strip() else next_s
        yield Caption(start_s, round(end_s, 3), html.escape(shown, quote=False).split("\n"))


def _ttml(content: str) -> list[list[Caption]]:
    from ttconv import model
    from ttconv.imsc.reader import to_model

    logging.getLogger("ttconv").setLevel(logging.CRITICAL + 1)  # it reports every style that it does not know
    tracks: dict[str, list[Caption]] = {}

    def words(element: Any) -> str:
        if isinstance(element, model.Text):
            return html.escape(element.get_text().replace("\n", " "), quote=False)
        if isinstance(element, model.Rt | model.Rp):  # a reading aid
            return ""
        return "\n" if isinstance(element, model.Br) else "".join(map(words, element))

    def visit(element: Any, parent_s: float) -> None:
        start_s = parent_s + float(element.get_begin() or 0)
        is_caption = isinstance(element, model.P | model.Span) and (
            element.get_begin() is not None or not any(child.get_begin() for child in element if child.has_children())
        )
        if is_caption:
            end_s = parent_s + float(element.get_end() or 0)
            caption = Caption(round(start_s, 3), round(end_s, 3), words(element).split("\n"))
            tracks.setdefault(element.get_lang(), []).append(caption)
        else:
            for child in filter(lambda child: child.has_children(), element):
                visit(child, start_s)

    # Drafts of the standard, which are still about, had other namespaces.
    modern = re.sub(r"http://www\.w3\.org/2006/\d\d/ttaf1", "http://www.w3.org/ns/ttml", content.lstrip())
    root = ElementTree.fromstring(modern)
    for element in root.iterfind(".//*[@begin]"):  # the library drops a late division that has no end of its own
        if element.tag.endswith(("}div", "}body")) and "dur" not in element.attrib:
            element.attrib.setdefault("end", "999h")
    if (document := to_model(ElementTree.ElementTree(root))) is None:
        raise ValueError("it does not name TTML's namespace")
    if (body := document.get_body()) is not None:
        visit(body, 0)
    return list(tracks.values())


_LIBRARY_FORMATS: list[tuple[str, str, re.Pattern[str], Callable[[str], list[list[Caption]]]]] = [
    ("SMI", r"<sync\s", _BROKEN_SMI, _smi),
    ("TTML", r"<(?:\w+:)?tt\s[^<>]{0,2000}xmlns", _BROKEN_TTML, _ttml),
    ("ASS", r"^\[Events\]", _BROKEN_ASS, _ass),
]
