"""Telling a notebook that runs unattended from one that a person is working in."""

import sys


def under_papermill() -> bool:
    """Or under the book's build. Neither lets the kernel ask for input, as Jupyter and Colab do."""
    return _may_ask_for_input() is False


def attended() -> bool:
    """Whether a person is running this cell, in Jupyter or Colab."""
    return _may_ask_for_input() is True


def _may_ask_for_input() -> bool | None:
    """None outside a notebook."""
    ipython = sys.modules.get("IPython")  # a kernel has imported it, and a command need not
    kernel = getattr(ipython and ipython.get_ipython(), "kernel", None)
    return kernel.get_parent().get("content", {}).get("allow_stdin") if kernel else None
