"""What passes through the shared folder: a recording on its way to a worker, and the transcript on its way back."""

import hashlib
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pydantic import TypeAdapter

from yt_assets.errors import YtError
from yt_assets.files import write_atomically
from yt_assets.records import Transcript
from yt_assets.settings import Settings

_TRANSCRIPT = TypeAdapter(Transcript)


@dataclass(frozen=True)
class SharedFiles:
    folder: Path
    ticket: str  # stands for the recording and the model, so that no other's transcript is taken for theirs

    @classmethod
    def named(cls, settings: Settings, video_id: str, ticket: str) -> Self:
        check_shared_folder(settings)
        folder = settings.shared_folder_of(video_id)
        assert folder
        return cls(folder, ticket)

    @classmethod
    def holding(cls, settings: Settings, video_id: str, recording: Path) -> Self:
        with recording.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256")
        digest.update(f"{video_id} {settings.whisper_model}".encode())
        parcel = cls.named(settings, video_id, digest.hexdigest()[:24])
        if not (parcel.recording.exists() and parcel.recording.stat().st_size == recording.stat().st_size):
            parcel.folder.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(recording, parcel.recording)
        return parcel

    @property
    def recording(self) -> Path:
        return self.folder / f"{self.ticket}.recording"

    @property
    def _result(self) -> Path:
        return self.folder / f"{self.ticket}.json"

    def transcript(self) -> Transcript | None:
        try:
            return _TRANSCRIPT.validate_json(self._result.read_bytes())
        except (FileNotFoundError, ValueError):
            return None

    def deliver(self, transcript: Transcript) -> None:
        write_atomically(self._result, _TRANSCRIPT.dump_json(transcript))


def check_shared_folder(settings: Settings) -> None:
    """It is never created, since that would hide a share that is not mounted."""
    if settings.cluster_folder and not (folder := settings.in_home(settings.cluster_folder)).is_dir():
        raise YtError(f"The shared folder {folder} is not there. Mount it, or correct YT_CLUSTER_FOLDER.")
