"""Where each corpus is published, and on what terms."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from sumbook.corpora.fetching import highlights, layouts, reuters
from sumbook.corpora.fetching.download import Link
from sumbook.corpora.fetching.layouts import Splits
from sumbook.corpora.fetching.row_lists import key
from sumbook.corpora.rows import Row


def _shuffled(splits: Splits) -> Splits:
    return {split: sorted(rows, key=key) for split, rows in splits.items()}


@dataclass(frozen=True)
class Download:
    """A published corpus: its files, and how to get the book's rows from them."""

    terms: str
    links: Sequence[Link]
    read: Callable[[Sequence[Path]], Splits]
    made_from: str | None = None  # a corpus with the same download, which serves if it is here
    derive: Callable[[Splits], Splits] = dict  # from the rows that were read to this corpus's
    # These matter only to a corpus that has lists of rows.
    spellings: Callable[[Row], Iterable[Row]] = lambda row: [row]
    if_rows_are_missing: Callable[[Splits], Splits] = _shuffled  # a subset keeps the rest

    def describe(self) -> str:
        """Such as "578 MB from huggingface.co"."""
        files = "1 file" if len(self.links) == 1 else f"{len(self.links)} files"
        sizes = [link.size for link in self.links if link.size]
        amount = f"{sum(sizes) / 1e6:,.0f} MB" if len(sizes) == len(self.links) else files
        return f"{amount} from {self.links[0].host}"


HUB = "https://huggingface.co/datasets"
SHARDS = f"{HUB}/abisee/cnn_dailymail/resolve/96df5e686bee6baa90b8bee7c28b81fa3fa6223d/3.0.0"
GIGAWORD = Download(
    "The text derives from English Gigaword (LDC2011T07, LDC2012T21), which the Linguistic Data "
    "Consortium licenses for a fee. The MIT licence on the download's page does not come from the "
    "LDC. Cite Rush et al. (2015).",
    [
        # A checksum is published only for UniLM's copy, on Google Drive. The Hub's has its size.
        Link(
            f"{HUB}/Harvard/gigaword/resolve/e45e01b/data/ggw_data.zip",
            size=578_402_958,
            mirrors=(
                Link(
                    "https://drive.usercontent.google.com/download"
                    "?id=1USoQ8lJgN8kAWnUnRrupMGrPMLlDVqlV&export=download&confirm=t",
                    "bc0c4a2e1aa19cf2123688b87bc2d778c0d8fc24a4090e3c10a27c5faa1b898b",
                ),
            ),
        )
    ],
    layouts.gigaword,
)
CNNDM = Download(
    "The articles are the work of CNN and the Daily Mail. The download's page gives Apache-2.0 "
    "for version 1.0.0, and this is version 3.0.0. Cite Hermann et al. (2015) and See et al. "
    "(2017).",
    [
        *(Link(f"{SHARDS}/train-0000{shard}-of-00003.parquet") for shard in range(3)),
        Link(
            f"{SHARDS}/validation-00000-of-00001.parquet",
            "65a5ccce932b08f050114ce6e3c39355d563fa24f194052bb2f27d1c6c499c91",
        ),
        Link(
            f"{SHARDS}/test-00000-of-00001.parquet",
            "04e322d2634a96dba76bf9a6294fbbe48e0b36abeae43f13d86ba2c3bebffe4e",
            30_000_471,
        ),
    ],
    layouts.cnndm,
)
DOWNLOADS = {
    "gigaword": GIGAWORD,
    "gigaword-35k": replace(GIGAWORD, spellings=layouts.gigaword_spellings, made_from="gigaword"),
    "reuters21578": Download(
        "Copyright Reuters Ltd, and distributed for research purposes only. Cite it as "
        '"Reuters-21578, Distribution 1.0".',
        [
            Link(
                "https://kdd.ics.uci.edu/databases/reuters21578/reuters21578.tar.gz",
                "3bae43c9b14e387f76a61b6d82bf98a4fb5d3ef99ef7e7075ff2ccbcf59f9d30",
                8_150_596,
            ).also_at(
                "https://archive.ics.uci.edu/ml/machine-learning-databases/reuters21578-mld/"
                "reuters21578.tar.gz"
            )
        ],
        reuters.stories,
        spellings=reuters.spellings,
        if_rows_are_missing=reuters.by_rule,
    ),
    "cnndm": CNNDM,
    "highlights": replace(CNNDM, derive=highlights.from_stories, made_from="cnndm"),
    "imdb": Download(
        "No licence is stated, and the reviews are their writers' work. Its makers ask that you "
        "cite Maas et al. (2011).",
        [
            Link(
                "https://ai.stanford.edu/~amaas/data/sentiment/aclImdb_v1.tar.gz",
                "c40f74a18d3b61f90feba1e17730e0d38e8b97c05fde7008942e91923d1658fe",
                84_125_825,
            ).also_at("https://dataset.bj.bcebos.com/imdb%2FaclImdb_v1.tar.gz")  # PaddlePaddle's
        ],
        layouts.imdb,
    ),
    "movie_rationales": Download(
        "No licence is stated, and the reviews are their writers' work. Cite Pang and Lee (2004), "
        "Zaidan et al. (2007) and DeYoung et al. (2020).",
        [
            Link(
                "https://www.eraserbenchmark.com/zipped/movies.tar.gz",
                "66e18d4e6c9df9e9f5544572b0bfe92a39673f74ecbfc3859b46cedb2f5b2dee",
                3_899_487,
            ).also_at(
                "https://raw.githubusercontent.com/kiranpurohit/EXPLORA/"
                "80ba45a761788aaa995d37bdd9416860b79695a7/movies.tar.gz"
            )
        ],
        layouts.movies,
    ),
}
DUC = (
    "NIST releases DUC only under a signed agreement: see https://duc.nist.gov/data.html. "
    "DUC/setup.sh in the repository facebookarchive/NAMAS turns NIST's archives into a folder "
    "with input.txt and task1_ref0.txt to task1_ref3.txt. Then run `sumbook data import {} FOLDER`."
)
NOT_FETCHED = {
    "duc2003": DUC.format("duc2003"),
    "duc2004": DUC.format("duc2004"),
    "wikinews": "Its 144 rows are the first sentence and the headline of English Wikinews stories "
    "of 2019 and 2020, from the repository vanatteveldt/wikinews. The book keeps no list of them.",
    "cnndm-ptb": "It is a third party's copy of the files that See et al. (2017) tokenized. "
    "`sumbook data fetch cnndm` gets the same stories, which a model reads as nearly the same "
    "tokens.",
    "cnndm-25k": "It was drawn from a third party's tokenized copy, so the official download "
    "cannot rebuild it. `sumbook data fetch cnndm` gets the whole corpus.",
}
