"""Tells which language a text is in."""

from collections.abc import Sequence
from functools import cache
from typing import Any

_SAMPLED_LINES = 300
_SURE = 0.5
# A few words fit many languages, and are likeliest to be in one of these.
_COMMON = ("en", "ko", "ja", "zh", "es", "fr", "de", "pt", "ru")


def language_of(lines: Sequence[str]) -> str | None:
    # The model has seen little text in capitals.
    sample = " ".join(line[:300] for line in lines[:: len(lines) // _SAMPLED_LINES + 1]).lower()
    ranked: list[tuple[str, float]] = _identifier().rank(sample)
    if ranked[0][1] == ranked[1][1]:  # nothing to go by
        return None
    # Longer codes are varieties, such as Wu Chinese, that captions do not name.
    return next(code for code, chance in ranked if code in _COMMON or (len(code) == 2 and chance >= _SURE))


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
