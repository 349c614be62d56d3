"""Finds a font that has a language's letters."""

import re
import shutil
import subprocess
import sys

from yt_assets import text
from yt_assets.errors import YtError

# These come with the system. Since macOS 15, PingFang has a format that only Apple can read.
_BUILT_IN = {
    "darwin": {"ko": "Apple SD Gothic Neo", "ja": "Hiragino Sans", "zh": "Hiragino Sans GB", "": "Helvetica"},
    "win32": {"ko": "Malgun Gothic", "ja": "Yu Gothic", "zh": "Microsoft YaHei", "": "Arial"},
}
_SCRIPTS = {"ko": text.HANGUL, "ja": "\u3040-\u30ff", "zh": "\u4e00-\u9fff", "ru": "\u0400-\u04ff"}


def family_for(lang: str) -> str:
    if families := _BUILT_IN.get(sys.platform):
        return families.get(lang, families[""])
    wanted = "zh-cn" if lang == "zh" else lang
    if shutil.which("fc-match"):
        asked = ["fc-match", "--format", "%{family[0]}\n%{lang}", f"sans-serif:lang={wanted}"]
        family, _, covered = subprocess.run(asked, capture_output=True, encoding="utf-8").stdout.partition("\n")
        if family and (wanted in covered.split("|") or lang not in ("ko", "ja", "zh")):
            return family
    raise YtError(f"No font for the language {lang} is installed. Run `sudo apt install fontconfig fonts-noto-cjk`.")


def language_of(words: str) -> str:
    """As far as a script tells it. A tenth is enough, since Latin words turn up in every language."""
    letters = max(sum(map(str.isalpha, words)), 1)
    shares = {lang: len(re.findall(f"[{script}]", words)) / letters for lang, script in _SCRIPTS.items()}
    return next((lang for lang, share in shares.items() if share > (0.3 if lang == "ru" else 0.1)), "en")


def families_for(words: str) -> list[str]:
    """A font for each of Korean, Japanese and Chinese that occurs."""
    return [family_for(lang) for lang, script in _SCRIPTS.items() if lang != "ru" and re.search(f"[{script}]", words)]


def without_font(words: str) -> list[str]:
    """Letters and emoji that would come out as boxes. macOS and Windows come with fonts for them all."""
    if sys.platform in _BUILT_IN or not shutil.which("fc-list"):
        return []
    rare = (each for each in set(words) if each >= "\U0001f300" or (each.isalpha() and "\u0530" <= each < "\u1d00"))
    one_of_each_block = {ord(each) >> 7: each for each in sorted(rare)}
    return [
        each
        for each in list(one_of_each_block.values())[:20]
        if not subprocess.run(["fc-list", f":charset={ord(each):x}", "family"], capture_output=True).stdout
    ]
