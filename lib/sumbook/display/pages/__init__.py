"""The tables and figures that one page alone shows, in a file named for that page."""
