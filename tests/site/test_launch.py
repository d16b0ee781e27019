from sumbook.display.site.address import Address
from sumbook.display.site.downloads import services

NAME = "book/chapters/a.ipynb"


def test_an_address_on_github_gives_both_links():
    assert services(NAME, Address("https://github.com/example/book", "next/one")) == {
        "Colab": "https://colab.research.google.com/github/example/book/blob/colab/a.ipynb",
        "Binder": f"https://mybinder.org/v2/gh/example/book/next%2Fone?urlpath=lab/tree/{NAME}",
    }


def test_an_address_elsewhere_gives_binder_alone():
    repository = "https%3A%2F%2Fexample.org%2Fus%2Fbook"
    assert services(NAME, Address("https://example.org/us/book")) == {
        "Binder": f"https://mybinder.org/v2/git/{repository}/main?urlpath=lab/tree/{NAME}"
    }
