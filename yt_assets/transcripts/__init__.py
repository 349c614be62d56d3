"""From captions or audio to timed sentences and chunks."""
