"""Builds a large library from a catalogue's captions: real text, and vectors that are real up to a point."""

from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from benchmarks import programs
from yt_assets import settings
from yt_assets.library import chunks, videos
from yt_assets.library.database import LISTED, Connection, column, listed, open_library
from yt_assets.records import Chunk, Metadata, now
from yt_assets.search.embedder import Vectors, chosen_model, load_embedder, unit
from yt_assets.sources.youtube.links import watch_url
from yt_assets.transcripts.captions import read_subtitle_file
from yt_assets.transcripts.chunking import chunks_of
from yt_assets.transcripts.sentences import sentences_of

CHUNKS_PER_VIDEO = 30
_ROWS = """
INSERT INTO chunks BY NAME SELECT *, 'speech' AS kind FROM made;
INSERT INTO cue_pages (video_id, page, cues)
SELECT video_id, 0, flatten(list([(s.start_s, s.end_s, s.text, []) FOR s IN sentences]
    ORDER BY position)) FROM made GROUP BY video_id ORDER BY video_id;
INSERT INTO transcripts BY NAME SELECT video_id, 'human captions' AS source, 'en' AS lang, now() AS created_at,
    sum(len(sentences)) AS cue_count, max(sentences[-1].end_s) AS end_s FROM made GROUP BY video_id;
UPDATE videos SET stage = 'embedded', revision = uuid(), embedded_at = added_at
    WHERE video_id IN (SELECT video_id FROM made)"""


def _pieces(catalogue: Path) -> Iterator[tuple[dict, list[Chunk]]]:
    """Each pass over the catalogue cuts it in other places, so that no two chunks are the same."""
    for target_s in count(25, 3):
        for video in programs.captioned(catalogue):
            for track in video["captions"]:
                made = chunks_of(sentences_of(read_subtitle_file(catalogue / track["path"]).cues), [], target_s)
                for start in range(0, len(made) - CHUNKS_PER_VIDEO + 1, CHUNKS_PER_VIDEO):
                    yield video, made[start : start + CHUNKS_PER_VIDEO]


def _store(db: Connection, model: str, made: list[tuple[Metadata, list[Chunk], Vectors]]) -> None:
    """Many videos in each statement, which is far quicker than the library's own functions."""
    ids = videos.add(db, [metadata for metadata, _, _ in made], "request")
    rows = [
        {"video_id": video.video_id, "position": position, "sentences": [each._asdict() for each in chunk.sentences]}
        for video, piece, _ in made
        for position, chunk in enumerate(piece)
    ]
    db.register("made", pa.Table.from_pylist(rows))
    db.execute(_ROWS)
    db.unregister("made")
    chunk_ids = column(
        db, f"SELECT chunk_id FROM chunks WHERE video_id IN {LISTED} ORDER BY video_id, position", listed(ids)
    )
    chunks.add_vectors(db, ids, model, chunk_ids, np.concatenate([vectors for _, _, vectors in made]))
    chunks.activate_model(db, model)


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
            _store(db, model, made)
    *plain, vectors = zip(*peer_rows, strict=True)
    columns = [*map(pa.array, plain), pa.FixedSizeListArray.from_arrays(np.concatenate(vectors), len(vectors[0]))]
    pyarrow.parquet.write_table(pa.table(columns, ["id", "video_id", "start_s", "end_s", "text", "vector"]), for_peer)
