"""Every address outside YouTube: a session that reaches only public hosts, and the sites that yt-dlp knows."""
