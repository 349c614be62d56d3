import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from yt_assets import api, settings
from yt_assets.library.database import column, open_library
from yt_assets.models import cache, compiled_encoder
from yt_assets.search.embedder import DEFAULT_MODELS, chosen_model, load_embedder
from yt_assets_tests.conftest import isolate, json_service, word_counts
from yt_assets_tests.talks import TALKS, publish_talks
from yt_assets_tests.youtube import SAMPLE

SMALL_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
TEXTS = [*map(" ".join, TALKS.values()), "빵?", "rare \U000c0000 bytes", " ".join(TALKS["cooking0001"] * 3)]


@pytest.fixture(params=["this processor", "without VNNI"])
def quantization(request, monkeypatch):
    """Every processor can run the coarser weights, but not the finer ones."""
    if request.param == "without VNNI":
        monkeypatch.setattr(compiled_encoder, "weight_levels", lambda current: 63)
        monkeypatch.setattr("yt_assets.search.embedder._loaded", {})


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    from sentence_transformers import SentenceTransformer

    with pytest.MonkeyPatch.context() as patch:
        isolate(patch, tmp_path_factory.mktemp("home"))
        hub = cache.hub_arguments(settings.load())
    model = SentenceTransformer(DEFAULT_MODELS["local"], revision=compiled_encoder.REVISION, **hub)
    return model.float().encode(TEXTS, normalize_embeddings=True)


def test_the_compiled_model_agrees_with_sentence_transformers(reference, quantization):
    current = settings.load()
    assert (load_embedder(current, chosen_model(current)).documents(TEXTS) * reference).sum(axis=1).min() > 0.98


def test_a_cache_from_another_processor_is_not_taken(monkeypatch):
    vectors = []
    for levels in (127, 63):
        monkeypatch.setattr(compiled_encoder, "weight_levels", lambda current, levels=levels: levels)
        vectors.append(compiled_encoder.CompiledEncoder(settings.load(), DEFAULT_MODELS["local"]).encode(["빵"], True))
    assert (vectors[0] != vectors[1]).any()


def test_a_first_fetch_and_search_import_no_torch(tmp_path):
    """Intel Macs have none. The empty cache makes it convert both models."""
    program = (
        "import sys; from yt_assets import api\n"
        f"api.fetch_one({str(SAMPLE)!r})\n"
        "assert api.search('빵은 얼마나 오래 굽나요?').hits\n"
        "assert not {'torch', 'transformers'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], env=os.environ | {"YT_MODEL_CACHE": str(tmp_path)}, check=True)


def test_a_hub_timeout_of_decades_does_not_stop_a_download(tmp_path):
    program = (
        "from yt_assets import settings; from yt_assets.models.cache import download; "
        f"download(settings.load(), '{SMALL_MODEL}', ['config.json'])"
    )
    hub = {"HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HUB_ETAG_TIMEOUT": "1500000000"}
    subprocess.run([sys.executable, "-c", program], env=os.environ | hub, check=True)
    assert list(tmp_path.glob("hub/*/snapshots/*/config.json"))


def test_another_model_says_that_it_needs_sentence_transformers(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(api.YtError, match="Intel Macs"):
        load_embedder(settings.load(), "local:another/model")


def test_another_model_keeps_its_prompts_and_pooling(tmp_path):
    from sentence_transformers import SentenceTransformer

    prompts = {"query": "question: ", "document": "passage: "}
    reference = SentenceTransformer(SMALL_MODEL, prompts=prompts, **cache.hub_arguments(settings.load()))
    reference.save(str(tmp_path / "model"))
    embedder = load_embedder(settings.load(), f"local:{tmp_path / 'model'}")
    assert embedder.query("bread") == pytest.approx(reference.encode("question: bread"), abs=1e-5)
    assert embedder.documents(["bread"])[0] == pytest.approx(reference.encode("passage: bread"), abs=1e-5)


@pytest.fixture
def service(monkeypatch):
    """OpenAI's embeddings route, which refuses once `budget` requests are spent."""
    state = SimpleNamespace(budget=0, texts=[])

    def answer(asked, headers):
        state.budget -= 1
        if state.budget < 0 or headers["Authorization"] != "Bearer sk-test":
            return 401, {"error": "bad key sk-test"}
        state.texts += asked["input"]
        return 200, {"data": word_counts(asked)[1]["data"][::-1]}

    with json_service(answer) as url:
        monkeypatch.setenv("OPENAI_BASE_URL", f"{url}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", "sk-test")
        yield state


def test_reembed_resumes_and_search_works_throughout(youtube, service, home, monkeypatch):
    monkeypatch.setattr("yt_assets.search.embedding.CHUNKS_PER_COMMIT", 1)
    api.fetch(publish_talks(youtube))
    monkeypatch.setenv("YT_EMBEDDING_BACKEND", "openai")
    service.budget = 4
    with pytest.raises(api.YtError, match="401") as failure:
        api.reembed()
    assert "sk-test" not in str(failure.value)
    assert api.fetch("autosubs001").exit_code == 0
    assert api.search("가장 큰 행성").hits[0].video_id == "astronomy01"
    assert api.status().embedding_model.startswith("local:")

    service.budget = 100
    api.reembed()
    assert len(service.texts) == len(set(service.texts))
    assert api.search("The rings of Saturn are made of ice.", mode="vector").hits[0].video_id == "astronomy01"
    assert "The rings of Saturn are made of ice." in service.texts
    with open_library(home) as db:
        assert column(db, "SELECT DISTINCT model FROM embeddings") == ["openai:text-embedding-3-small"]
    assert api.reembed() == 0


def test_a_wrong_model_changes_nothing(youtube, tmp_path, monkeypatch):
    api.fetch("autosubs001")
    monkeypatch.setenv("YT_EMBEDDING_MODEL", str(tmp_path / "missing"))
    with pytest.raises(api.YtError, match="could not be loaded"):
        api.reembed()
    assert api.search("oven").hits
