"""The guide's links, its length, and the commands on its pages that no build executes."""

import re
import shlex
from functools import cache
from pathlib import Path

import nbformat
import pytest
import yaml

from sumbook import __version__
from sumbook.cli import main
from sumbook.display.site.pages import source_of, table_of_contents

ROOT = Path(__file__).parents[1]
PAGES = [source_of(ROOT, page) for page in table_of_contents(ROOT)]
DOCS = [*PAGES, ROOT / "README.md", ROOT / "CHANGELOG.md"]


@cache
def text_of(path, kinds=("markdown", "code")):
    if path.suffix == ".md":
        return path.read_text("utf-8")
    cells = nbformat.read(path, as_version=4).cells
    return "\n\n".join(cell.source for cell in cells if cell.cell_type in kinds)


def anchors(path):
    prose = re.sub(r"(?ms)^(`{3,}).*?^\1", "", text_of(path, ("markdown",)))
    headings = re.findall(r"(?m)^#{1,3} (.+)", prose)
    return {"", *(re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in headings)}


@pytest.mark.parametrize("path", DOCS, ids=lambda path: path.stem)
def test_each_link_to_a_page_or_a_heading_leads_to_one(path):
    broken = []
    for name, anchor in re.findall(
        r"\]\(([\w./-]+\.(?:md|ipynb)|(?=#))#?([\w-]*)\)", text_of(path)
    ):
        target = path.parent / name if name else path
        if not target.exists() or anchor not in anchors(target):
            broken.append(f"{name}#{anchor}")
    assert broken == []


def test_the_library_s_links_into_the_guide_lead_to_a_heading():
    code = "".join(file.read_text("utf-8") for file in ROOT.glob("lib/sumbook/**/*.py"))
    links = re.findall(r"(book/guide/[\w-]+)\.html#?([\w-]*)", code)
    assert links
    for page, anchor in links:
        assert anchor in anchors(source_of(ROOT, page))


def test_the_reader_s_pages_stay_short():
    parts = yaml.safe_load((ROOT / "_toc.yml").read_text("utf-8"))["parts"]
    (guide,) = [part["chapters"] for part in parts if part["caption"] == "Guide"]
    assert sum(len(text_of(source_of(ROOT, page["file"])).split()) for page in guide) < 10_000


def test_the_changelog_opens_with_this_version():
    assert re.search(r"(?m)^## (.+)", text_of(ROOT / "CHANGELOG.md"))[1] == __version__


def test_each_command_on_using_a_model_answers(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    story = "Heavy rain closed the main harbour on Monday, officials said. It will open on Friday."
    blocks = re.findall(r"(?s)```bash\n(.*?)```", text_of(ROOT / "book/guide/models.ipynb"))
    lines = "".join(blocks).splitlines()
    assert len(lines) > 3
    for line in lines:
        echo, _, command = line.rpartition("sumbook ")
        words = shlex.split(command, comments=True) + ["input.txt"] * bool(echo)
        (name,) = [word for word in words if word.endswith(".txt")]
        Path(name).write_text(shlex.split(echo)[1] if echo else story)
        assert main(words) == 0
        assert capsys.readouterr().out.strip(), line
