"""The way in to speech recognition. It is light to import: the models' libraries load on first use."""

from dataclasses import dataclass
from pathlib import Path

from yt_assets.records import Progress, Transcript, Video
from yt_assets.settings import Settings
from yt_assets.speech.hints import names_in
from yt_assets.speech.turns import Turn


@dataclass(frozen=True)
class Transcriber:
    settings: Settings
    background: bool = False  # nobody is waiting, so others go first

    def transcribe(self, recording: Path, video: Video, folder: Path, progress: Progress) -> Transcript:
        """What is heard is kept in `folder`, and a later call goes on from there."""
        from yt_assets.speech.recognition import run_engine, speech_in, transcribe_here
        from yt_assets.speech.words import transcript_of

        names = names_in(video.title, video.description)
        if self.settings.cluster_broker:  # it takes no turn, so that several workers are kept busy
            from yt_assets.speech.cluster.engine import Cluster

            with speech_in(recording, self.settings, None, progress) as windows:
                heard = run_engine(Cluster(self.settings, video.video_id, names), windows, folder, None, progress)
        else:
            with self._turn(progress) as turn, speech_in(recording, self.settings, turn, progress) as windows:
                heard = transcribe_here(self.settings, windows, names, folder, turn, progress)
        return transcript_of([word for words in heard for word in words])

    def detect_language(self, recording: Path, progress: Progress) -> str | None:
        """None when nobody speaks."""
        from yt_assets.speech.recognition import main_language, speech_in

        with self._turn(progress) as turn, speech_in(recording, self.settings, turn, progress) as windows:
            return main_language(self.settings, windows, progress)

    def _turn(self, progress: Progress) -> Turn:
        return Turn(self.settings.home, progress, background=self.background)
