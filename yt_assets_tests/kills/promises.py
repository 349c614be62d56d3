"""What the programs have acknowledged, and the check that the home holds all of it, once."""

from collections import Counter, defaultdict

from yt_assets import api
from yt_assets.library import summaries, translations, videos
from yt_assets.library.database import column, open_library, value
from yt_assets.search import indexing, keywords

_NEVER = {
    "a chunk id is used twice": "SELECT chunk_id FROM chunks GROUP BY ALL HAVING count(*) > 1",
    "a chunk is there twice": "SELECT video_id, kind, position FROM chunks GROUP BY ALL HAVING count(*) > 1",
    "a vector is there twice": "SELECT chunk_id, model FROM embeddings GROUP BY ALL HAVING count(*) > 1",
    "a transcript is there twice": "SELECT video_id FROM transcripts GROUP BY ALL HAVING count(*) > 1",
    "a page of cues is there twice": "SELECT video_id, page FROM cue_pages GROUP BY ALL HAVING count(*) > 1",
    "a sentence is translated twice": "SELECT video_id, sentence_id FROM translations GROUP BY ALL HAVING count(*) > 1",
    "a video is stuck": "SELECT video_id FROM videos WHERE stage != 'embedded' OR failure_kind IS NOT NULL",
    "a vector has no chunk": "SELECT chunk_id FROM embeddings ANTI JOIN chunks USING (chunk_id)",
    "a chunk has no video": "SELECT video_id FROM chunks ANTI JOIN videos USING (video_id)",
    "a chunk has no vector": """SELECT video_id FROM chunks WHERE chunk_id NOT IN (
        SELECT chunk_id FROM embeddings WHERE model = (SELECT value FROM state WHERE key = 'embedding_model'))""",
}


class Promises:
    """Of a write that was never acknowledged, the old value and the new are both right."""

    def __init__(self, home):
        self.home = home
        self.videos = {}  # each with its transcript
        self.summaries = defaultdict(list)
        self.notes = []
        self.ratings, self.translations = defaultdict(lambda: {0}), defaultdict(lambda: {None})

    def check(self):
        with open_library(self.home) as db:
            for fault, query in _NEVER.items():
                assert not (found := column(db, query)), f"{fault}: {found}"
            assert self.videos.keys() <= videos.stages(db).keys(), "a video is lost"
            spoken = "SELECT video_id, array_to_string([cue.text FOR cue IN cues], ' ') FROM cue_pages"
            assert self.videos.items() <= set(db.execute(spoken).fetchall()), "a transcript is lost"
            for video_id, promised in self.summaries.items():
                stored = Counter(each.summary_md for each in summaries.history(db, video_id))
                assert set(promised) <= stored.keys() and set(stored.values()) <= {1}, "a summary is lost or doubled"
            for video_id, allowed in self.ratings.items():
                assert value(db, "SELECT rating FROM videos WHERE video_id = ?", video_id) in allowed, (
                    "a rating is lost"
                )
            for (video_id, sentence_id), allowed in self.translations.items():
                stored = translations.get(db, video_id, "ko").get(sentence_id)
                assert (stored and stored.text) in allowed, "a translation is lost"
            chunks = db.execute("SELECT video_id, to_json(sentences)->>'$[0].text' FROM chunks").fetchall()
        self._check_index(Counter(chunks))
        written = Counter(
            note
            for file in (self.home / "memory" / "wiki").rglob("*.md")
            for note in self.notes
            if note in file.read_text("utf-8")
        )
        assert written == Counter(self.notes), "a note is lost or doubled"

    def _check_index(self, chunks):
        if chunks:
            wanted = next(iter(self.videos), None)
            assert not wanted or api.search(f"word{wanted}", mode="fts").hits[0].video_id == wanted
        manifest = indexing.update(self.home)
        reader = keywords.Reader(manifest.keyword_folder)
        indexed = Counter(
            (video.video_id, reader.chunk(row).chunk.sentences[0].text)
            for video, first_row, row_count in manifest.entries
            for row in range(first_row, first_row + row_count)
        )
        assert indexed == chunks, f"the index differs from the library: {(indexed - chunks) + (chunks - indexed)}"
        assert (abs((manifest.vectors()[manifest.owners() >= 0].astype(float) ** 2).sum(axis=1) - 1) < 0.01).all()


def note_write(allowed, new, acknowledged):
    if acknowledged:
        allowed.clear()
    allowed.add(new)
