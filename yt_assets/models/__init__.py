"""The per-user model cache, and the conversions that fill it."""
