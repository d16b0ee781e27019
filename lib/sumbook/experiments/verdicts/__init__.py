"""From records to a verdict on each claim. No PyTorch."""
