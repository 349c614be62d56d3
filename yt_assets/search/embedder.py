"""Embedding models behind one interface. A model's identity is `backend:name`, and is stored with its vectors."""

import threading
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from yt_assets.errors import YtError
from yt_assets.models import cache
from yt_assets.models.writer import cause_of
from yt_assets.settings import Settings

Vectors = NDArray[np.float32]
DEFAULT_MODELS = {"local": "ibm-granite/granite-embedding-97m-multilingual-r2", "openai": "text-embedding-3-small"}
DEFAULT_LOCAL_MODEL = f"local:{DEFAULT_MODELS['local']}"


class _Backend(Protocol):
    def encode(self, texts: list[str], as_query: bool) -> Vectors: ...


class Embedder:
    """Gives vectors of length 1."""

    def __init__(self, backend: _Backend) -> None:
        self._backend = backend

    def documents(self, texts: list[str]) -> Vectors:
        return unit(self._backend.encode(texts, as_query=False))

    def query(self, text: str) -> Vectors:
        vector: Vectors = unit(self._backend.encode([text], as_query=True))[0]
        return vector


def unit(vectors: Vectors) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-9), np.float32)


def chosen_model(settings: Settings) -> str:
    return f"{settings.embedding_backend}:{settings.embedding_model or DEFAULT_MODELS[settings.embedding_backend]}"


_loading = threading.Lock()
_loaded: dict[tuple[object, ...], Embedder] = {}


def load_embedder(settings: Settings, model: str) -> Embedder:
    key = (model, settings.openai_base_url, settings.openai_api_key)
    if embedder := _loaded.get(key):
        return embedder
    with _loading:
        if key not in _loaded:
            _loaded[key] = Embedder(_backend(settings, model))
        return _loaded[key]


def _backend(settings: Settings, model: str) -> _Backend:
    backend, _, name = model.partition(":")
    if backend == "openai":
        return _OpenAI(settings, name)
    if name != DEFAULT_MODELS["local"]:
        return _SentenceTransformer(settings, name)
    from yt_assets.models.compiled_encoder import CompiledEncoder

    return CompiledEncoder(settings, name)


class _SentenceTransformer:
    def __init__(self, settings: Settings, name: str) -> None:
        try:
            from sentence_transformers import SentenceTransformer
        except ImportError as error:
            raise YtError(
                f"The embedding model {name} needs sentence-transformers and torch, which Intel Macs lack ({error}). "
                "Unset YT_EMBEDDING_MODEL and run `yt-ai reembed` to use the default model."
            ) from error
        try:
            try:
                self._model = SentenceTransformer(name, local_files_only=True)
            except OSError:
                self._model = SentenceTransformer(name, **cache.hub_arguments(settings))
        except Exception as error:  # a damaged file raises whatever its reader does
            raise cache.unavailable(name, error) from error
        self._one_at_a_time = threading.Lock()  # its tokenizer is not thread-safe

    def encode(self, texts: list[str], as_query: bool) -> Vectors:
        encode = self._model.encode_query if as_query else self._model.encode_document
        with self._one_at_a_time:
            return np.asarray(encode(texts, show_progress_bar=False), np.float32)


class _OpenAI:
    _BATCH = 128  # well inside the limit of 300,000 tokens a request

    def __init__(self, settings: Settings, name: str) -> None:
        from openai import OpenAI

        if not (settings.openai_api_key or settings.openai_base_url):
            raise YtError(f"The embedding model {name} needs a key. Set OPENAI_API_KEY.")
        key = settings.openai_api_key.get_secret_value() if settings.openai_api_key else "unused"
        self._client = OpenAI(api_key=key, base_url=settings.openai_base_url, timeout=60)
        self._name = name

    def encode(self, texts: list[str], as_query: bool) -> Vectors:
        from openai import APIError

        vectors = []
        for start in range(0, len(texts), self._BATCH):
            try:
                reply = self._client.embeddings.create(model=self._name, input=texts[start : start + self._BATCH])
            except APIError as error:
                raise YtError(
                    f"The embedding service failed ({cause_of(error)}). Check its key, address and model."
                ) from None
            vectors += [item.embedding for item in sorted(reply.data, key=lambda item: item.index)]
        return np.array(vectors, np.float32)
