"""Writes cues as SRT, WebVTT or ASS, and sentences as plain text. What they say stays text in each."""

import html
import re
from collections.abc import Sequence
from typing import Literal

from yt_assets.media import ass
from yt_assets.subtitles.cues import Subtitle, subtitles_of
from yt_assets.subtitles.script import Script

Format = Literal["srt", "vtt", "txt"]
_JOINER = "\u2060"  # invisible. SRT and ASS have no escapes, so this keeps a tag from being one


def render(script: Script, file_format: Format, bilingual: bool = False) -> str:
    if file_format == "txt":
        both = bilingual and not script.is_source
        return "".join(f"{script.text_of(each)}\n" + f"{each.text}\n\n" * both for each in script.sentences)
    subtitles = subtitles_of(script, bilingual and not script.is_source)
    return as_srt(subtitles) if file_format == "srt" else as_vtt(subtitles)


def as_srt(subtitles: Sequence[Subtitle]) -> str:
    return "".join(
        f"{number}\n{_span(each).replace('.', ',')}\n{_inert(chr(10).join(each.lines))}\n\n"
        for number, each in enumerate(subtitles, 1)
    )


def as_vtt(subtitles: Sequence[Subtitle]) -> str:
    cues = (f"{_span(each)}\n{html.escape(_inert(chr(10).join(each.lines)), quote=False)}\n\n" for each in subtitles)
    return "WEBVTT\n\n" + "".join(cues)


def as_ass(subtitles: Sequence[Subtitle], font: str) -> str:
    return ass.script(font, ((each.start_s, each.end_s, ass.SUBTITLE, each.lines) for each in subtitles))


def _inert(words: str) -> str:
    return re.sub(r"<(?=/?[A-Za-z][^<>]*>)|\{(?=\\)|--(?=>)", rf"\g<0>{_JOINER}", words)


def _span(subtitle: Subtitle) -> str:
    return f"{_clock(subtitle.start_s)} --> {_clock(subtitle.end_s)}"


def _clock(seconds: float) -> str:
    ms = round(seconds * 1000)
    return f"{ms // 3_600_000:02}:{ms // 60_000 % 60:02}:{ms // 1000 % 60:02}.{ms % 1000:03}"
