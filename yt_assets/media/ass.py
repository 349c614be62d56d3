"""Text to draw on a picture, as an ASS script. Unlike ffmpeg's drawtext, it finds a font for every letter."""

from collections.abc import Iterable, Sequence

from yt_assets import text

_FIELDS = "Fontsize, Bold, PrimaryColour, OutlineColour, BorderStyle, Outline, Alignment, MarginL, MarginR, MarginV"
SUBTITLE = "50,0,&H00FFFFFF,&H00000000,1,3,2,0,0,36"
LABEL = "34,1,&H00FFFFFF,&H40201810,3,7,1,40,40,70"
CREDIT = "25,0,&H00F0F0F0,&H40201810,3,6,1,39,40,30"
_JOINER = "\u2060"


def script(font: str, events: Iterable[tuple[float, float, str, Sequence[str]]]) -> str:
    """For pictures of any size. An event is its start, its end, one of the styles above, and its lines."""
    styles = [SUBTITLE, LABEL, CREDIT]
    rows = [
        "[Script Info]\nScriptType: v4.00+\nPlayResY: 720\nPlayResX: 1280\nScaledBorderAndShadow: yes\n",
        f"[V4+ Styles]\nFormat: Name, Fontname, {_FIELDS}",
        *(f"Style: s{number},{font},{style}" for number, style in enumerate(styles)),
        "\n[Events]\nFormat: Start, End, Style, Text",
    ]
    for start_s, end_s, style, lines in events:
        words = "\\N".join(line.replace("\\", f"\\{_JOINER}").replace("{", "\\{").replace("}", "\\}") for line in lines)
        rows.append(f"Dialogue: {_clock(start_s)},{_clock(end_s)},s{styles.index(style)},{words}")
    return "\n".join([*rows, ""])


def _clock(seconds: float) -> str:
    whole, hundredths = divmod(round(seconds * 100), 100)
    return f"{'0:' * (whole < 3600)}{text.timestamp(whole)}.{hundredths:02}"
