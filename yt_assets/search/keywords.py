"""The keyword index, which also holds each chunk's text, so that a search never opens the library."""

import json
import math
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
import tantivy
from numpy.typing import NDArray
from tantivy import FieldType, Occur, Query

from yt_assets.library.chunks import StoredChunk
from yt_assets.records import Chunk, Span, with_speakers
from yt_assets.search import sounds
from yt_assets.search.terms import script_of, terms_of

# BM25 weights: the chunk, the chunk with both its neighbours, and its video's title with its chapter.
_WEIGHTS = {"text": 0.1, "context": 0.15, "heading": 0.08}
_NEARNESS_WEIGHT, _NEARNESS_SLOP, _MAX_PAIRS = 0.04, 2, 8
_MAX_SOUNDING_ALIKE = 30  # the commonest
# Terms that must stand together, each with its weight.
Extra = Mapping[tuple[str, ...], float]


class Traits(NamedTuple):
    scripts: NDArray[np.int64]
    sizes: NDArray[np.int64]  # of the chunks' text


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_unsigned_field("row", indexed=True, fast=True)
    builder.add_text_field("text", tokenizer_name="whitespace", index_option="position")
    builder.add_text_field("context", tokenizer_name="whitespace", index_option="position")
    builder.add_text_field("heading", tokenizer_name="whitespace", index_option="freq")
    builder.add_text_field("sounds", tokenizer_name="whitespace", index_option="basic")
    builder.add_unsigned_field("script", fast=True)
    builder.add_unsigned_field("size", fast=True)
    builder.add_bytes_field("chunk", stored=True)
    return builder.build()


_SCHEMA = _schema()


def _rows_between(first: int, end: int) -> Query:
    return Query.range_query(_SCHEMA, "row", FieldType.Unsigned, first, end, include_upper=False)


def _among(rows: list[int]) -> Query:
    return Query.const_score_query(Query.term_set_query(_SCHEMA, "row", rows), 0)


def create(folder: Path) -> None:
    folder.mkdir(parents=True)
    tantivy.Index(_SCHEMA, str(folder))


def is_damaged(folder: Path) -> bool:
    """Whether a file of the last commit is missing or fails its checksum."""
    try:
        json.loads((folder / ".managed.json").read_bytes())
        for segment in json.loads((folder / "meta.json").read_bytes())["segments"]:
            deletions = [f"{segment['deletes']['opstamp']}.del"] if segment["deletes"] else []
            for part in ("idx", "pos", "term", "store", "fast", "fieldnorm", *deletions):
                # A file ends with a footer of JSON, the footer's length, and four more bytes.
                content = memoryview((folder / f"{segment['segment_id'].replace('-', '')}.{part}").read_bytes())
                end = -8 - int.from_bytes(content[-8:-4], "little")
                if zlib.crc32(content[:end]) != json.loads(bytes(content[end:-8]))["crc"]:
                    return True
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return True
    return False


class Writer:
    def __init__(self, writer: tantivy.IndexWriter) -> None:
        self._writer = writer

    def remove(self, first_row: int, end_row: int = 2**62) -> None:
        self._writer.delete_documents_by_query(_rows_between(first_row, end_row))

    def add(self, first_row: int, title: str | None, chunks: Sequence[StoredChunk]) -> None:
        said = [with_speakers(stored.chunk.sentences) for stored in chunks]
        terms = [" ".join(terms_of(each)) for each in said]
        headings = {c: " ".join(terms_of(f"{title or ''} {c or ''}")) for c in {s.chunk.chapter for s in chunks}}
        for index, stored in enumerate(chunks):
            chunk = stored.chunk
            around = [i for i in (index - 1, index, index + 1) if 0 <= i < len(chunks)]
            opens = " ".join(terms_of(stored.opens))
            # The heading stays out of the middle, where it would break a phrase.
            context = " ".join([*(terms[i] for i in around if chunks[i].chunk.kind == chunk.kind), opens])
            document = tantivy.Document(
                text=f"{opens} {terms[index]}", context=context, heading=headings[chunk.chapter]
            )
            document.add_unsigned("row", first_row + index)
            document.add_unsigned("script", script_of(said[index]))
            document.add_unsigned("size", len(said[index].encode()))
            if index == 0:
                document.add_text(
                    "sounds", _sounds_in(" ".join([title or "", *said, *(each.opens for each in chunks)]))
                )
            content = [chunk.sentences, chunk.chapter, chunk.kind, stored.opens]
            document.add_bytes("chunk", json.dumps(content, ensure_ascii=False).encode())
            self._writer.add_document(document)


def _sounds_in(said: str) -> str:
    """Each word after the key of its sound, so that the index's sorted terms are a dictionary by sound."""
    words = {stem for word in set(sounds.WORD.findall(said.lower())) for stem in sounds.stems(word)}
    return " ".join(f"{word.isascii():d}{key}:{word}" for word in words for key in sounds.keys(word))


@contextmanager
def writing(folder: Path) -> Iterator[Writer]:
    writer = tantivy.Index.open(str(folder)).writer(heap_size=64_000_000, num_threads=1)
    try:
        yield Writer(writer)
        writer.commit()
    finally:
        writer.wait_merging_threads()  # which also releases tantivy's lock


class Reader:
    def __init__(self, folder: Path) -> None:
        index = tantivy.Index.open(str(folder))
        index.config_reader("manual")
        self._searcher = index.searcher()

    def rarity(self, terms: Sequence[str]) -> dict[str, float]:
        """BM25's inverse document frequency."""
        total = self._searcher.num_docs
        counts = {term: min(self._searcher.doc_freq("text", term), total) for term in terms}
        return {term: math.log(1 + (total - count + 0.5) / (count + 0.5)) for term, count in counts.items()}

    def sounding_like(self, word: str) -> list[str]:
        """Korean words that may be a Latin one, or the other way round."""
        prefixes = (f"{not word.isascii():d}{key}:" for key in sounds.keys(word))
        found = (self._searcher.terms_with_prefix("sounds", each, limit=_MAX_SOUNDING_ALIKE) for each in prefixes)
        return list(dict.fromkeys(term.partition(":")[2] for terms in found for term, _ in terms))

    def traits(self, rows: NDArray[np.int64]) -> Traits:
        """Of distinct rows in rising order."""
        hits = self._searcher.search(_among(rows.tolist()), max(len(rows), 1), count=False).hits
        addresses, traits = [address for _, address in hits], np.zeros((2, len(rows)), np.int64)
        found, *values = (self._searcher.fast_field_values(name, addresses) for name in ("row", "script", "size"))
        traits[:, np.searchsorted(rows, np.array(found, np.int64))] = np.array(values, np.int64)
        return Traits(*traits)

    def best(
        self,
        terms: Sequence[str],
        limit: int,
        within: NDArray[np.int64] | None,
        phrases: Sequence[Sequence[str]],
        extra: Extra | None = None,
    ) -> dict[int, float]:
        """The best of the rows `within`, or of all, whose surroundings have all the `phrases`, with plain BM25."""
        clauses = [(Occur.Should, Query.term_query(_SCHEMA, "text", term, "freq")) for term in terms]
        clauses += [
            (Occur.Should, Query.boost_query(self._sequence("text", each, 0), weight))
            for each, weight in (extra or {}).items()
        ]
        query = Query.boolean_query(clauses)
        required = [self._sequence("context", phrase, 0) for phrase in phrases]
        if required:
            query = Query.boolean_query([(Occur.Should, query), *((Occur.Must, each) for each in required)])
        if within is not None:
            query = Query.boolean_query([(Occur.Must, query), (Occur.Must, _among(within.tolist()))])
        return self._scores(query, limit)

    def score(
        self,
        rows: list[int],
        terms: Sequence[str],
        pairs: Sequence[tuple[str, str]],
        extra_text_weight: float,
        extra: Extra | None = None,
    ) -> dict[int, float]:
        """The full keyword score of a few rows: their words, their surroundings, and words that stand together."""
        weights = _WEIGHTS | {"text": _WEIGHTS["text"] + extra_text_weight}
        clauses = [
            (Query.term_query(_SCHEMA, field, term, "freq"), weight)
            for field, weight in weights.items()
            for term in terms
        ]
        clauses += [(self._sequence("text", pair, _NEARNESS_SLOP), _NEARNESS_WEIGHT) for pair in pairs[:_MAX_PAIRS]]
        clauses += [
            (self._sequence(field, each, 0), weight * share)
            for each, share in (extra or {}).items()
            for field, weight in weights.items()
            if len(each) == 1 or field != "heading"  # which has no positions
        ]
        optional = [(Occur.Should, Query.boost_query(query, weight)) for query, weight in clauses]
        return self._scores(Query.boolean_query([(Occur.Must, _among(rows)), *optional]), len(rows))

    def having(self, phrase: Sequence[str], limit: int) -> tuple[list[int], int]:
        """Up to `limit` rows in which these terms stand together, and how many there are in all."""
        query = self._sequence("text", phrase, 0)
        return list(self._scores(query, limit)), self._searcher.search(query, 1, count=True).count  # type: ignore[attr-defined]

    def chunk(self, row: int) -> StoredChunk | None:
        for _, address in self._searcher.search(Query.term_query(_SCHEMA, "row", row), 1, count=False).hits:
            sentences, chapter, kind, opens = json.loads(self._searcher.doc(address)["chunk"][0])
            return StoredChunk(row, Chunk([Span(*sentence) for sentence in sentences], chapter, kind), opens)
        return None

    def _sequence(self, field: str, terms: Sequence[str], slop: int) -> Query:
        if len(terms) == 1:
            return Query.term_query(_SCHEMA, field, terms[0], "freq")
        return Query.phrase_query(_SCHEMA, field, list(terms), slop)

    def _scores(self, query: Query, limit: int) -> dict[int, float]:
        hits = self._searcher.search(query, max(limit, 1), count=False).hits
        rows = self._searcher.fast_field_values("row", [address for _, address in hits])
        return {int(row or 0): score for row, (score, _) in zip(rows, hits, strict=True)}
