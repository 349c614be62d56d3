"""What the `downloaded` stage leaves on disk for the `transcribed` stage, and how each kind is read."""

import shutil
from functools import cache
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from yt_assets.errors import FailureKind, NoCaptionsError, SourceError
from yt_assets.files import write_atomically
from yt_assets.records import Method, Progress, Transcript, TranscriptSource
from yt_assets.settings import Settings
from yt_assets.sources import files
from yt_assets.sources.youtube import tracks
from yt_assets.sources.youtube import video as youtube
from yt_assets.sources.youtube.connection import Connection
from yt_assets.transcripts.captions import parse_captions, read_subtitle_file

_RECEIPT = "download.json"


class Download(BaseModel):
    path: Path
    source: TranscriptSource
    lang: str | None = None

    @classmethod
    def left_by_earlier_run(cls, settings: Settings, video_id: str) -> Self | None:
        try:
            download = cls.model_validate_json((folder_of(settings, video_id) / _RECEIPT).read_bytes())
        except (OSError, ValueError):
            return None
        return download if download.path.is_file() else None

    def keep(self, settings: Settings, video_id: str) -> None:
        write_atomically(folder_of(settings, video_id) / _RECEIPT, self.model_dump_json())

    def suits(self, method: Method) -> bool:
        return method == "auto" or (method == "whisper") == (self.source == "whisper")

    def transcribe(self, settings: Settings, video_id: str, progress: Progress) -> Transcript:
        if self.source == "whisper" and settings.cluster_broker:
            from yt_assets.speech.cluster import dispatch

            return dispatch.transcribe(self.path, video_id, settings, progress)
        if self.source == "whisper":
            from yt_assets.speech.whisper import transcribe

            return transcribe(self.path, settings, folder_of(settings, video_id), progress)
        if self.source == "subtitle file":
            return read_subtitle_file(self.path)
        if not (cues := parse_captions(self.path.read_text("utf-8"))):
            raise SourceError(FailureKind.RETRY, "The caption track is empty. Try again later, or use --whisper.")
        return Transcript(cues, self.lang, self.source)


def folder_of(settings: Settings, video_id: str) -> Path:
    return settings.in_home(settings.downloads_dir) / video_id


def discard(settings: Settings, video_id: str) -> None:
    for folder in filter(None, (folder_of(settings, video_id), settings.shared_folder_of(video_id))):
        shutil.rmtree(folder, ignore_errors=True)


def from_file(path: Path, method: Method) -> Download:
    if not path.is_file():
        raise SourceError(FailureKind.PERMANENT, f"{path} is no longer there. Fetch it from its new place.")
    if files.is_subtitle_file(path):
        return Download(path=path, source="subtitle file")
    if method == "captions":
        raise NoCaptionsError
    return Download(path=path, source="whisper")


def from_youtube(connection: Connection, info: tracks.Info, method: Method, progress: Progress) -> Download:
    settings = connection.settings
    folder = folder_of(settings, info["id"])

    @cache
    def audio() -> Path:
        return youtube.download_audio(connection, info, folder, progress)

    def listen() -> str | None:
        from yt_assets.speech.whisper import detect_language

        return None if method == "captions" else detect_language(audio(), settings, progress)

    if method != "whisper":
        if track := tracks.choose_track(info, settings.caption_langs.replace(",", " ").split(), listen):
            path = folder / "captions.json3"
            write_atomically(path, youtube.download_captions(connection, track))
            return Download(
                path=path, source="human captions" if track.human else "automatic captions", lang=track.lang
            )
        youtube.check_no_captions_withheld(info)
    if method == "captions":
        raise NoCaptionsError
    return Download(path=audio(), source="whisper")
