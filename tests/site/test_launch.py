import importlib.util
from types import SimpleNamespace

import pytest
from IPython.core.inputtransformer2 import TransformerManager

from sumbook.display.site import launch
from sumbook.errors import UserError

URL = "https://github.com/example/book"


def read(tmp_path, text):
    (tmp_path / "_config.yml").write_bytes(text.encode())
    return launch.repository(tmp_path / "_config.yml")


@pytest.mark.parametrize("typed", [URL, f"{URL}/", f"{URL}.git", f'" {URL} "'])
def test_an_address_on_github_gives_both_links(tmp_path, typed):
    repository = read(tmp_path, f"\ufeffrepository:\r\n  url: {typed}\r\n  branch: next/one\r\n")
    assert repository.links("book/chapters/a.ipynb") == {
        "Colab": "https://colab.research.google.com/github/example/book/blob/colab/a.ipynb",
        "Binder": "https://mybinder.org/v2/gh/example/book/next%2Fone"
        "?urlpath=lab/tree/book/chapters/a.ipynb",
    }


@pytest.mark.parametrize("text", ["title: A", "repository:", 'repository: {url: ""}'])
def test_no_address_gives_no_repository(tmp_path, text):
    assert read(tmp_path, text) is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{url: 'git@example.org:us/book.git'}", "https://HOST/OWNER/NAME"),
        ("{url: 'https://me:secret@example.org/us/book'}", "no user name or password"),
        ("""{url: 'https://example.org/"$(x)'}""", "https://HOST/OWNER/NAME"),
        (f"{{url: '{URL}', branch: a b}}", "cannot be 'a b'"),
        (URL, "`url:` under it"),
        ("{url: ", "not valid YAML"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, cause):
    with pytest.raises(UserError, match=cause):
        read(tmp_path, f"repository: {text}")


@pytest.mark.parametrize("installed", [True, False])
def test_the_first_cell_installs_only_where_it_must(installed, monkeypatch):
    code = TransformerManager().transform_cell(launch.INSTALL.format(url=URL, branch="main"))
    calls = []
    shell = SimpleNamespace(run_line_magic=lambda *call: calls.append(call))
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: installed)
    exec(code, {"get_ipython": lambda: shell})
    assert calls == [("pip", f'install --quiet "sumbook @ git+{URL}@main"')] * (not installed)
