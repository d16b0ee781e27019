"""What a reader takes away from the site: Sumbook's wheel, and notebooks that work alone.

Such a notebook has neither the library nor the book's other pages beside it. So its first cell
installs the one, and its links lead to the site for the others.
A chapter's buttons offer these, and open it in Binder or Colab.
Binder builds environment.yml, and opens the committed chapter. Colab reads a lone notebook from a
branch on GitHub, to which the publishing workflow pushes the site's folder of the same name."""

import html
import os
import posixpath
import re
import sys
from pathlib import Path
from urllib.parse import quote, urljoin

import nbformat
from mdit_py_plugins.anchors.index import slugify
from nbformat.v4 import new_code_cell

from sumbook.display.site.address import Address, on_github
from sumbook.display.site.notebooks import run_quietly
from sumbook.errors import UserError

INSTALL = """\
# @title Install Sumbook if it is missing
# A wheel beside this notebook is tried first.
import importlib.metadata
import os

if not list(importlib.metadata.distributions(name="sumbook")):
    source = "{wheel}"
    if not os.path.isfile(source):
        {otherwise}
    %pip install --quiet "{{source}}"
    importlib.invalidate_caches()
    importlib.import_module("sumbook.paths")  # if pip has failed, stop here\
"""
FOLDED = {"jupyter": {"source_hidden": True}, "cellView": "form"}  # for Jupyter, and for Colab
FROM_GIT = 'source = "git+{0.repository}@{0.branch}"'
ASK_FOR_THE_WHEEL = """\
raise FileNotFoundError(
            f"Put {source} in {os.getcwd()}, and run this cell again. "
            "On the book's site, each chapter has a button, 'Download the wheel'."
        )\
"""
OTHER_PAGE = r"(?!#|\w+:)"  # neither a place in this page, nor a whole URL
CODE = r"(?P<ticks>`+)(?s:.*?)(?P=ticks)"  # matched only so that it is passed over
MARKDOWN_LINK = re.compile(rf"{CODE}|\[(?P<text>[^\[\]]+)\]\({OTHER_PAGE}(?P<to>[^()\s]+)\)")
HTML_LINK = re.compile(rf'(?P<tag><a\b[^>]*?) href="{OTHER_PAGE}(?P<to>[^"]+)"')
HEADING = re.compile(rf"{CODE}|^#+ (?P<title>.+)", re.MULTILINE)
COLAB = "colab"  # the folder, and the branch
SOURCES = "_sources"  # where Sphinx puts what a page offers for download


def make_wheel(root: Path, folder: Path) -> Path:
    command = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", str(folder)]
    done = run_quietly(command, root, dict(os.environ))
    if done.returncode:
        raise UserError(f"The wheel could not be built:\n{done.stdout[-2000:].strip()}")
    (wheel,) = folder.glob("*.whl")
    return wheel


def installing_cell(address: Address, wheel: str) -> str:
    otherwise = FROM_GIT.format(address) if address.repository else ASK_FOR_THE_WHEEL
    return INSTALL.format(wheel=wheel, otherwise=otherwise)


def standalone(root: Path, name: str, address: Address, wheel: str) -> nbformat.NotebookNode:
    """The notebook `name`, to be opened anywhere."""
    notebook = nbformat.read(root / name, as_version=4)
    mend_links(notebook, address.site and f"{address.site}/{name}")
    if any(cell.cell_type == "code" for cell in notebook.cells):
        notebook.cells.insert(0, new_code_cell(installing_cell(address, wheel), metadata=FOLDED))
    return notebook


def mend_links(notebook: nbformat.NotebookNode, online: str = "") -> None:
    """For a notebook away from the book. A link to another page starts from `online`, this page's
    URL, or becomes plain text if that is not known."""

    def url(link: re.Match[str]) -> str:
        page = re.sub(r"\.(md|ipynb)(?=#|$)", ".html", link["to"])
        return urljoin(online, page)

    def in_markdown(link: re.Match[str]) -> str:
        if not link["to"]:
            return link[0]
        return f"[{link['text']}]({url(link)})" if online else link["text"]

    def in_html(link: re.Match[str]) -> str:
        return f'{link["tag"]} href="{url(link)}"' if online else link["tag"]

    prose = [cell for cell in notebook.cells if cell.cell_type == "markdown"]
    linked = {slug for cell in prose for slug in re.findall(r"\]\(#(.+?)\)", cell.source)}
    for cell in notebook.cells:
        for data in (output.get("data", {}) for output in cell.get("outputs", [])):
            for kind in data.keys() & {"text/html", "text/markdown"}:
                linked.update(re.findall(r'href="#(.+?)"', data[kind]))
                data[kind] = HTML_LINK.sub(in_html, data[kind])
    for cell in prose:
        mended = HTML_LINK.sub(in_html, MARKDOWN_LINK.sub(in_markdown, cell.source))
        cell.source = with_anchors(mended, linked)


def with_anchors(markdown: str, linked: set[str]) -> str:
    """Jupyter and Colab do not name a heading as the site does, so a linked one gets that name."""

    def anchored(heading: re.Match[str]) -> str:
        slug = slugify(heading["title"] or "")
        return f'<a name="{slug}" id="{slug}"></a>\n\n' * (slug in linked) + heading[0]

    return HEADING.sub(anchored, markdown)


def services(name: str, address: Address) -> dict[str, str]:
    """The link that opens the notebook `name` in each service that can reach it."""
    if not address.repository:
        return {}
    version = f"{quote(address.branch, safe='')}?urlpath=lab/tree/{name}"
    if not (project := on_github(address.repository)):
        repository = quote(address.repository, safe="")
        return {"Binder": f"https://mybinder.org/v2/git/{repository}/{version}"}
    copy = f"{project}/blob/{COLAB}/{Path(name).name}"
    return {
        "Colab": f"https://colab.research.google.com/github/{copy}",
        "Binder": f"https://mybinder.org/v2/gh/{project}/{version}",
    }


def add_buttons(stage: Path, name: str, address: Address, wheel: str) -> None:
    """They follow the staged chapter's first line, which is its title."""
    top = posixpath.relpath(".", posixpath.dirname(name))
    buttons = [
        f'<a href="{html.escape(link)}">Open in {service}</a>'
        for service, link in services(name, address).items()
        if service != "Binder" or "chapters" in Path(name).parts  # a lab's source has solutions
    ]
    buttons.append(f'<a href="{top}/{SOURCES}/{name}" download>Download the notebook</a>')
    buttons.append(f'<a href="{top}/{wheel}" download>Download the wheel</a>')

    notebook = nbformat.read(stage / name, as_version=4)
    title, _, opening = notebook.cells[0].source.partition("\n")
    row = f'<p class="sumbook-launch">{" ".join(buttons)}</p>'
    notebook.cells[0].source = f"{title}\n\n{row}\n\n{opening}"
    nbformat.write(notebook, stage / name)
