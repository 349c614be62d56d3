"""Takes one video through the five stages. Each commits at once, and repeating one is harmless."""

from collections.abc import Iterator
from dataclasses import replace

from yt_assets.errors import FailureKind, SourceError
from yt_assets.ingest import downloads
from yt_assets.ingest.downloads import Download
from yt_assets.library import chunks, queue, subscriptions, transcripts, translations, videos
from yt_assets.library.database import Connection, open_library
from yt_assets.pipeline.shared import Shared
from yt_assets.records import STAGES, Metadata, Progress, Stage, check_duration
from yt_assets.search.embedding import make_searchable
from yt_assets.sources import files
from yt_assets.sources.youtube import video as youtube
from yt_assets.sources.youtube.links import is_video_id, watch_url
from yt_assets.transcripts.chunking import chunks_of
from yt_assets.transcripts.sentences import sentences_of

Facts = dict[str, str | int | float | None]


class UnwantedError(Exception):
    """The subscription's rules leave this video out."""


class Journey:
    def __init__(self, shared: Shared, video_id: str, force: bool, progress: Progress) -> None:
        self._shared, self._settings, self._home = shared, shared.settings, shared.settings.home
        self._id, self._progress = video_id, progress
        with open_library(self._home) as db:
            if is_video_id(video_id):  # a partition added in Dagster's UI is new to the library
                videos.add(db, [Metadata(video_id, watch_url(video_id))], "request")
            if not (found := videos.find(db, [video_id])):
                problem = "A partition key must be a video's 11-character id. Add links and files with `requests`."
                raise SourceError(FailureKind.PERMANENT, problem)
            self._video, self._method = found[video_id], queue.order_for(db, video_id).method
            self._facts: Facts = {**transcripts.facts(db, video_id)}
        wants_whisper = self._method == "whisper" and self._facts.get("source") not in ("whisper", "subtitle file")
        self.anew = force or wants_whisper or not self._video.stage.reached(Stage.TRANSCRIBED)
        self._download = None if force else Download.left_by_earlier_run(self._settings, video_id)

    @property
    def held(self) -> Stage:
        """The stage that the library had when the journey began."""
        return self._video.stage

    @property
    def facts(self) -> Facts:
        video = self._video
        described = {"title": video.title, "link": video.url, "channel": video.channel, "duration_s": video.duration_s}
        return described | self._facts

    def travel(self, until: Stage) -> Iterator[Stage]:
        """Yield each stage once the video has it."""
        steps = [lambda: None, self._get_download, self._transcribe, self._chunk, self._embed]
        for stage, step in zip(STAGES[: STAGES.index(until) + 1], steps, strict=False):
            if self.anew or not self.held.reached(stage):
                step()
            yield stage
        if self._video.failure:
            with open_library(self._home) as db:
                queue.clear_failure(db, self._id)

    def _get_download(self) -> None:
        if self._download and self._download.suits(self._method):
            return
        if path := files.path_of(self._video.url):
            self._download = downloads.from_file(path, self._method)
        else:
            with self._shared.youtube(self._progress) as connection:
                self._progress("downloading", 0, 1)
                self._shared.preload_embedder()
                info = self._shared.look_up(connection, self._id, self._progress)
                metadata = youtube.metadata_of(info)
                self._describe(metadata)
                youtube.check_finished(info)
                check_duration(metadata.duration_s)
                self._download = downloads.from_youtube(connection, info, self._method, self._progress)
        self._download.keep(self._settings, self._id)
        if self.held is Stage.DISCOVERED:  # an earlier transcript stays in force until the new one is whole
            with open_library(self._home) as db:
                videos.set_stage(db, self._id, Stage.DOWNLOADED)

    def _describe(self, metadata: Metadata) -> None:
        with open_library(self._home) as db:
            objection = subscriptions.drop_if_unwanted(db, metadata)
            if not objection:
                videos.describe(db, metadata)
                self._video = videos.get(db, self._id)
        if objection:
            raise UnwantedError(objection)

    def _transcribe(self) -> None:
        assert self._download
        try:
            with self._shared.turn_for(self._download.source, self._progress):
                transcript = self._download.transcribe(self._settings, self._id, self._progress)
        except SourceError:
            downloads.discard(self._settings, self._id)  # it would fail in the same way again
            raise
        if self._facts.get("cues") and not transcript.cues:
            downloads.discard(self._settings, self._id)
            raise SourceError(FailureKind.PERMANENT, "Whisper heard no speech, so the earlier transcript is kept.")
        with open_library(self._home) as db:
            videos.set_stage(db, self._id, Stage.TRANSCRIBED)
            transcripts.replace(db, self._id, transcript)
            if transcript.source == "subtitle file":
                videos.describe(db, Metadata(self._id, self._video.url, duration_s=round(transcript.cues[-1].end_s)))
            queue.clear_failure(db, self._id)
        downloads.discard(self._settings, self._id)
        self._video = replace(self._video, failure=None)
        self._facts = {"source": transcript.source, "lang": transcript.lang, "cues": len(transcript.cues)}

    def _chunk(self) -> None:
        with open_library(self._home) as db:
            transcript = transcripts.get(db, self._id)
        sentences = sentences_of(transcript.cues if transcript else [])
        made = chunks_of(sentences, self._video.chapters, self._settings.chunk_target_s)
        with open_library(self._home) as db:
            videos.set_stage(db, self._id, Stage.CHUNKED)
            chunks.replace(db, self._id, "speech", made)
            if translations.languages(db, self._id) and transcript and transcript.cues:
                from yt_assets.subtitles.script import translation_chunks

                chunks.replace(
                    db, self._id, "translation", translation_chunks(db, self._id, self._settings.chunk_target_s)
                )
        self._facts["chunks"] = len(made)

    def _embed(self) -> None:
        def finish(db: Connection) -> None:
            videos.set_stage(db, self._id, Stage.EMBEDDED)

        with self._shared.turn_to_embed:
            self._facts["model"] = make_searchable(self._settings, self._id, self._progress, finish)
