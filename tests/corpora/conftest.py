from pathlib import Path

import pytest

from sumbook.cli import main


@pytest.fixture
def data(tmp_path, monkeypatch, capsys):
    """Runs `sumbook data` in an empty folder, whose `data` holds the corpora. Gives all that it
    printed. A command that fails must leave the corpora's folder as it was."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SUMBOOK_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("SUMBOOK_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "home/cache"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "home/share"))

    def files():
        return {path: path.is_file() and path.read_bytes() for path in Path("data").rglob("*")}

    def run(arguments, status=0):
        before = files()
        found, printed = main(["data", *arguments.split()]), "".join(capsys.readouterr())
        assert found == status, printed
        assert not status or files() == before
        return printed

    return run
