"""Finds a font that has a language's letters."""

import shutil
import subprocess
import sys

from yt_assets.errors import YtError

# These come with the system.
_BUILT_IN = {
    "darwin": {"ko": "Apple SD Gothic Neo", "ja": "Hiragino Sans", "zh": "PingFang SC", "": "Helvetica"},
    "win32": {"ko": "Malgun Gothic", "ja": "Yu Gothic", "zh": "Microsoft YaHei", "": "Arial"},
}


def family_for(lang: str) -> str:
    if families := _BUILT_IN.get(sys.platform):
        return families.get(lang, families[""])
    wanted = "zh-cn" if lang == "zh" else lang
    if shutil.which("fc-match"):
        asked = ["fc-match", "--format", "%{family[0]}\n%{lang}", f"sans-serif:lang={wanted}"]
        family, _, covered = subprocess.run(asked, capture_output=True, text=True).stdout.partition("\n")
        if family and (wanted in covered.split("|") or lang not in ("ko", "ja", "zh")):
            return family
    raise YtError(f"No font for the language {lang} is installed. Run `sudo apt install fontconfig fonts-noto-cjk`.")
