"""Chooses a video's caption track and audio format from what yt-dlp extracted."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qs, urlsplit

from yt_assets.text import base_language

Info = dict[str, Any]
_ORIGINAL_AUDIO = 10  # yt-dlp's language_preference; a dub that YouTube plays by default has 5
# By the first word of their letters' Unicode names. Other languages are taken to be Latin.
_SCRIPTS = {
    "ko": "HANGUL",
    "ja": "HIRAGANA KATAKANA CJK",
    "zh": "CJK",
    "he": "HEBREW",
    "th": "THAI",
    "el": "GREEK",
    "bn": "BENGALI",
    "ta": "TAMIL",
    "te": "TELUGU",
    **dict.fromkeys(("ru", "uk", "bg", "sr", "be", "kk"), "CYRILLIC"),
    **dict.fromkeys(("ar", "fa", "ur"), "ARABIC"),
    **dict.fromkeys(("hi", "mr", "ne"), "DEVANAGARI"),
}


@dataclass(frozen=True)
class Track:
    url: str
    lang: str
    human: bool
    impersonate: bool


def choose_track(info: Info, wanted_langs: Sequence[str], listen: Callable[[], str | None]) -> Track | None:
    """A wanted human track, else the best in the spoken language. `listen` is asked only when nothing else tells."""
    human = list(_tracks(info.get("subtitles"), human=True))
    recognised = list(_tracks(info.get("automatic_captions"), human=False))
    for wanted in wanted_langs:
        if found := human_track(info, wanted):
            return found
    if not (human or recognised):
        return None
    spoken = _original_audio_language(info) or _spoken_language(info.get("title") or "", human, recognised, listen)
    return next((track for track in human + recognised if track.lang == spoken), None)


def human_track(info: Info, lang: str) -> Track | None:
    found = [track for track in _tracks(info.get("subtitles"), human=True) if track.lang == base_language(lang)]
    exact = [track for track in found if _query(track.url).get("lang", "").lower() == lang.lower()]
    return next(iter(exact or found), None)


def human_languages(info: Info) -> list[str]:
    return sorted({track.lang for track in _tracks(info.get("subtitles"), human=True)})


def same_track(info: Info, track: Track) -> Track | None:
    """As another look-up of the video gives it."""
    offered = _tracks(info.get("subtitles" if track.human else "automatic_captions"), track.human)
    return next((each for each in offered if _query(each.url).get("lang") == _query(track.url).get("lang")), None)


def has_captions(info: Info) -> bool:
    return any(_tracks(info.get("subtitles"), human=True)) or any(_tracks(info.get("automatic_captions"), human=False))


def _original_audio_language(info: Info) -> str | None:
    originals = (audio for audio in info.get("formats") or [] if audio.get("language_preference") == _ORIGINAL_AUDIO)
    return next((base_language(audio["language"]) for audio in originals if audio.get("language")), None)


def _spoken_language(title: str, human: list[Track], recognised: list[Track], listen: Callable[[], str | None]) -> str:
    languages = sorted({track.lang for track in recognised or human}, key=lambda lang: (lang != "en", lang))
    if recognised and len(languages) == 1:  # several mean dubs
        return languages[0]
    script = _script_of(title)
    like_title = [lang for lang in languages if script in _SCRIPTS.get(lang, "LATIN")]
    if len(like_title) == 1:
        return like_title[0]
    return listen() or (like_title or languages)[0]


def _script_of(title: str) -> str:
    """Latin words turn up in titles of every language, so a fifth in another script decides."""
    scripts = Counter(unicodedata.name(letter, "").partition(" ")[0] for letter in title if letter.isalpha())
    foreign = (script for script, count in scripts.most_common() if script != "LATIN" and count * 5 >= scripts.total())
    return next(foreign, "LATIN")


def _tracks(by_language: dict[str, list[Info]] | None, human: bool) -> Iterator[Track]:
    for key, formats in (by_language or {}).items():
        for caption in formats:
            if caption.get("ext") == "json3" and key != "live_chat":
                query = _query(caption["url"])
                if "tlang" not in query:  # a machine translation
                    lang = base_language(query.get("lang", key))
                    yield Track(caption["url"], lang, human, bool(caption.get("impersonate")))


def _query(url: str) -> dict[str, str]:
    return {name: values[0] for name, values in parse_qs(urlsplit(url).query).items()}


def choose_audio(info: Info, best: bool = False) -> Info | None:
    """In the original language: the smallest, or the best. One with a picture only if there is no other."""

    def cost(audio: Info) -> tuple[object, ...]:
        size = audio.get("filesize") or audio.get("filesize_approx") or float("inf")
        fitness = (audio.get("ext") != "m4a", -size) if best else (size,)
        return (
            -(audio.get("language_preference") or -1),
            not is_one_file(audio),
            audio.get("vcodec") != "none",
            *fitness,
        )

    return min(_usable_formats(info, "acodec"), key=cost, default=None)


def choose_picture(info: Info, max_height: int) -> Info | None:
    """The largest within the height. H.264 is preferred, since everything plays it."""

    def cost(picture: Info) -> tuple[object, ...]:
        height = picture.get("height") or 0
        return (
            not is_one_file(picture),
            max(height - max_height, 0),
            -height,
            not (picture.get("vcodec") or "").startswith("avc"),
            picture.get("acodec") != "none",
        )

    return min(_usable_formats(info, "vcodec"), key=cost, default=None)


def is_one_file(media_format: Info) -> bool:
    """The others come in fragments, so nothing can seek in them before all have arrived."""
    return bool(media_format.get("protocol", "https") == "https")


def _usable_formats(info: Info, codec: str) -> Iterator[Info]:
    for each in info.get("formats") or []:
        is_damaged = (each.get("preference") or 0) <= -10  # yt-dlp's mark
        # A manifest may leave the codec unsaid.
        if each.get(codec) != "none" and not (is_damaged or each.get("has_drm")):
            yield each
