"""Speech recognition beside the peer, as a whole `fetch` command, with its error rate against `<id>.reference.srt`."""

import json
import os
import platform
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import jiwer
from huggingface_hub import hf_hub_download
from transformers.models.whisper.english_normalizer import EnglishTextNormalizer

from benchmarks import programs
from yt_assets.models.cores import CORES
from yt_assets.transcripts.captions import read_subtitle_file
from yt_assets_tests.standin.process import serving

_FEATURES = {"AVX-512": "avx512f", "VNNI": "_vnni"}
# In a process that sees the processor as the timed ones will, since the models are converted for it.
_PREPARE = """
from yt_assets import records, settings
from yt_assets.models import compiled_encoder, parakeet, whisper
from yt_assets.search.embedder import chosen_model, load_embedder

current = settings.load()
load_embedder(current, chosen_model(current))
parakeet.converted_folder(current, records.no_progress)
whisper.load_whisper(current)
print(compiled_encoder.weight_levels(current), whisper.converted_folder(current), sep="\\n")
"""


def error_rate(reference: str, heard: str, lang: str) -> str:
    if lang != "en":
        return f"{jiwer.cer(*(re.sub(r'[^0-9a-z가-힣]', '', each.lower()) for each in (reference, heard))):.2%} CER"
    spellings = json.loads(Path(hf_hub_download("openai/whisper-small", "normalizer.json")).read_bytes())
    return f"{jiwer.wer(*map(EnglishTextNormalizer(spellings), (reference, heard))):.2%} WER"


def processor() -> str:
    """Its name, and whether it has the VNNI instructions, which make 8-bit products several times faster."""
    if not (listing := Path("/proc/cpuinfo")).exists():
        return platform.processor() or platform.machine()
    facts = dict(re.findall(r"^(.+?)\s*: (.*)$", listing.read_text(), re.M))
    has = {name: "with" if flag in facts.get("flags", "") else "without" for name, flag in _FEATURES.items()}
    described = ", ".join(f"{word} {name}" for name, word in has.items())
    return (
        f"{facts.get('model name', platform.machine())} (family {facts.get('cpu family')}), {CORES} cores, {described}"
    )


def held_to_avx2(scratch: Path) -> dict[str, str]:
    """The environment for that. ONNX Runtime has no such setting, so the processor's own answer is masked."""
    library = scratch / "avx2_only.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, Path(__file__).with_name("avx2_only.c")], check=True)
    return {"LD_PRELOAD": str(library)}


def compare_all(peer_env: Path, catalogue: Path, only: Sequence[str] = (), *, avx2: bool = False) -> None:
    spoken = [video for video in programs.videos_in(catalogue) if video.get("audio") and not video.get("captions")]
    if not (spoken := [video for video in spoken if video["id"] in only or not only]):
        return
    with tempfile.TemporaryDirectory() as scratch, serving(catalogue, latency_ms=80) as youtube:
        held = held_to_avx2(Path(scratch)) if avx2 else {}
        pair = programs.both(peer_env, Path(scratch), youtube.env | held)
        prepare = [sys.executable, "-c", _PREPARE]
        ready = subprocess.run(
            prepare, env=os.environ | held | {"YT_HOME": scratch}, check=True, stdout=subprocess.PIPE
        )
        levels, pair[1].extra_env["YT_WHISPER_MODEL"] = ready.stdout.decode().splitlines()  # the very same weights
        print(f"| {processor()}{'; held to AVX2' if avx2 else ''}; weights of {levels} levels | | | | |", flush=True)
        for video in spoken:
            runs = [[each.cli("fetch", programs.url_of(video))] for each in pair]
            rates = []
            if (reference := catalogue / f"{video['id']}.reference.srt").exists():
                said = " ".join(cue.text for cue in read_subtitle_file(reference).cues)
                heard = (json.loads(each.cli("show", video["id"], "--json").output)["transcript"] for each in pair)
                rates = [error_rate(said, each, video.get("language", "en")) for each in heard]
            programs.compare_runs(f"Speech: {video['id']}, {video['duration']} s", *runs, " / ".join(rates))


def main() -> None:
    parser = programs.parser(__doc__)
    parser.add_argument("catalogue", type=Path, help="a stand-in catalogue with audio and no captions")
    parser.add_argument("--only", nargs="+", default=[], metavar="ID", help="these videos")
    parser.add_argument("--avx2", action="store_true", help="hide AVX-512 and VNNI from both programs (Linux)")
    options = parser.parse_args()
    print("| Work | yt-assets | Peer | Ratio | Peak memory, and errors |\n| --- | --- | --- | --- | --- |")
    compare_all(options.peer, options.catalogue.resolve(), options.only, avx2=options.avx2)


if __name__ == "__main__":
    main()
