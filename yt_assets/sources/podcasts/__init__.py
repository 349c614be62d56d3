"""Podcasts: their feeds, and their episodes as videos."""
