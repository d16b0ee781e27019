import pytest

from sumbook import paths
from sumbook.cli import build, main


def test_missing_tools_name_the_extra(monkeypatch, capsys):
    monkeypatch.setattr(build, "TOOLS", ("json", "not_installed"))
    assert main(["build"]) == 2
    assert "needs not_installed. Install Sumbook again with the extra" in capsys.readouterr().err


@pytest.fixture
def installed(tmp_path, monkeypatch):
    package = tmp_path / "site-packages" / "sumbook"
    for name in ("nn/cells.py", "nn/__pycache__/cells.pyc", "book/index.ipynb", "_top/_toc.yml"):
        (package / name).parent.mkdir(parents=True, exist_ok=True)
        (package / name).write_text(name)
    places = {"PACKAGE": package, "BOOK": package / "book", "TOP_LEVEL": package / "_top"}
    for name, value in {"INSTALLED": True, **places}.items():
        monkeypatch.setattr(paths, name, value)


def test_an_installed_package_is_laid_out_as_a_checkout(installed):
    with build.sources() as root:
        files = {file.relative_to(root).as_posix() for file in root.rglob("*.*")}
    assert files == {"lib/sumbook/nn/cells.py", "book/index.ipynb", "_toc.yml"}
