"""What a subtitle may look like in each language, after Netflix's timed text style guides."""

import unicodedata
from dataclasses import dataclass

from yt_assets.text import base_language

MAX_DURATION_S = 7.0
GAP_S = 0.084  # two frames at 24 a second


@dataclass(frozen=True)
class Profile:
    line_width: float
    per_second: float
    narrow_width: float = 1.0  # of a Latin letter, a space or a punctuation mark
    min_duration_s: float = 0.834

    def width(self, words: str) -> float:
        if words.isascii():
            return len(words) * self.narrow_width
        visible = (letter for letter in words if unicodedata.category(letter) not in ("Mn", "Cf"))
        return sum(1 if unicodedata.east_asian_width(letter) in "WF" else self.narrow_width for letter in visible)


_PROFILES = {
    "en": Profile(42, 20),
    "ko": Profile(16, 12, 0.5),
    "ja": Profile(13, 7, 0.5, 0.5),  # the speed for the hard of hearing: 4 a second would halve every talk
    "zh": Profile(16, 9, 0.5),
}


def profile_for(lang: str) -> Profile:
    return _PROFILES.get(base_language(lang), Profile(42, 17))
