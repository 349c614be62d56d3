"""What keeps running: `yt-ai up`, and the worker that runs jobs."""
