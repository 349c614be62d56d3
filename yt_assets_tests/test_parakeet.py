"""With a tiny model of random weights, since the real one is 2.5 GB. `benchmarks/speech.py` runs that."""

import hashlib
import json
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from yt_assets import settings
from yt_assets.errors import CancelledError, YtError
from yt_assets.models import cache, large_download, parakeet, whisper
from yt_assets.models.onnx_graph import Graph
from yt_assets.models.parakeet import FRAME_S, Token
from yt_assets.records import no_progress
from yt_assets.speech import recognition
from yt_assets.speech.audio import spool_speech
from yt_assets.speech.decoding import RATE
from yt_assets.speech.engine import Word
from yt_assets.speech.parakeet import Parakeet
from yt_assets.speech.turns import Turn
from yt_assets.speech.windows import Stretch, Window
from yt_assets_tests.recordings import SPEECH
from yt_assets_tests.youtube import SAMPLE

PIECES = [f"▁{letter}" for letter in "abcdefg"]
BLANK = len(PIECES)


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    """transformers' model, and the folder in which it is published."""
    torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")
    torch.manual_seed(0)
    encoder = {"hidden_size": 64, "intermediate_size": 96, "num_hidden_layers": 2, "num_attention_heads": 2}
    encoder |= {"num_mel_bins": 128, "subsampling_conv_channels": 32}
    encoder |= dict.fromkeys(("attention_bias", "convolution_bias", "scale_input"), False)
    config = transformers.ParakeetTDTConfig(
        encoder_config=encoder, vocab_size=BLANK + 1, blank_token_id=BLANK, decoder_hidden_size=32
    )
    model = transformers.ParakeetForTDT(config).eval()
    for name, value in model.state_dict().items():  # large enough for each to matter
        if value.ndim > 1:
            gain = 2 if name.startswith("decoder") else 1.3
            value.normal_(0, 1 if "bias" in name else gain * value[0].numel() ** -0.5)
        elif value.ndim:
            value.uniform_(*((0.5, 1.5) if name.endswith(("weight", "var")) else (-0.2, 0.2)))
    with torch.no_grad():  # or one token would always win
        typical = model.get_audio_features(torch.randn(1, 400, 128)).pooler_output + model.decoder(
            torch.randint(8, (1, 50))
        )
        model.joint.head.bias -= model.joint.head(typical.relu()).mean((0, 1))
        model.joint.head.bias[BLANK] += 0.5
    model.generation_config.update(decoder_start_token_id=BLANK, suppress_tokens=list(range(BLANK + 1, BLANK + 6)))
    model.save_pretrained(folder := tmp_path_factory.mktemp("parakeet"))
    (folder / "tokenizer.json").write_text(json.dumps({"model": {"vocab": {p: i for i, p in enumerate(PIECES)}}}))
    return model, folder


@pytest.fixture
def hub(monkeypatch):
    """Serves `hub.content` as the weights, through the real client, and notes where each request starts."""
    import httpx2
    import huggingface_hub

    def answer(request):
        state.starts.append(start := int(request.headers["Range"].removeprefix("bytes=").rstrip("-")))
        return httpx2.Response(state.status, content=state.content[start if state.status == 206 else 0 :])

    state = SimpleNamespace(content=b"", status=206, starts=[])
    monkeypatch.setattr(huggingface_hub, "get_session", lambda: httpx2.Client(transport=httpx2.MockTransport(answer)))
    return state


@pytest.fixture
def published(reference, hub, tmp_path, monkeypatch):
    """Default settings, an empty model cache, and the tiny models in place of the real ones."""
    tiny, folder = whisper.converted_folder(settings.load()), reference[1]
    hub.content = (folder / "model.safetensors").read_bytes()
    monkeypatch.setattr(parakeet, "_WEIGHTS_BYTES", len(hub.content))
    monkeypatch.setattr(parakeet, "_WEIGHTS_SHA256", hashlib.sha256(hub.content).hexdigest())
    monkeypatch.setattr(cache, "download", lambda *arguments: folder)
    monkeypatch.setattr(whisper, "converted_folder", lambda settings: tiny)
    monkeypatch.setenv("YT_MODEL_CACHE", str(tmp_path / "models"))
    monkeypatch.setenv("YT_WHISPER_DEVICE", "cpu")
    monkeypatch.delenv("YT_WHISPER_MODEL")
    return tmp_path / "models"


def unrounded_product(graph, x, weights, bias=None):
    product = graph.op("MatMul", x, graph.constant(weights.T))
    return product if bias is None else graph.op("Add", product, graph.constant(bias))


@pytest.mark.parametrize("levels", [None, 63, 127])
def test_it_computes_what_transformers_does(reference, published, levels, monkeypatch):
    import torch
    from transformers import ParakeetFeatureExtractor

    if levels:
        levels = min(levels, parakeet.weight_levels(settings.load()))
        monkeypatch.setattr(parakeet, "weight_levels", lambda settings: levels)
    else:
        monkeypatch.setattr(Graph, "quantized_product", unrounded_product)
    ours, theirs = parakeet.load_parakeet(settings.load(), no_progress), reference[0]
    samples = SPEECH[: 4 * RATE + 1000]
    inputs = ParakeetFeatureExtractor(feature_size=128)(samples, sampling_rate=RATE, return_tensors="pt")
    with torch.no_grad():
        states = theirs.get_audio_features(**inputs).pooler_output[0].numpy()
    error = np.linalg.norm(ours.encode(samples) - states) / np.linalg.norm(states - states.mean(axis=0))
    assert error < (0.3 if levels else 0.01)
    assert len(ours.encode(np.zeros(30 * RATE, np.float32))) == 375
    if not levels:  # rounding tips a random model's close choices
        generated = theirs.generate(**inputs, max_new_tokens=200)
        ids, frames = generated.sequences[0, 1:].tolist(), generated.durations[0].cumsum(0).tolist()
        expected = [(PIECES[token][1], frame) for token, frame in zip(ids, frames, strict=False) if token != BLANK]
        assert BLANK in ids and len(set(ids)) > 3
        assert [(token.piece[1], token.frame) for token in ours.decode(states)] == expected


@pytest.fixture
def choose(home, tmp_path):
    """The name of the engine that would hear the sample, told so many times."""

    def name(tellings, progress=no_progress):
        with (tmp_path / "spool").open("w+b") as file, Turn(home, no_progress, background=False) as turn:
            windows = spool_speech(SAMPLE, file, no_progress) * tellings
            return recognition._choose_engine(settings.load(), windows, [], turn, progress).name.split()[0]

    return name


def test_only_long_english_starts_the_download(published, hub, choose, monkeypatch):
    assert (choose(1), hub.starts) == ("whisper", [])
    with monkeypatch.context() as patch:
        patch.setenv("YT_PARAKEET_LANGS", "de, ko")
        assert (choose(40), hub.starts) == ("whisper", [])
    tasks = []
    assert (choose(40, lambda task, *_: tasks.append(task)), choose(1), hub.starts) == ("parakeet", "parakeet", [0])
    assert tasks[0].startswith("downloading") and not list(published.rglob("*.safetensors"))
    monkeypatch.setenv("YT_WHISPER_MODEL", "small")
    assert choose(40) == "whisper"


def test_whisper_takes_over_when_the_download_fails(published, hub, choose, caplog):
    hub.status = 503
    assert choose(40) == "whisper" and "503" in caplog.text


def test_a_gpu_gets_turbo(monkeypatch):
    monkeypatch.delenv("YT_WHISPER_MODEL")
    monkeypatch.setattr(whisper, "choose_device", lambda settings: "cuda")
    assert whisper.model_name(settings.load()) == "large-v3-turbo"


@pytest.mark.parametrize("status", [206, 200])
def test_a_download_is_resumed_and_checked(hub, status):
    def cancel(task, done, total):
        raise CancelledError

    def download(progress):
        large_download.download_large("a/b", "main", target, len(content), digest, progress)

    hub.content = content = np.random.default_rng(0).bytes(3 * 2**20)
    hub.status, target, digest = status, Path("models/weights"), hashlib.sha256(content).hexdigest()
    with pytest.raises(CancelledError):
        download(cancel)
    download(no_progress)
    assert hub.starts == [0, 2**20] and target.read_bytes() == content
    target.write_bytes(b"something else")
    hub.status = 206
    with pytest.raises(YtError, match="damaged"):
        download(no_progress)
    assert not target.exists()


SURE, UNSURE, SILENT = [0.95] * 8, [0.3] * 8, [None] * 8


@pytest.mark.parametrize(
    ("probabilities", "korean", "expected"),
    [
        (SURE * 3, range(8, 16), "P" * 24),
        (SURE + SILENT + SURE, range(8, 16), "P" * 8 + "W" * 8 + "P" * 8),
        (SURE + SILENT + SURE, (), "P" * 8 + "W" * 8 + "P" * 8),
        (SURE + UNSURE + SURE, range(6, 16), "P" * 6 + "W" * 10 + "P" * 8),
        (SURE + UNSURE + SURE, (), "P" * 24),
        (SURE + UNSURE + SILENT, (), "P" * 7 + "W" * 17),
        (UNSURE * 3, range(24), "W" * 24),
    ],
)
def test_whisper_listens_where_parakeet_is_silent_or_unsure(probabilities, korean, expected):
    """Twenty-four words of 0.4 s, whose samples hold their number."""
    length, frames = round(0.4 * RATE), round(0.4 / FRAME_S)
    sound = np.repeat(np.arange(24, dtype=np.int16), length)
    spool = SimpleNamespace(read=lambda offset, length: sound[offset : offset + length].tobytes())
    window = Window(spool, [Stretch(0, 0, len(sound), 0, 9.6)])

    def numbers(samples):
        return (samples[length // 2 :: length] * 32768).astype(int)

    def decode(heard):
        return [Token(" P", at * frames, frames, probabilities[n]) for at, n in enumerate(heard) if probabilities[n]]

    def by_language(window):
        if not korean:
            return {"en": window}
        start, end = 0.4 * korean.start, 0.4 * korean.stop
        parts = {"en": window.within([(0, start), (end, 9.6)]), "ko": window.within([(start, end)])}
        return {lang: part for lang, part in parts.items() if part.stretches}

    def transcribe(windows, progress):
        return [[Word(0.4 * n, 0.4 * n + 0.4, "W", "ko") for n in numbers(windows[0].samples())]]

    engine = Parakeet(
        SimpleNamespace(encode=numbers, decode=decode),
        SimpleNamespace(name="", workers=1, lang="en", by_language=by_language, transcribe=transcribe),
    )
    [words] = engine.transcribe([window], no_progress)
    assert "".join(word.text for word in words) == expected
    assert [word.start_s for word in words] == pytest.approx(0.4 * np.arange(24), abs=0.01)
