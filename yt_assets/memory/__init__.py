"""Notes and handoffs shared between assistants."""
