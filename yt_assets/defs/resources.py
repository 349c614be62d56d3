"""What the assets work with. Each resource follows the settings as they stand when it is used."""

from contextlib import AbstractContextManager

import dagster as dg
from pydantic import Field

from yt_assets import settings
from yt_assets.defs.history import processes
from yt_assets.library.database import Connection, open_library
from yt_assets.records import Progress
from yt_assets.search import embedding
from yt_assets.settings import Settings
from yt_assets.sources.registry import Sources
from yt_assets.speech.transcriber import Transcriber


class _FromSettings(dg.ConfigurableResource):  # type: ignore[type-arg]
    @property
    def settings(self) -> Settings:
        """A field that the run's config fills takes the place of the setting with its name."""
        return settings.load().model_copy(update=self.model_dump(exclude_none=True))


class LibraryResource(_FromSettings):
    """The home and its DuckDB library."""

    def setup_for_execution(self, context: dg.InitResourceContext) -> None:
        if context.instance and context.run:  # every run uses this resource, wherever it was started
            context.instance.add_run_tags(context.run.run_id, processes.tags_for(context.run.run_id))

    def open(self) -> AbstractContextManager[Connection]:
        """One brief transaction."""
        return open_library(self.settings.home)


class SourcesResource(_FromSettings):
    """The places that videos come from."""

    caption_langs: str | None = Field(default=None, description="In place of YT_CAPTION_LANGS.")

    def connect(self, *, bulk: bool = False, background: bool = False) -> Sources:
        return Sources(self.settings, bulk=bulk, background=background)


class SpeechResource(_FromSettings):
    """Speech recognition, on this machine or on the cluster."""

    def transcriber(self, *, background: bool) -> Transcriber:
        return Transcriber(self.settings, background)


class EmbedderResource(_FromSettings):
    """The embedding model that the library uses."""

    def preload(self) -> None:
        """Start loading the model, which takes about as long as a download."""
        embedding.preload(self.settings)

    def make_searchable(self, video_id: str, progress: Progress) -> None:
        embedding.make_searchable(self.settings, video_id, progress)
