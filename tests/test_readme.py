from sumbook.cli import main
from sumbook.paths import BOOK


def test_the_readme_s_headline_table_is_current(capsys):
    readme = (BOOK.parent / "README.md").read_text(encoding="utf-8")
    block = readme.partition("<!-- headline -->")[2].partition("<!-- /headline -->")[0]
    assert main(["export"]) == 0
    assert block.strip() == capsys.readouterr().out.strip(), "run `make readme`"
