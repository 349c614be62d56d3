import json
import shutil
import subprocess
import sys

import pytest

from yt_assets import settings
from yt_assets.errors import YtError
from yt_assets.files import sha256_of
from yt_assets.models import cache, whisper, whisper_conversion


@pytest.fixture
def checkpoint():
    return cache.download(settings.load(), "openai/whisper-tiny", ["*.json", "*.txt", "model.safetensors"])


@pytest.mark.parametrize("precision", ["int8", "float16"])
def test_the_result_is_that_of_ctranslate2s_converter(checkpoint, tmp_path, precision):
    if not whisper.find_spec("torch"):
        pytest.skip("torch is not installed")
    (ours := tmp_path / "ours").mkdir()
    whisper_conversion.convert(checkpoint, ours, precision)
    whisper._convert_with_torch(checkpoint, theirs := tmp_path / "theirs", precision)

    def both(name):
        return [json.loads((folder / name).read_bytes()) for folder in (ours, theirs)]

    assert sha256_of(ours / "model.bin") == sha256_of(theirs / "model.bin")
    assert list.__eq__(*both("vocabulary.json"))
    config, expected = both("config.json")
    assert config == {
        key: expected[key] for key in ("alignment_heads", "lang_ids", "suppress_ids", "suppress_ids_begin")
    }


def test_converting_and_loading_import_no_torch(tmp_path, monkeypatch):
    monkeypatch.setenv("YT_MODEL_CACHE", str(tmp_path / "models"))
    script = (
        "import sys, yt_assets.speech.recognition\n"
        "from yt_assets import settings; from yt_assets.models import whisper\n"
        "whisper.load_whisper(settings.load()); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert list((tmp_path / "models").glob("*/model.bin")) and not {"torch", "transformers"} & set(loaded)


def test_a_checkpoint_that_needs_torch_says_so(checkpoint, tmp_path, monkeypatch):
    shutil.copytree(checkpoint, tmp_path / "old", ignore=shutil.ignore_patterns("*.safetensors"))
    monkeypatch.setenv("YT_MODEL_CACHE", str(tmp_path / "models"))
    monkeypatch.setenv("YT_WHISPER_MODEL", str(tmp_path / "old"))
    monkeypatch.setattr(whisper, "find_spec", lambda name: None)
    with pytest.raises(YtError, match="needs torch"):
        whisper.converted_folder(settings.load())
