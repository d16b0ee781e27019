"""What the labs in book/labs share. Their checks are in the notebooks, and no answer is here."""
