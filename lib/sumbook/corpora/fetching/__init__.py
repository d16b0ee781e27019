"""From a public corpus's own archive to a corpus."""
