"""A Sphinx extension that keeps Thebe's scripts off the pages.

Jupyter Book always loads sphinx-thebe, which adds its script twice and so raises an error in the
browser. The book has no live kernel for it to start.
"""

from typing import Any

from sphinx.application import Sphinx


def drop_thebe(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    context["script_files"][:] = [
        script
        for script in context["script_files"]
        if "thebe" not in f"{script.filename} {script.attributes}".lower()
    ]


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("html-page-context", drop_thebe, priority=900)  # after the scripts are added
    return {"parallel_read_safe": True, "parallel_write_safe": True}
