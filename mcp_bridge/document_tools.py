"""Tools for documents and media."""
