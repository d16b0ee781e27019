"""Telling a notebook that runs unattended from one that a person is working in."""

import sys


def under_papermill() -> bool:
    """Or under the book's build. Neither lets the kernel ask for input, as Jupyter and Colab do."""
    ipython = sys.modules.get("IPython")  # a kernel has imported it, and a command need not
    kernel = getattr(ipython and ipython.get_ipython(), "kernel", None)
    return kernel is not None and kernel.get_parent().get("content", {}).get("allow_stdin") is False
