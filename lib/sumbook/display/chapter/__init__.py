"""What a reader sees of their own run of a chapter: its progress, its report and its web page."""
