"""Markdown to PDF. A document reaches Typst as data and never as source, so it can run no code."""
