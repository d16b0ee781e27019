"""Building the web site: copy the sources, execute the notebooks, run Jupyter Book.

All work is done in a fresh temporary folder. So the checkout's notebooks stay free of outputs,
nothing is left from an earlier build, and several builds can run at once.
"""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
from nbformat.v4 import new_markdown_cell, new_notebook
from sphinx_external_toc.parsing import parse_toc_yaml

from sumbook.errors import UserError, choose
from sumbook.site import vendor

SOURCES = ("_config.yml", "_toc.yml", "README.md", "book", "lib", "benchmarks")
NOTEBOOKS_AT_ONCE = 2
MARKER = ".sumbook-site"  # says that a folder is ours to empty
COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def build(root: Path, out: Path, only: Sequence[str] | None = None) -> list[Path]:
    """Build the book in `root` into `out`. Return the front page, or the pages in `only`."""
    if not (root / "_toc.yml").is_file():
        raise UserError("Building the book needs a checkout of the repository, with its _toc.yml.")
    if out.exists() and any(out.iterdir()) and not (out / MARKER).exists():
        raise UserError(f"{out} holds files that a build would erase. Name a new or empty folder.")
    pages = table_of_contents(root)
    named = {Path(page).name: page for page in pages}
    wanted = [named[choose("page", name, named)] for name in dict.fromkeys(only or named)]
    if missing := [page for page in wanted if not source_of(root, page)]:
        raise UserError(f"_toc.yml lists pages that do not exist: {', '.join(missing)}.")

    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary).resolve()
        stage = scratch / "stage"
        copy_sources(root, stage)
        vendor.install(stage / "book/vendor.toml", stage / "book/_static/vendor")
        for page in set(pages) - set(wanted):
            reduce_to_outline(stage, page)
        notebooks = [f"{page}.ipynb" for page in wanted if (stage / f"{page}.ipynb").exists()]
        with ThreadPoolExecutor(NOTEBOOKS_AT_ONCE) as pool:
            outcomes = pool.map(lambda name: execute(stage, name, scratch), notebooks)
            if failures := [failure for failure in outcomes if failure]:
                raise UserError("\n\n".join(failures))
        html = run_sphinx(stage)
        refuse_machine_paths(
            html, [root, scratch, Path.home(), Path(sysconfig.get_path("purelib"))]
        )
        replace_site(html, out)
    return [out / f"{page}.html" for page in wanted] if only else [out / "index.html"]


def table_of_contents(root: Path) -> list[str]:
    """Each page's path from `root`, without its suffix."""
    return [re.sub(r"\.(md|ipynb)$", "", page) for page in parse_toc_yaml(root / "_toc.yml")]


def source_of(root: Path, page: str) -> Path | None:
    files = (root / f"{page}{suffix}" for suffix in (".ipynb", ".md"))
    return next((file for file in files if file.is_file()), None)


def copy_sources(root: Path, stage: Path) -> None:
    stage.mkdir()
    for name in SOURCES:
        if (root / name).is_dir():
            shutil.copytree(root / name, stage / name, ignore=shutil.ignore_patterns("__pycache__"))
        elif (root / name).is_file():
            shutil.copy(root / name, stage)


def reduce_to_outline(stage: Path, page: str) -> None:
    """Leave only what other pages link to: headings, labels and the bibliography."""
    source = source_of(stage, page)
    text = source.read_text("utf-8") if source else f"# {Path(page).name}"
    if "```{bibliography}" in text:
        return
    # A link may give a page's suffix, and a chapter that is not yet written will be a notebook.
    target = source or stage / f"{page}{'.ipynb' if 'chapters' in Path(page).parts else '.md'}"
    if source and source.suffix == ".ipynb":
        cells = nbformat.reads(text, as_version=4).cells
        text = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    prose = re.sub(r"(?ms)^(`{3,}).*?^\1", "", text)  # a comment in code is not a heading
    kept = re.findall(r"(?m)^(?:#+ .+|\(\S+\)=)$", prose)
    outline = "\n\n".join([*kept, "This page was left out of the build.\n"])
    if target.suffix == ".ipynb":
        outline = nbformat.writes(new_notebook(cells=[new_markdown_cell(outline)]))
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(outline, "utf-8")


def execute(stage: Path, name: str, scratch: Path) -> str | None:
    """Execute a staged notebook in place, in a folder of its own. Return what went wrong."""
    started = time.monotonic()
    folder = Path(tempfile.mkdtemp(dir=scratch))
    notebook = nbformat.read(stage / name, as_version=4)
    nbformat.write(notebook, folder / "in.ipynb")
    command = [sys.executable, "-m", "papermill", "in.ipynb", "out.ipynb", "--no-progress-bar"]
    if any(has_tag(cell, "parameters") and "output_dir" in cell.source for cell in notebook.cells):
        command += ["-p", "output_dir", f"runs/{Path(name).stem}"]
    done = run_quietly(command, folder, kernel_environment(scratch))
    if (folder / "out.ipynb").exists():
        notebook = without_run_details(nbformat.read(folder / "out.ipynb", as_version=4))
    if done.returncode:
        return f"{name} failed{first_error(notebook) or ':' + os.linesep + done.stdout[-2000:]}"
    nbformat.write(notebook, stage / name)
    print(f"executed {name} in {time.monotonic() - started:.0f} s", file=sys.stderr)
    return None


def kernel_environment(scratch: Path) -> dict[str, str]:
    """One thread, no corpus, and this Python's commands first for a cell that uses the shell."""
    environment = {
        **os.environ,
        **{f"{library}_NUM_THREADS": "1" for library in ("OMP", "MKL", "OPENBLAS")},
        "SUMBOOK_DATA": str(scratch / "no-corpora"),
        "SUMBOOK_CACHE": str(scratch / "cache"),
        "TMPDIR": str(scratch),
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()]),
    }
    environment.pop("MPLBACKEND", None)  # any backend but the kernel's own draws nothing
    return environment


def has_tag(cell: nbformat.NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", [])


def without_run_details(notebook: nbformat.NotebookNode) -> nbformat.NotebookNode:
    """Drop papermill's cells and notes, and standard error. Readers can download the notebook."""
    added = ("injected-parameters", "papermill-error-cell-tag")
    notebook.cells = [cell for cell in notebook.cells if not any(has_tag(cell, t) for t in added)]
    notebook.metadata.pop("papermill", None)
    for cell in notebook.cells:
        cell.metadata.pop("papermill", None)
        cell.metadata.pop("execution", None)
        if "outputs" in cell:
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
    return notebook


def first_error(notebook: nbformat.NotebookNode) -> str | None:
    for number, cell in enumerate(notebook.cells, 1):
        for output in cell.get("outputs", []):
            if output.output_type == "error" and not has_tag(cell, "raises-exception"):
                traceback = COLOUR.sub("", "\n".join(output.traceback))
                return f" in cell {number} with {output.ename}: {output.evalue}\n{traceback}"
    return None


def run_sphinx(stage: Path) -> Path:
    print("building the pages", file=sys.stderr)
    program = "from jupyter_book.cli.main import main; main()"
    command = [sys.executable, "-c", program, "build", ".", "-W", "-n", "--keep-going", "-q"]
    done = run_quietly(command, stage, dict(os.environ))
    if done.returncode:
        log = COLOUR.sub("", done.stdout).replace(f"{stage}{os.sep}", "")
        raise UserError(f"Sphinx found problems, and a warning counts as an error:\n{log.strip()}")
    return stage / "_build" / "html"


def run_quietly(
    command: list[str], folder: Path, environment: dict[str, str]
) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command,
        cwd=folder,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
    )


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
