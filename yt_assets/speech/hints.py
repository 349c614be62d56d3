"""The names in a video's title and description, which Whisper spells right once it has seen them."""

import re

_MAX_NAMES = 20
_ADDRESS = re.compile(r"\S*(?:://|www\.|@)\S*")
_WORD = re.compile(r"(?P<opens>(?:^|[.!?:] )\W*)?(?P<word>[^\W\d_](?:[\w+#]|[.'-]\w)+)", re.M)


def names_in(title: str | None, description: str | None) -> list[str]:
    """Korean marks no names, so all of a Korean title counts, and only the Latin names of a description."""
    found = [match["word"] for match in _WORD.finditer(title or "") if not match["word"].islower()]
    for match in _WORD.finditer(_ADDRESS.sub(" ", description or "")):
        word = re.sub("[가-힣]+$", "", match["word"])  # a particle, as in "DuckDB를"
        if any(map(str.isupper, word[match["opens"] is not None :])):
            found.append(word)
    return list(dict.fromkeys(found))[:_MAX_NAMES]
