"""Keeps Dagster's own records true to the library."""
