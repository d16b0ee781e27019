"""Finding the runs that the book lacks, and carrying them out."""
