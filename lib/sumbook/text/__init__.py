"""From raw text to word ids."""
