"""Launch buttons, for a book whose _config.yml gives its repository's address.

Binder builds environment.yml, and opens the committed chapter. Colab opens a lone notebook, which
must install the library itself, and so must hold the address. The build writes those copies into
the site, and the publishing workflow pushes them to a branch, where Colab can read them.
"""

import html
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import nbformat
import yaml
from nbformat.v4 import new_code_cell, new_markdown_cell

from sumbook.errors import UserError

FOLDER = "colab"  # in the site; the branch has the same name
ADDRESS = re.compile(r"https://[\w.-]+(:\d+)?(/[\w.~-]+)+", re.ASCII)
INSTALL = """\
# Where Sumbook is not installed, as on Colab, install it.
import importlib.util

if not importlib.util.find_spec("sumbook"):
    %pip install --quiet "sumbook @ git+{url}@{branch}"\
"""


@dataclass(frozen=True)
class Repository:
    url: str
    branch: str

    def links(self, notebook: str) -> dict[str, str]:
        """Colab reads from no Git host but GitHub."""
        version = f"{quote(self.branch, safe='')}?urlpath=lab/tree/{notebook}"
        if not (on_github := re.fullmatch(r"https://github\.com/(.+)", self.url, re.IGNORECASE)):
            return {"Binder": f"https://mybinder.org/v2/git/{quote(self.url, safe='')}/{version}"}
        copy = f"{on_github[1]}/blob/{FOLDER}/{Path(notebook).name}"
        return {
            "Colab": f"https://colab.research.google.com/github/{copy}",
            "Binder": f"https://mybinder.org/v2/gh/{on_github[1]}/{version}",
        }


def repository(config: Path) -> Repository | None:
    try:
        settings = yaml.safe_load(config.read_bytes()).get("repository") or {}
        url = str(settings.get("url") or "").strip().rstrip("/").removesuffix(".git")
    except yaml.YAMLError as error:
        raise UserError(f"{config.name} is not valid YAML: {error}") from None
    except AttributeError:
        raise UserError(f"{config.name} needs `repository:`, with `url:` under it.") from None
    if not url:
        return None
    if not ADDRESS.fullmatch(url):
        raise UserError(
            f"The repository's url in {config.name} must have the form https://HOST/OWNER/NAME, "
            "with no user name or password."
        )
    branch = str(settings.get("branch") or "main")
    if not re.fullmatch(r"[\w./-]+", branch, re.ASCII):
        raise UserError(f"The repository's branch in {config.name} cannot be {branch!r}.")
    return Repository(url, branch)


def equip(stage: Path, name: str, repository: Repository) -> None:
    """Give a staged chapter its installing cell and its buttons, and write its copy for Colab."""
    notebook = nbformat.read(stage / name, as_version=4)
    kinds = [cell.cell_type for cell in notebook.cells]
    first = kinds.index("code") if "code" in kinds else len(kinds)
    install = INSTALL.format(url=repository.url, branch=repository.branch)
    notebook.cells.insert(first, new_code_cell(install, metadata={"tags": ["hide-input"]}))
    (stage / FOLDER).mkdir(exist_ok=True)
    nbformat.write(notebook, stage / FOLDER / Path(name).name)

    buttons = " ".join(
        f'<a href="{html.escape(link)}">Open in {service}</a>'
        for service, link in repository.links(name).items()
    )
    notebook.cells.insert(first, new_markdown_cell(f'<p class="sumbook-launch">{buttons}</p>'))
    nbformat.write(notebook, stage / name)
