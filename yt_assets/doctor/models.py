"""Tries the embedding model, Whisper and the writer."""

import numpy as np

from yt_assets.errors import YtError
from yt_assets.library.status import read_status
from yt_assets.models.writer import Writer
from yt_assets.search.embedder import chosen_model, load_embedder
from yt_assets.settings import Settings


def check_embedding(current: Settings) -> str:
    model = read_status(current).embedding_model or chosen_model(current)
    embedder = load_embedder(current, model)
    near, far = embedder.documents(["Bake the bread in an oven.", "Jupiter is a planet."]) @ embedder.query("baking")
    if not near > far:
        raise YtError(f"{model} ranks an unrelated text first")
    return model if model == chosen_model(current) else f"{model}; `yt-ai reembed` moves to {chosen_model(current)}"


def check_whisper(current: Settings) -> str:
    # Here, so that a native library that does not load is a finding.
    from yt_assets.models.whisper import is_ready, load_whisper, model_name

    if not is_ready(current):
        return f"{model_name(current)} will be downloaded for the first video without captions"
    model = load_whisper(current)
    model.encode(np.zeros((model.model.n_mels, 3000), np.float32))
    return f"{model_name(current)} runs on {model.model.device}"


def check_writer(current: Settings) -> str:
    if current.writer == "off":
        return "off"
    writer = Writer(current)
    writer.ask_for_object('Reply with this JSON and nothing else: {"ok": true}')
    return f"{writer.name} answers"
