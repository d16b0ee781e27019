import pytest

from sumbook.corpora import prepared
from sumbook.corpora.prepared import Pairs, prepare
from sumbook.corpora.store import load_split
from sumbook.errors import UserError
from sumbook.nn.batch import encode
from sumbook.paths import cache_root
from sumbook.text.features import WordFeatures
from sumbook.text.reading import TextSettings, read_source, read_target
from sumbook.text.vocabulary import Vocabulary
from sumbook.training.batching import lengths_of

USUAL = TextSettings()
ODD = [("", "Blank"), ("Café 東京 \ud800 UNK.\n\nNo. 1 (again).", ""), ("a ! " * 300, "One\nTwo")]


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SUMBOOK_CACHE", str(tmp_path / "cache"))


def was_parsed(*arguments):
    shares = []
    prepare(*arguments, on_progress=shares.append)
    return bool(shares)


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"vocabulary": 300, "target_vocabulary": 100, "features": True, "mark_source_end": True},
        {"preprocessing": "plain", "min_count": 2, "sentences": 1, "max_target_words": 3},
        {"paragraphs": 1, "max_source_words": 600},  # more sentences than a byte can number
    ],
)
def test_the_cache_gives_what_reading_each_row_would(add_corpus, changes):
    sample = [(row["source"], *row["targets"]) for row in load_split("sample", "train").rows]
    add_corpus("mine", train=ODD + sample[:150])
    settings, split = TextSettings(**changes), load_split("mine", "train")
    sources = [read_source(row["source"], settings) for row in split.rows]
    targets = [read_target(row["targets"][0], settings) for row in split.rows]
    texts = [source.words for source in sources]
    limits = {"size": settings.vocabulary, "target_size": settings.target_vocabulary}
    vocabulary = Vocabulary.build(texts, targets, min_count=settings.min_count, **limits)
    features = WordFeatures.fit(texts, vocabulary.words) if settings.features else None

    train = prepare("mine", settings)
    assert (len(train), train.hash) == (153, split.hash)
    assert (train.vocabulary(), train.features(vocabulary)) == (vocabulary, features)
    assert (list(train.sources), list(train.targets)) == (texts, targets)
    pairs = Pairs(train, vocabulary, features)
    assert list(lengths_of(pairs)) == [len(text) for text in texts]
    for pair, source, target in zip(pairs, sources, targets, strict=True):
        expected = encode(source, target, vocabulary, features)
        assert pair.source.tolist() == expected.source.tolist()
        assert pair.target.tolist() == expected.target.tolist()


def test_summaries_may_all_be_blank(add_corpus):
    add_corpus("mine", train=[("a b", "")])
    assert list(prepare("mine", USUAL).targets) == [[]]


def test_rows_are_parsed_again_only_when_something_that_matters_has_changed(add_corpus, toy):
    folder = add_corpus("mine", train=toy)
    assert was_parsed("mine", USUAL) and not was_parsed("mine", USUAL)
    assert not was_parsed("mine", TextSettings(vocabulary=9, target_vocabulary=5, min_count=2))
    assert was_parsed("mine", TextSettings(max_source_words=3))
    assert was_parsed("mine", USUAL, 2)
    folder.rename(folder.with_name("moved"))
    assert not was_parsed("moved", USUAL) and prepare("moved", USUAL).corpus == "moved"
    add_corpus("moved", train=toy[::-1])
    assert prepare("moved", USUAL).targets[0] == toy[-1][1].split()


def test_what_other_code_prepared_is_not_trusted(monkeypatch):
    prepare("sample", USUAL, 2)
    monkeypatch.setattr(prepared, "CODE", (*prepared.CODE, "errors.py"))
    assert was_parsed("sample", USUAL, 2)


def test_rows_past_the_limit_are_not_parsed_and_a_bad_row_leaves_no_entry(add_corpus):
    row = '{"source": "a", "targets": ["b"]}\n'
    (add_corpus("mine") / "train.jsonl").write_text(f"{row}\n{row}oops")
    with pytest.raises(UserError, match="line 4: not JSON"):
        prepare("mine", USUAL)
    assert not list(cache_root().glob("prepared/*/*"))
    train = prepare("mine", USUAL, 2)
    assert (len(train), train.hash) == (2, load_split("mine", "train", limit=2).hash)


def test_a_file_that_changes_while_it_is_read_is_not_kept(add_corpus, toy):
    add_corpus("mine", train=toy)
    with pytest.raises(UserError, match="changed while"):
        prepare("mine", USUAL, on_progress=lambda share: add_corpus("mine", train=toy[:1]))
    assert not list(cache_root().glob("prepared/*/*"))


@pytest.mark.parametrize("limit", [None, 600])
def test_progress_rises_to_one(add_corpus, limit):
    row = '{"source": "' + "word " * 20 + '", "targets": ["b"]}\n'
    (add_corpus("mine") / "train.jsonl").write_text(row * 1000)
    shares = []
    prepare("mine", USUAL, limit, on_progress=shares.append)
    assert 0 < shares[0] < shares[1] < shares[-1] == 1 and shares == sorted(shares)
