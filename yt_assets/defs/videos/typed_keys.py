"""A partition key that someone typed into the UI is a request. It gives way to the ids of the videos that it names."""

from collections.abc import Generator

import dagster as dg

from yt_assets.defs.resources import LibraryResource, SourcesResource
from yt_assets.defs.videos import partitions
from yt_assets.errors import FailureKind, UsageError
from yt_assets.ingest.requests import request
from yt_assets.library import videos
from yt_assets.records import Outcome


def resolve_keys(
    context: dg.AssetExecutionContext, library: LibraryResource, sources: SourcesResource
) -> Generator[dg.AssetMaterialization, None, tuple[list[str], list[Outcome]]]:
    """Returns the ids of the run's videos, and the keys that name none."""
    keys, settings = list(context.partition_keys), library.settings
    with library.open() as db:
        known = videos.find(db, keys)
    if len(known) == len(keys) or partitions.FROM_QUEUE.items() <= context.run.tags.items():
        return keys, []
    ids, unreadable = [key for key in keys if key in known], []
    for key in (key for key in keys if key not in known):
        try:
            requested = request(settings, sources.connect(), [key])
        except UsageError as error:
            unreadable.append(Outcome.failed(key, FailureKind.PERMANENT, str(error)))
            continue
        ids, unreadable = ids + requested.ids, unreadable + requested.unreadable
        context.log.info("Partitions: %s", " ".join(requested.ids))
        # A backfill fails if its keys vanish. So this one is marked as done, and `reconcile` removes it afterwards.
        if partitions.is_backfill(context.run) and requested.ids and key not in requested.ids:
            for asset in context.selected_asset_keys:
                yield dg.AssetMaterialization(asset, partition=key, metadata={"replaced by": " ".join(requested.ids)})
    partitions.register(context.instance, settings.home, ids)
    if not partitions.is_backfill(context.run):
        partitions.unregister(settings.home, [key for key in keys if key not in ids])
    return list(dict.fromkeys(ids)), unreadable
