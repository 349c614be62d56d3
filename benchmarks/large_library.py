"""Builds a large library from a catalogue's captions: real text, and vectors that are real up to a point."""

from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from benchmarks import programs
from yt_assets import settings
from yt_assets.library import chunks, transcripts, videos
from yt_assets.library.database import open_library
from yt_assets.records import Chunk, Cue, Metadata, Stage, Transcript, now
from yt_assets.search.embedder import chosen_model, load_embedder, unit
from yt_assets.sources.youtube.links import watch_url
from yt_assets.transcripts.captions import read_subtitle_file
from yt_assets.transcripts.chunking import chunks_of
from yt_assets.transcripts.sentences import sentences_of

CHUNKS_PER_VIDEO = 30


def _pieces(catalogue: Path) -> Iterator[tuple[dict, list[Chunk]]]:
    """Each pass over the catalogue cuts it in other places, so that no two chunks are the same."""
    for target_s in count(25, 3):
        for video in programs.captioned(catalogue):
            for track in video["captions"]:
                made = chunks_of(sentences_of(read_subtitle_file(catalogue / track["path"]).cues), [], target_s)
                for start in range(0, len(made) - CHUNKS_PER_VIDEO + 1, CHUNKS_PER_VIDEO):
                    yield video, made[start : start + CHUNKS_PER_VIDEO]


def build(catalogue: Path, video_count: int, real_vectors: int, for_peer: Path) -> None:
    """Fills the home. Later vectors are blends of real ones, which keeps their spread realistic."""
    current, random = settings.load(), np.random.default_rng(0)
    model, real, peer_rows = chosen_model(current), [], []
    pieces = enumerate(islice(_pieces(catalogue), video_count))
    while batch := list(islice(pieces, 100)):
        made = []
        for number, (source, piece) in batch:
            video_id, texts = f"big{number:08}", [" ".join(s.text for s in chunk.sentences) for chunk in piece]
            if number * CHUNKS_PER_VIDEO < real_vectors:
                real.append(vectors := load_embedder(current, model).documents(texts))
            else:
                vectors = unit(real[random.integers(len(real))] + 0.6 * real[random.integers(len(real))])
            made.append(
                (
                    Metadata(video_id, watch_url(video_id), source["title"], source["channel"], published=now()),
                    piece,
                    vectors,
                )
            )
            peer_rows += [
                (f"{video_id}:{index}", video_id, chunk.sentences[0].start_s, chunk.sentences[-1].end_s, words, vector)
                for index, (chunk, words, vector) in enumerate(zip(piece, texts, vectors, strict=True))
            ]
        with open_library(current.home) as db:
            videos.add(db, [metadata for metadata, _, _ in made], "request")
            for metadata, piece, vectors in made:
                video_id, cues = metadata.video_id, [Cue(*sentence) for chunk in piece for sentence in chunk.sentences]
                transcripts.replace(db, video_id, Transcript(cues, "en", "human captions"))
                chunks.replace(db, video_id, "speech", piece)
                ids = [chunk.chunk_id for chunk in chunks.of_videos(db, [video_id])[video_id]]
                chunks.add_vectors(db, [video_id], model, ids, vectors)
                videos.set_stage(db, video_id, Stage.EMBEDDED)
                videos.mark_searchable(db, video_id)
            chunks.activate_model(db, model)
    *plain, vectors = zip(*peer_rows, strict=True)
    columns = [*map(pa.array, plain), pa.FixedSizeListArray.from_arrays(np.concatenate(vectors), len(vectors[0]))]
    pyarrow.parquet.write_table(pa.table(columns, ["id", "video_id", "start_s", "end_s", "text", "vector"]), for_peer)
