"""Where videos come from: YouTube, local files and subscription lists."""
