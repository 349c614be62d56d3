"""Tools for the shared memory."""
