"""A loopback proxy that answers for YouTube from a catalogue folder. docs/development.md describes it."""
