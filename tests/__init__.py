"""A package, or the `tests` that an older IPython puts on the path would be imported for it."""
