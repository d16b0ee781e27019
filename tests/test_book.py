"""The form of the committed notebooks."""

import ast
import builtins
import importlib
import inspect
import re
from pathlib import Path

import nbformat
import papermill
import pytest

from sumbook.cli import main
from sumbook.display.chapter.answers import SOLUTION
from sumbook.display.site.address import Address
from sumbook.display.site.downloads import standalone
from sumbook.display.site.pages import source_of, table_of_contents
from sumbook.experiments.chapter.parameters import DEFAULTS
from sumbook.papers import chapters, get_paper

ROOT = Path(__file__).parents[1]
PAGES = table_of_contents(ROOT)
CHAPTERS = [page for page in PAGES if Path(page).name in chapters()]
NOTEBOOKS = sorted([*ROOT.glob("book/*.ipynb"), *ROOT.glob("book/*/*.ipynb")])


def test_the_table_of_contents_lists_every_page():
    on_disk = {*NOTEBOOKS, *ROOT.glob("book/*.md"), *ROOT.glob("book/guide/*.md")}
    on_disk |= {*ROOT.glob("book/labs/*.md")}
    assert {source_of(ROOT, page) for page in PAGES} == on_disk


def test_every_paper_has_a_chapter():
    assert sorted(Path(page).name for page in CHAPTERS) == sorted(chapters())


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_is_committed_without_outputs(path):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    assert notebook.metadata.kernelspec.name == "python3"
    assert not {"widgets", "papermill"} & set(notebook.metadata)
    for cell in notebook.cells:
        assert not cell.get("outputs") and cell.get("execution_count") is None


@pytest.mark.parametrize("page", CHAPTERS)
def test_a_chapter_declares_the_parameters_and_checks_them_in_the_next_cell(page):
    notebook = nbformat.read(ROOT / f"{page}.ipynb", as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    (index,) = [i for i, cell in enumerate(cells) if "parameters" in cell.metadata.get("tags", [])]
    declared = {}
    exec(cells[index].source, {}, declared)
    assert declared == DEFAULTS
    assert re.search(rf'start\(\s*"{Path(page).name}",\s*globals\(\)', cells[index + 1].source)


@pytest.mark.parametrize("page", CHAPTERS)
def test_a_chapter_s_build_cell_is_the_library_s_function_with_its_own_imports(page):
    cells = nbformat.read(ROOT / f"{page}.ipynb", as_version=4).cells
    (cell,) = [cell for cell in cells if "build" in cell.metadata.get("tags", [])]
    library = importlib.import_module(f"sumbook.papers.{Path(page).name}")
    assert cell.source.endswith(inspect.getsource(library.build).rstrip())

    names = {}
    exec(cell.source, names)
    used = {node.id for node in ast.walk(ast.parse(cell.source)) if isinstance(node, ast.Name)}
    for name in used & set(vars(library)):
        assert names[name] is getattr(library, name)
    others = [other.source for other in cells if other.cell_type == "code" and other is not cell]
    assert not any(re.search(r"(import .*|def )\bbuild\b", source) for source in others)


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_has_no_directive_or_role_that_jupyter_would_show_raw(path):
    myst = re.compile(r"^\s*(?:`{3,}|:{3,})\{.*|\{[\w:-]+\}`.*|^\(\S+\)=$", re.MULTILINE)
    cells = nbformat.read(path, as_version=4).cells
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    assert myst.findall(prose) == []


@pytest.mark.parametrize("page", CHAPTERS)
def test_a_chapter_trains_its_build_cell(page):
    cells = nbformat.read(ROOT / f"{page}.ipynb", as_version=4).cells
    (built,) = [i for i, cell in enumerate(cells) if "build" in cell.metadata.get("tags", [])]
    assert any("session.run(build)" in cell.source for cell in cells[built:])


@pytest.mark.parametrize("page", CHAPTERS)
def test_papermill_recognises_every_parameter(page):
    assert set(papermill.inspect_notebook(ROOT / f"{page}.ipynb")) == set(DEFAULTS)


@pytest.mark.parametrize("chapter", chapters())
def test_a_chapter_s_citation_is_of_its_headline_variant(chapter, capsys):
    assert main(["cite", chapter]) == 0
    has_run = (ROOT / "book/results" / chapter).exists()
    expected = get_paper(chapter).headline + (") scores" if has_run else " has no")
    assert expected in " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_solution_checks_itself_and_is_folded_on_the_site_in_jupyter_and_in_colab(path):
    cells = nbformat.read(path, as_version=4).cells
    solutions = [cell for cell in cells if "solution" in cell.metadata.get("tags", [])]
    exercises = [cell for cell in cells if re.search(r"(?m)^\*\*Exercise \d", cell.source)]
    assert len(solutions) == len(exercises)
    for cell in solutions:
        nodes = list(ast.walk(ast.parse(cell.source)))
        assert any(isinstance(node, ast.Assert) for node in nodes)
        names = {node.id for node in nodes if isinstance(node, ast.Name)}
        assert not names & {"build", "session", "report", *DEFAULTS}  # these are the reader's
        assert cell.metadata.jupyter.source_hidden and cell.metadata.cellView == "form"
        assert cell.source.startswith(SOLUTION)


def cells_of(page, kind="code"):
    cells = nbformat.read(ROOT / f"{page}.ipynb", as_version=4).cells
    return [cell for cell in cells if cell.cell_type == kind]


def tagged(cell, *tags):
    return bool(set(tags) & set(cell.metadata.get("tags", [])))


def names_in(cell):
    """Those that it defines, and those that it reads."""
    defined, read = set(), set()
    for node in ast.walk(ast.parse(cell.source)):
        if isinstance(node, ast.Name):
            (read if isinstance(node.ctx, ast.Load) else defined).add(node.id)
        elif isinstance(node, ast.alias | ast.FunctionDef):
            defined.add(getattr(node, "asname", None) or node.name)
        elif isinstance(node, ast.arg):
            defined.add(node.arg)
    return defined, read


@pytest.mark.parametrize("page", [*CHAPTERS, "book/chapters/primer"])
def test_jupyter_and_colab_fold_the_code_that_the_site_hides_and_no_other(page):
    for cell in cells_of(page):
        hidden = tagged(cell, "remove-input", "remove-cell", "solution")
        in_jupyter = cell.metadata.get("jupyter", {}).get("source_hidden", False)
        assert in_jupyter == (cell.metadata.get("cellView") == "form") == hidden, cell.source


@pytest.mark.parametrize("page", CHAPTERS)
def test_a_chapter_opens_on_its_form_with_no_code_in_view(page):
    cells = cells_of(page)
    form = [cell.source for cell in cells].index(f'try_it("{Path(page).name}")')
    assert form < 5 and all(tagged(cell, "remove-input") for cell in cells[:form])


@pytest.mark.parametrize("page", CHAPTERS)
def test_an_exercise_has_its_names_without_any_solution_and_hides_its_answer(page):
    given = set(dir(builtins))
    for cell in cells_of(page):
        defined, read = names_in(cell)
        if not tagged(cell, "solution"):
            given |= defined
            continue
        assert read <= given | defined and not re.search(r"(?m)^(from|import) ", cell.source)
        assert cell.metadata.jupyter.outputs_hidden  # for a notebook that papermill executed
        last = ast.parse(cell.source).body[-1]  # only what is printed is folded
        assert not isinstance(last, ast.Expr) or ast.unparse(last).startswith("print(")
        assert "display" not in read


@pytest.mark.parametrize("page", CHAPTERS)
def test_a_chapter_s_exercises_point_to_a_lab(page):
    (intro,) = [c.source for c in cells_of(page, "markdown") if c.source.startswith("## Exercises")]
    labs = re.findall(r"\]\(\.\./(labs/.+?)\)", intro)
    assert labs and all((ROOT / "book" / lab).is_file() for lab in labs)


@pytest.mark.parametrize("site", ["", "https://example.org"])
@pytest.mark.parametrize("page", [*CHAPTERS, "book/chapters/primer"])
def test_every_link_of_a_downloaded_chapter_leads_somewhere(page, site):
    cells = standalone(ROOT, f"{page}.ipynb", Address(site=site), "sumbook.whl").cells
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    anchors = {f"#{name}" for name in re.findall(r'<a name="(.+?)"', prose)}
    assert set(re.findall(r"\]\((?!https://)(\S+?)\)", prose)) <= anchors
