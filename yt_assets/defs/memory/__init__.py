"""The assistants' shared memory."""
