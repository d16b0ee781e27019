"""Building the web site: copy the sources, execute the notebooks, run Jupyter Book.

All work is done in a fresh temporary folder. So the checkout's notebooks stay free of outputs,
nothing is left from an earlier build, and several builds can run at once.
"""

import os
import re
import shutil
import sys
import sysconfig
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat

from sumbook.display.published import RESULTS_VARIABLE
from sumbook.display.site import downloads, labs, vendor
from sumbook.display.site.address import Address, find_address, on_github
from sumbook.display.site.notebooks import (
    execute,
    kernel_environment,
    models_of,
    run_quietly,
)
from sumbook.display.site.pages import (
    YOUR_PAGE,
    add_your_page,
    reduce_to_outline,
    source_of,
    table_of_contents,
)
from sumbook.errors import UserError, choose
from sumbook.usertext.controls import without_controls

SOURCES = ("_config.yml", "_toc.yml", "README.md", "book", "lib", "benchmarks")
NOTEBOOKS_AT_ONCE = 2
MARKER = ".sumbook-site"  # says that a folder is ours to empty
STAGED = "SUMBOOK_STAGED"  # without this variable, book/_ext/staged_only.py stops Sphinx


def build(
    root: Path, out: Path, only: Sequence[str] | None = None, results: Path | None = None
) -> list[Path]:
    """Build the book in `root` into `out`, with a reader's `results` if any. Return the front
    page, or the pages in `only`."""
    if not (root / "_toc.yml").is_file():
        raise UserError("Building the book needs a checkout of the repository, with its _toc.yml.")
    if out.exists() and any(out.iterdir()) and not (out / MARKER).exists():
        raise UserError(f"{out} holds files that a build would erase. Name a new or empty folder.")
    pages = table_of_contents(root)
    yours = [YOUR_PAGE] if results else []
    named = {Path(page).name: page for page in (*pages, *yours)}
    wanted = [named[choose("page", name, named)] for name in dict.fromkeys(only or named)]
    if missing := [page for page in wanted if page in pages and not source_of(root, page)]:
        raise UserError(f"_toc.yml lists pages that do not exist: {', '.join(missing)}.")
    address = find_address(root)

    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary).resolve()
        stage = scratch / "stage"
        copy_sources(root, stage)
        environment = kernel_environment(scratch)
        if results:
            environment[RESULTS_VARIABLE] = str(add_your_page(stage, results, scratch / "yours"))
        vendor.install(stage / "book/vendor.toml", stage / "book/_static/vendor")
        for page in {*pages, *yours} - set(wanted):
            reduce_to_outline(stage, page)
        notebooks = [f"{page}.ipynb" for page in wanted if (stage / f"{page}.ipynb").exists()]
        with ThreadPoolExecutor(NOTEBOOKS_AT_ONCE) as pool:
            outcomes = pool.map(lambda name: execute(stage, name, scratch, environment), notebooks)
            if failures := [failure for failure in outcomes if failure]:
                raise UserError("\n\n".join(failures))
        export_models(stage, notebooks, environment)
        html = make_site(stage, notebooks, address, downloads.make_wheel(root, scratch / "wheel"))
        folders = [scratch, Path(sysconfig.get_path("purelib"))]
        # A reader's records may name their own files, in the command that reruns them.
        refuse_machine_paths(html, folders if results else [root, Path.home(), *folders])
        replace_site(html, out)
    return [out / f"{page}.html" for page in wanted] if only else [out / "index.html"]


def copy_sources(root: Path, stage: Path) -> None:
    stage.mkdir()
    for name in SOURCES:
        if (root / name).is_dir():
            shutil.copytree(root / name, stage / name, ignore=shutil.ignore_patterns("__pycache__"))
        elif (root / name).is_file():
            shutil.copy(root / name, stage)


def export_models(stage: Path, notebooks: list[str], environment: dict[str, str]) -> None:
    """Convert, for the browser, the committed weights that a page's "Try it" box asks for."""
    if not (wanted := sorted({model for name in notebooks for model in models_of(stage / name)})):
        return
    print("exporting the models", file=sys.stderr)
    command = [sys.executable, "-m", "sumbook.display.browser", "book/_static/try/models", *wanted]
    done = run_quietly(command, stage, environment)
    if done.returncode:
        raise UserError(f"The models could not be exported:\n{done.stdout[-2000:].strip()}")


def make_site(stage: Path, notebooks: list[str], address: Address, wheel: Path) -> Path:
    """The pages, and what they offer for download. Returns the folder that holds them."""
    alone = {}
    for name in notebooks:
        download = labs.hand_out if labs.is_lab(name) else downloads.standalone
        alone[name] = download(stage, name, address, wheel.name)
    chapters = [name for name in notebooks if Path(name).parent.name in ("chapters", "labs")]
    for name in chapters:
        downloads.add_buttons(stage, name, address, wheel.name)
    html = run_sphinx(stage)
    shutil.move(wheel, html)
    for name, notebook in alone.items():
        nbformat.write(notebook, html / downloads.SOURCES / name)
    if on_github(address.repository):
        (html / downloads.COLAB).mkdir()
        for name in chapters:
            shutil.copy(html / downloads.SOURCES / name, html / downloads.COLAB)
    return html


def run_sphinx(stage: Path) -> Path:
    print("building the pages", file=sys.stderr)
    program = "from jupyter_book.cli.main import main; main()"
    command = [sys.executable, "-c", program, "build", ".", "-W", "-n", "--keep-going", "-q"]
    done = run_quietly(command, stage, {**os.environ, STAGED: "1"})
    if done.returncode:
        log = without_controls(done.stdout).replace(f"{stage}{os.sep}", "")
        raise UserError(f"Sphinx found problems, and a warning counts as an error:\n{log.strip()}")
    return stage / "_build" / "html"


def refuse_machine_paths(html: Path, folders: list[Path]) -> None:
    """Fail if a page shows one of `folders`. A checkout at /book must not match ../book."""
    names = "|".join(re.escape(str(folder)) for folder in folders if folder != folder.parent)
    pattern = re.compile(rf"(?:(?<![\w.<+/-])|(?<=\\n)|(?<=file://))(?:{names})(?![\w.-])[\w./-]*")
    for page in sorted([*html.rglob("*.html"), *html.rglob("*.ipynb")], key=lambda p: p.suffix):
        if found := pattern.search(page.read_text("utf-8")):
            raise UserError(
                f"{page.relative_to(html)} shows a path of this machine, {found[0]}. "
                "Show a relative path or a file's name instead."
            )


def replace_site(html: Path, out: Path) -> None:
    """Hidden entries stay, since a published site may be a Git work tree."""
    out.mkdir(parents=True, exist_ok=True)
    (out / MARKER).touch()
    for entry in out.glob("[!.]*"):
        if entry.is_dir() and not entry.is_symlink():
            shutil.rmtree(entry)
        else:
            entry.unlink()
    shutil.copytree(html, out, dirs_exist_ok=True)
