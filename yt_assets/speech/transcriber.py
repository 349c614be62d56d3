"""The one way to have a recording heard."""

from dataclasses import dataclass
from pathlib import Path

from yt_assets.records import Progress, Transcript, Video
from yt_assets.settings import Settings


@dataclass(frozen=True)
class Transcriber:
    settings: Settings
    background: bool = False  # nobody is waiting, so others go first

    def transcribe(self, recording: Path, video: Video, folder: Path, progress: Progress) -> Transcript:
        """What is heard is kept in `folder`, and a later call goes on from there."""
        if self.settings.cluster_broker:
            from yt_assets.speech.cluster import dispatch

            return dispatch.transcribe(recording, video.video_id, self.settings, progress)
        from yt_assets.speech.whisper import transcribe

        return transcribe(recording, self.settings, folder, progress)

    def detect_language(self, recording: Path, progress: Progress) -> str | None:
        from yt_assets.speech.whisper import detect_language

        return detect_language(recording, self.settings, progress)
