"""The five stages of a video, one partition for each."""
