"""Chunks, and their vectors by model."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import TYPE_CHECKING, get_args

from yt_assets.library.compaction import request_compaction
from yt_assets.library.database import LISTED, Connection, column, get_state, listed, set_state, value
from yt_assets.library.transcripts import SPAN_SHAPE, speakers_of
from yt_assets.records import Chunk, ChunkKind, Span, with_speakers

if TYPE_CHECKING:
    from numpy import float32
    from numpy.typing import NDArray

_SHAPE = json.dumps(
    [
        {"chunk_id": "BIGINT", "kind": "VARCHAR", "position": "INTEGER", "chapter": "VARCHAR"}
        | {"sentences": [SPAN_SHAPE], "speakers": ["VARCHAR"]}
    ]
)
_MODEL = "embedding_model"
_LACKS_VECTOR = "chunk_id NOT IN (SELECT chunk_id FROM embeddings WHERE model = ?)"


@dataclass(frozen=True)
class StoredChunk:
    chunk_id: int
    chunk: Chunk
    # The title or chapter that starts here, which is searched along with the words.
    opens: str

    @property
    def text(self) -> str:
        return " ".join(filter(None, [self.opens, with_speakers(self.chunk.sentences)]))


def replace(db: Connection, video_id: str, kind: ChunkKind, chunks: Sequence[Chunk]) -> None:
    """A chunk that stays as it is keeps its id, and with that its vector."""
    old = {
        _content(each.chunk): each.chunk_id for each in of_videos(db, [video_id])[video_id] if each.chunk.kind == kind
    }
    rows = [
        vars(chunk)
        | {"chunk_id": old.pop(_content(chunk), None), "position": position}
        | {"sentences": [sentence._asdict() for sentence in chunk.sentences], "speakers": speakers_of(chunk.sentences)}
        for position, chunk in enumerate(chunks)
    ]
    replaced = value(db, "DELETE FROM chunks WHERE video_id = ? AND kind = ?", video_id, kind)
    db.execute(
        f"""INSERT INTO chunks
        SELECT coalesce(chunk_id, nextval('chunk_ids')), ?, kind, position, chapter, sentences, speakers
        FROM (SELECT unnest(from_json(?, '{_SHAPE}'), max_depth := 2))""",
        [video_id, json.dumps(rows)],
    )
    if replaced:
        orphaned = "chunk_id NOT IN (SELECT chunk_id FROM chunks WHERE video_id = $1)"
        db.execute(f"DELETE FROM embeddings WHERE video_id = $1 AND {orphaned}", [video_id])
    if old or any(row["chunk_id"] is None for row in rows):
        # The video waits again, so that the queue finishes the work if this process does not.
        db.execute("UPDATE videos SET stage = 'chunked' WHERE video_id = ? AND stage = 'embedded'", [video_id])


def _content(chunk: Chunk) -> tuple[object, ...]:
    return chunk.chapter, *chunk.sentences


def of_videos(db: Connection, ids: Sequence[str]) -> dict[str, list[StoredChunk]]:
    """Each video's speech in order, then its other chunks, kind by kind."""
    titles = dict(
        db.execute(f"SELECT video_id, title FROM videos WHERE video_id IN {LISTED}", [listed(ids)]).fetchall()
    )
    rows = db.execute(
        f"SELECT video_id, chunk_id, kind, chapter, to_json(sentences), speakers FROM chunks "
        f"WHERE video_id IN {LISTED} ORDER BY video_id, kind != 'speech', list_position(?, kind), position",
        [listed(ids), get_args(ChunkKind)],
    ).fetchall()
    found: dict[str, list[StoredChunk]] = {video_id: [] for video_id in ids}
    for video_id, chunk_id, kind, chapter, sentences, speakers in rows:
        before = found[video_id]
        new_chapter = kind == "speech" and (not before or before[-1].chunk.chapter != chapter)
        opens = filter(None, [not before and titles.get(video_id), new_chapter and chapter])
        spoken = zip_longest(json.loads(sentences), speakers or ())
        chunk = Chunk([Span(**sentence, speaker=speaker) for sentence, speaker in spoken], chapter, kind)
        before.append(StoredChunk(chunk_id, chunk, " ".join(f"{heading}:" for heading in opens)))
    return found


def lacking_vectors(db: Connection, ids: Sequence[str], model: str) -> dict[str, list[StoredChunk]]:
    done = set(
        column(db, f"SELECT chunk_id FROM embeddings WHERE video_id IN {LISTED} AND model = ?", listed(ids), model)
    )
    return {key: [chunk for chunk in own if chunk.chunk_id not in done] for key, own in of_videos(db, ids).items()}


def lacks_vectors(db: Connection, video_id: str, model: str) -> bool:
    embedded = "SELECT chunk_id FROM embeddings WHERE video_id = $1 AND model = $2"
    return bool(column(db, f"SELECT chunk_id FROM chunks WHERE video_id = $1 EXCEPT {embedded}", video_id, model))


def videos_lacking_vectors(db: Connection, model: str) -> dict[str, int]:
    """The searchable videos with chunks that `model` has not embedded, and how many."""
    return dict(
        db.execute(
            f"""SELECT video_id, count(*) FROM chunks
            WHERE {_LACKS_VECTOR} AND video_id IN (SELECT video_id FROM videos WHERE revision IS NOT NULL)
            GROUP BY video_id ORDER BY min(chunk_id)""",
            [model],
        ).fetchall()
    )


def add_vectors(
    db: Connection, ids: Sequence[str], model: str, chunk_ids: list[int], vectors: "NDArray[float32]"
) -> None:
    """Leaves out chunks that were replaced, or embedded by another process, in the meantime."""
    import pyarrow as pa

    vector_column = pa.FixedSizeListArray.from_arrays(vectors.ravel(), vectors.shape[1])
    db.register("new_vectors", pa.table({"chunk_id": chunk_ids, "vector": vector_column}))
    db.execute(
        f"""INSERT INTO embeddings SELECT chunk_id, video_id, ?, vector FROM new_vectors JOIN chunks USING (chunk_id)
        WHERE video_id IN {LISTED}
        AND chunk_id NOT IN (SELECT chunk_id FROM embeddings WHERE video_id IN {LISTED} AND model = ?)
        ORDER BY chunk_id""",
        [model, listed(ids), listed(ids), model],
    )
    db.unregister("new_vectors")


def delete_vectors(db: Connection, video_id: str) -> None:
    db.execute("DELETE FROM embeddings WHERE video_id = ?", [video_id])


def vectors_of(db: Connection, ids: Sequence[str], model: str) -> dict[int, "NDArray[float32]"]:
    found = db.execute(
        f"SELECT chunk_id, vector FROM embeddings WHERE video_id IN {LISTED} AND model = ?", [listed(ids), model]
    ).fetchnumpy()
    return dict(zip(found["chunk_id"].tolist(), found["vector"], strict=True))


def active_model(db: Connection) -> str | None:
    """The model that search uses, which only `reembed` changes."""
    return get_state(db, _MODEL)


def activate_model(db: Connection, model: str) -> None:
    if active_model(db) != model:
        set_state(db, _MODEL, model)
        if value(db, "DELETE FROM embeddings WHERE model != ?", model):
            request_compaction(db)
