"""Proves that each part works by using it."""
