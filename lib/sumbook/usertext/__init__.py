"""Text as people have it: their files and what they paste in, and readable summaries out."""
