"""Try it: the committed models, running in the reader's browser.

`boxes` writes the HTML of a page, `export` the models' files, and book/_static/try holds the
JavaScript that joins the two.
"""

from sumbook.display.browser.boxes import try_all, try_it

__all__ = ["try_all", "try_it"]
