"""Embedding, the derived indexes, ranking and recommendations."""
