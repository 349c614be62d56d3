"""Dagster's entry point."""

from yt_assets.pipeline.graph import defs

__all__ = ["defs"]
