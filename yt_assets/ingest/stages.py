"""The stages of a video after `discovered`. Each is atomic, and repeating one is harmless."""

from dataclasses import replace

from yt_assets.errors import FailureKind, SourceError
from yt_assets.ingest import downloads
from yt_assets.ingest.downloads import Receipt
from yt_assets.library import chunks, queue, subscriptions, subtitle_files, transcripts, translations, videos
from yt_assets.library.database import open_library
from yt_assets.library.subtitle_files import SubtitleFile
from yt_assets.records import Cue, Method, Progress, Stage, Transcript, Video
from yt_assets.settings import Settings
from yt_assets.sources.base import Download, Source
from yt_assets.sources.files import fingerprint
from yt_assets.speech.transcriber import Transcriber
from yt_assets.transcripts.captions import read_tracks
from yt_assets.transcripts.chunking import chunks_of
from yt_assets.transcripts.sentences import sentences_of


class UnwantedError(Exception):
    """The subscription's rules leave this video out."""


def download(settings: Settings, source: Source, video: Video, method: Method, progress: Progress) -> Receipt:
    """Its metadata, and its captions or else its audio. An earlier transcript stays until the new one is whole."""
    earlier = downloads.left_by_earlier_run(settings, video.video_id)
    if earlier and _suits(earlier.download, method):
        return earlier
    folder, is_new = downloads.begin(settings, video.video_id), not video.stage.reached(Stage.TRANSCRIBED)
    try:
        metadata = source.describe(video, progress)
        with open_library(settings.home) as db:
            if not (objection := subscriptions.drop_if_unwanted(db, metadata)) and is_new:
                videos.describe(db, metadata)
        if objection:
            raise UnwantedError(objection)
        receipt = Receipt(metadata, source.download(video, method, folder, progress))
    except BaseException:
        downloads.abandon(settings, video.video_id)
        raise
    downloads.keep(settings, receipt)
    if is_new:
        with open_library(settings.home) as db:
            videos.set_stage(db, video.video_id, Stage.DOWNLOADED)
    return receipt


def _suits(download: Download, method: Method) -> bool:
    return method == "auto" or ((method == "whisper") == (download.kind == "whisper") and not download.needs_language)


def transcribe(
    settings: Settings, source: Source, transcriber: Transcriber, video: Video, receipt: Receipt, progress: Progress
) -> None:
    """Its cues and word times, read from the captions or heard in the audio."""
    found, folder = receipt.download, downloads.folder_of(settings, video.video_id)
    if found.needs_language:
        spoken = transcriber.detect_language(found.path, progress) or ""
        found = source.download(video, "auto", folder, progress, spoken)
    read = SubtitleFile()
    try:
        if found.kind == "subtitle file" and found.path.parent != folder:  # the user's own
            with open_library(settings.home) as db:
                encoding = subtitle_files.get(db, video.video_id).encoding
            read = SubtitleFile(found.path.name, fingerprint(found.path), encoding)
        if found.kind == "whisper":
            transcript = transcriber.transcribe(found.path, video, folder, progress)
        else:
            transcript = _read_captions(found, read.encoding)
        _store(settings, replace(receipt, download=found), transcript, read)
    except SourceError:
        downloads.discard(settings, video.video_id)  # it would fail in the same way again
        raise
    downloads.discard(settings, video.video_id)


def _read_captions(found: Download, encoding: str | None) -> Transcript:
    if not (tracks := read_tracks(found.path, found.lang, encoding)):
        raise SourceError(FailureKind.RETRY, "The caption track is empty. Try again later, or ask for Whisper.")
    return replace(next((each for each in tracks if each.lang == found.lang), tracks[0]), source=found.kind)


def _translated_cues(found: Download, encoding: str | None) -> list[Cue]:
    if not found.translation:
        return []
    lang, path = found.translation
    tracks = read_tracks(path, lang, encoding if path.parent == found.path.parent else None)
    return next((each.cues for each in tracks if each.lang == lang), [])


def _store(settings: Settings, receipt: Receipt, transcript: Transcript, read: SubtitleFile) -> None:
    metadata, video_id = receipt.metadata, receipt.metadata.video_id
    if transcript.cues and not metadata.duration_s:
        metadata = replace(metadata, duration_s=round(transcript.cues[-1].end_s))
    translated = _translated_cues(receipt.download, read.encoding)
    with open_library(settings.home) as db:
        if not transcript.cues and (earlier := transcripts.as_heard(db, video_id)) and earlier.cues:
            raise SourceError(FailureKind.PERMANENT, "No speech was heard, so the earlier transcript is kept.")
        videos.set_stage(db, video_id, Stage.TRANSCRIBED)
        videos.describe(db, metadata)
        transcripts.replace(db, video_id, transcript)
        if transcript.cues and receipt.download.translation:
            from yt_assets.subtitles import human_tracks  # few videos have one, and it is slow to load

            human_tracks.store(db, video_id, receipt.download.translation[0], translated)
        if metadata.fingerprint:
            subtitle_files.put(db, video_id, read)
        queue.clear(db, video_id)


def chunk(settings: Settings, video_id: str) -> bool:
    """Its sentences in the groups that are searched. Says whether the library held other groups, or none."""
    with open_library(settings.home) as db:
        video, transcript = videos.get(db, video_id), transcripts.get(db, video_id)
        stored = [each.chunk for each in chunks.of_videos(db, [video_id])[video_id] if each.chunk.kind == "speech"]
    made = chunks_of(sentences_of(transcript.cues if transcript else []), video.chapters, settings.chunk_target_s)
    if made == stored and video.stage.reached(Stage.CHUNKED):
        return False
    with open_library(settings.home) as db:
        videos.set_stage(db, video_id, Stage.CHUNKED)
        chunks.replace(db, video_id, "speech", made)
        if made and translations.languages(db, video_id):
            from yt_assets.subtitles.script import translation_chunks  # few videos have one, and it is slow to load

            chunks.replace(db, video_id, "translation", translation_chunks(db, video_id, settings.chunk_target_s))
    return True


def discard_vectors(settings: Settings, video_id: str) -> None:
    """So that the next embedding computes them all again."""
    with open_library(settings.home) as db:
        videos.set_stage(db, video_id, Stage.CHUNKED)
        chunks.delete_vectors(db, video_id)
