"""Subtitles: sentences to translate, cues to show, and checks on both."""
