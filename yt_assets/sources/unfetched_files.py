"""A video file that the library does not hold. Its pictures need no transcript, and it need not have sound."""

from dataclasses import dataclass
from pathlib import Path

import av

from yt_assets import text
from yt_assets.containers import open_container
from yt_assets.errors import UsageError
from yt_assets.records import Progress, Stage, Video
from yt_assets.sources.files import ID_PREFIX, Files, fingerprint


@dataclass(frozen=True)
class UnfetchedFile:
    path: Path
    is_local = True
    is_only_text = False

    def as_video(self) -> Video:
        """With the id that fetching would give it."""
        try:
            with open_container(str(self.path)) as container:
                duration_s = round(container.duration / av.time_base) if container.duration else None
        except (av.FFmpegError, OSError):
            raise UsageError(f"{text.clean(self.path.name)} is not a video that can be read.") from None
        return Video(
            ID_PREFIX + fingerprint(self.path)[:12],
            text.clean(self.path.stem),
            self.path.as_uri(),
            Stage.DISCOVERED.value,
            live_status=None,
            channel_id=None,
            channel=None,
            published_at=None,
            duration_s=duration_s,
            tags=None,
            description=None,
            stage=Stage.DISCOVERED,
            failure=None,
            source=Files.name,
        )

    def sound(self, folder: Path, progress: Progress, best: bool = False) -> Path:
        return self.path

    def picture(self, folder: Path, progress: Progress, max_height: int) -> Path:
        return self.path

    def seekable_sound(self) -> str:
        return str(self.path)

    def seekable_picture(self, max_height: int) -> str:
        return str(self.path)
