"""Pictures and video, made with ffmpeg."""
