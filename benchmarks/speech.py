"""Whisper, as a whole `fetch` command, with its error rate against `<id>.reference.srt`."""

import json
import re
import tempfile
from pathlib import Path

import jiwer
from huggingface_hub import hf_hub_download
from transformers.models.whisper.english_normalizer import EnglishTextNormalizer

from benchmarks import programs
from yt_assets import settings
from yt_assets.models.whisper import converted_folder
from yt_assets.transcripts.captions import read_subtitle_file
from yt_assets_tests.standin.process import serving


def error_rate(reference: str, heard: str, lang: str) -> str:
    if lang != "en":
        return f"{jiwer.cer(*(re.sub(r'[^0-9a-z가-힣]', '', each.lower()) for each in (reference, heard))):.1%} CER"
    spellings = json.loads(Path(hf_hub_download("openai/whisper-small", "normalizer.json")).read_bytes())
    return f"{jiwer.wer(*map(EnglishTextNormalizer(spellings), (reference, heard))):.1%} WER"


def compare_all(peer_env: Path, catalogue: Path) -> None:
    spoken = [video for video in programs.videos_in(catalogue) if video.get("audio") and not video.get("captions")]
    if not spoken:
        return
    with tempfile.TemporaryDirectory() as scratch, serving(catalogue, latency_ms=80) as youtube:
        pair = programs.both(peer_env, Path(scratch), youtube.env)
        pair[1].extra_env["YT_WHISPER_MODEL"] = str(converted_folder(settings.load()))  # the very same weights
        for video in spoken:
            runs = [[each.cli("fetch", programs.url_of(video))] for each in pair]
            rates = []
            if (reference := catalogue / f"{video['id']}.reference.srt").exists():
                said = " ".join(cue.text for cue in read_subtitle_file(reference).cues)
                heard = (json.loads(each.cli("show", video["id"], "--json").output)["transcript"] for each in pair)
                rates = [error_rate(said, each, video.get("language", "en")) for each in heard]
            programs.compare_runs(f"Whisper: {video['id']}, {video['duration']} s", *runs, " / ".join(rates))
