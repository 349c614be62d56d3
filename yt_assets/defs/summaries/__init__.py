"""Summaries of videos."""
