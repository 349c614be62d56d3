"""Cleaning, joining and measuring text in any script, and writing times for people."""

import re
import unicodedata
from collections.abc import Iterable

HANGUL = "\uac00-\ud7a3"
# Kana and Han, which are written without spaces.
UNSPACED = "\u3005\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff"

# Terminal controls, bidirectional overrides, zero-width spaces and lone surrogates.
_UNSAFE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff\ud800-\udfff]")
_SPACED_LETTER = rf"[^\W{HANGUL}{UNSPACED}]"
_NEEDS_NO_SPACE = re.compile(f"[{UNSPACED}\u3001\u3002\u300c-\u300f\uff01-\uff1f]")
# What Windows forbids in a name, and what would break an Obsidian link to it.
_NOT_IN_NAMES = re.compile(r'[\\/:*?"<>|#^\[\]%]')
_DEVICE = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?=\.|$)", re.I)
_NAME_SIZE = 150


def clean_lines(text: str) -> str:
    """Make a stranger's text safe to store and print, keeping its line breaks."""
    return unicodedata.normalize("NFC", "\n".join(_UNSAFE.sub("", text).splitlines())).strip()


def clean(text: str) -> str:
    """Make a stranger's text one safe line."""
    return " ".join(clean_lines(text).split())


def join_words(pieces: Iterable[str]) -> str:
    """Join timed words with spaces, except inside Japanese and Chinese."""
    joined: list[str] = []
    for piece in filter(None, pieces):
        if joined and not (_NEEDS_NO_SPACE.match(piece) and _NEEDS_NO_SPACE.match(joined[-1][-1])):
            joined.append(" ")
        joined.append(piece)
    return "".join(joined)


def size(text: str) -> int:
    """How much a text says, comparably across scripts: about 4 for each model token."""
    return len(text.encode())


def shorten(text: str, max_size: int) -> str:
    return text if size(text) <= max_size else text.encode()[: max_size - 3].decode(errors="ignore").rstrip() + "…"


def file_name(words: str) -> str:
    name = shorten(clean(_NOT_IN_NAMES.sub(" ", words)), _NAME_SIZE).strip(". ") or "Untitled"
    return f"_{name}" if _DEVICE.match(name) else name


def timestamp(seconds: float) -> str:
    """MM:SS, or H:MM:SS from the first hour on."""
    minutes, second = divmod(int(seconds), 60)
    hour, minute = divmod(minutes, 60)
    return f"{hour}:{minute:02}:{second:02}" if hour else f"{minute:02}:{second:02}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def base_language(code: str) -> str:
    """`en` for en-US, en_GB or EN. YouTube still uses three withdrawn codes."""
    base = re.split("[-_.]", code.lower())[0]
    return {"iw": "he", "in": "id", "jw": "jv"}.get(base, base)


def parse_timestamp(typed: str) -> float | None:
    """Seconds from `83`, `83.5s`, `1:23` or `1:02:03`."""
    if not re.fullmatch(r"(?:\d{1,12}:){0,2}\d{1,12}(?:\.\d+)?s?", typed.strip()):
        return None
    parts = reversed(typed.strip().removesuffix("s").split(":"))
    return float(sum(float(part) * 60**power for power, part in enumerate(parts)))


def whole_words(term: str) -> str:
    """A pattern for a term. A Korean one may run on into its particle, but a Latin one must end with its word."""
    before = f"(?<!{_SPACED_LETTER})" if re.match(_SPACED_LETTER, term[0]) else ""
    after = f"(?!{_SPACED_LETTER}|[+#])" if re.match(_SPACED_LETTER, term[-1]) else ""
    return before + re.sub(f"(?<=[{UNSPACED}])(?=[{UNSPACED}])", " ?", re.escape(term)) + after
