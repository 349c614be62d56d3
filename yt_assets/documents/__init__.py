"""What is written about videos: summaries and the digest."""
