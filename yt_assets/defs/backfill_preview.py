"""Mends the preview of "Materialize all". The UI asks for it with no partition names, on which Dagster fails."""

import time
from collections.abc import Sequence
from typing import Any

from dagster._core.execution.asset_backfill import AssetBackfillData
from dagster_graphql.implementation.execution import backfill


def _data_for(graph: Any, selection: Any, names: Sequence[str], instance: Any) -> AssetBackfillData:
    return AssetBackfillData.from_asset_partitions(graph, names or None, selection, instance, time.time(), not names)


def take_no_names_as_all() -> None:
    backfill.create_asset_backfill_data_from_asset_partitions = _data_for  # type: ignore[attr-defined,assignment]
