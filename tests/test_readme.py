import re
from pathlib import Path

import sumbook
from sumbook.cli import main
from sumbook.display.pages.findings import for_readme
from sumbook.paths import BOOK


def test_the_readme_s_headline_table_is_current(capsys):
    readme = (BOOK.parent / "README.md").read_text(encoding="utf-8")
    block = readme.partition("<!-- headline -->")[2].partition("<!-- /headline -->")[0]
    assert main(["export"]) == 0
    assert block.strip() == capsys.readouterr().out.strip(), "run `make readme`"


def test_the_readme_s_findings_are_current_and_each_links_to_a_heading():
    readme = (BOOK.parent / "README.md").read_text(encoding="utf-8")
    block = readme.partition("<!-- findings -->")[2].partition("<!-- /findings -->")[0].strip()
    assert block == for_readme(), "run `make readme`"
    for finding in block.splitlines():
        links = re.findall(r"\]\((.+?)#(.+?)\)", finding)
        assert links
        for page, slug in links:
            headings = re.findall(r'"#+ ([^"\\]+)', (BOOK.parent / page).read_text("utf-8"))
            assert slug in [re.sub(r"[^\w ]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_librarys_map_leads_to_real_files_and_its_example_learns():
    folder = Path(__file__).parents[1] / "lib"
    text = (folder / "README.md").read_text("utf-8")
    assert not [link for link in re.findall(r"\]\((.+?)\)", text) if not (folder / link).exists()]
    (example,) = re.findall(r"```python\n(.*?)```", text, re.DOTALL)
    exec(example, names := {})
    assert names["before"].shape == (2, 4)
    assert names["after"].sum() > names["before"].sum() + 5


def test_the_readme_s_headline_is_what_the_default_model_writes():
    readme = (BOOK.parent / "README.md").read_text(encoding="utf-8")
    ((text, headline),) = re.findall(r'echo "(.+)" \| sumbook summarize\n(.+)', readme)
    assert sumbook.summarize([text], device="cpu") == [headline]
