"""For `ingest/downloads.py`, until it calls `Transcriber`."""

from pathlib import Path

from yt_assets.records import Progress, Stage, Transcript, Video
from yt_assets.settings import Settings
from yt_assets.speech.transcriber import Transcriber


def transcribe(recording: Path, video_id: str, settings: Settings, progress: Progress) -> Transcript:
    video = Video(video_id, None, "", "", None, None, None, None, None, None, None, Stage.DOWNLOADED, None)
    folder = settings.in_home(settings.downloads_dir) / video_id
    return Transcriber(settings).transcribe(recording, video, folder, progress)
