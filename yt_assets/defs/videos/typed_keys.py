"""A partition key that someone typed into the UI is a request. It gives way to the ids of the videos that it names."""

from collections.abc import Iterator, Sequence

import dagster as dg

from yt_assets.defs.history import event_store
from yt_assets.defs.resources import LibraryResource, SourcesResource
from yt_assets.defs.videos import partitions
from yt_assets.errors import FailureKind, UsageError
from yt_assets.ingest.requests import request
from yt_assets.library import videos
from yt_assets.records import Outcome, Stage

Named = dict[str, list[str]]  # the ids of the videos that each key stands for


def resolve_keys(
    context: dg.AssetExecutionContext, library: LibraryResource, sources: SourcesResource
) -> tuple[Named, list[Outcome]]:
    """Also returns the keys that could not be read."""
    named, settings = {key: [key] for key in context.partition_keys}, library.settings
    with library.open() as db:
        known = videos.find(db, list(named))
    if len(known) == len(named) or partitions.FROM_QUEUE.items() <= context.run.tags.items():
        return named, []
    unreadable: list[Outcome] = []
    for key in [key for key in named if key not in known]:
        try:
            requested = request(settings, sources.connect(), [key])
            named[key], unreadable = requested.ids, unreadable + requested.unreadable
        except UsageError as error:
            named[key], unreadable = [], [*unreadable, Outcome.failed(key, FailureKind.PERMANENT, str(error))]
    added = [video_id for video_id in ids_of(named) if video_id not in named]
    partitions.register(context.instance, settings.home, added)
    event_store.plan(context, added)
    if not partitions.is_backfill(context.run):
        partitions.unregister(settings.home, [key for key, ids in named.items() if key not in ids])
    return named, unreadable


def ids_of(named: Named) -> list[str]:
    return list(dict.fromkeys(video_id for ids in named.values() for video_id in ids))


def report_to_backfill(
    context: dg.AssetExecutionContext, named: Named, outcomes: Sequence[Outcome]
) -> Iterator[dg.AssetMaterialization]:
    """A backfill fails if its keys vanish, so they get their videos' result, and `reconcile` removes them later."""
    failed = {each.video_id for each in outcomes if each.failure}
    for key, ids in named.items():
        if partitions.is_backfill(context.run) and ids and key not in ids:
            reached = {dg.AssetKey(Stage.DISCOVERED.value), *(() if failed & {*ids} else context.selected_asset_keys)}
            for asset in reached:
                yield dg.AssetMaterialization(asset, partition=key, metadata={"replaced by": " ".join(ids)})
