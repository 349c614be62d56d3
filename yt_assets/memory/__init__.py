"""Notes and handoffs shared between assistants.

The hook has 100 ms, so `hook` and all that it imports keep to light parts of the standard library.
"""
