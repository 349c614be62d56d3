"""Speed and quality, beside yt-mem-ai. docs/benchmarks.md has the commands and the figures."""
