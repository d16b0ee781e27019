"""Tables. `table` has the one type, and the others fill it. Those of results need no PyTorch."""
