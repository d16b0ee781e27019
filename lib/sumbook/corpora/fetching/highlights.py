"""The `highlights` corpus: CNN/Daily Mail's highlights, each with the sentence that it restates."""

import hashlib
from collections.abc import Iterable, Iterator

from tqdm import tqdm

from sumbook.corpora.fetching.layouts import Splits
from sumbook.corpora.rows import Row
from sumbook.text.tokenize import ESCAPES, tokenize

TEST, VALID = 10_000, 2000
SENTENCES = 20  # of each story
# A highlight that ends in one of these was cut at the end of a line.
DANGLING = {",", "a", "an", "the", "and", "or", "but", "of", "to", "in", "at", "by", "for", "from"}
DANGLING |= {"with", "that", "as", "his", "their", "is", "was", "has", "had"}


def from_stories(stories: Splits) -> Splits:
    """The validation stories give `test` and `valid`. The test stories are not used."""
    seen: set[str] = set()
    held_out = _distinct_pairs(stories["valid"], seen)
    train = _distinct_pairs(stories["train"], seen)
    return {"train": train, "valid": held_out[TEST : TEST + VALID], "test": held_out[:TEST]}


def _distinct_pairs(stories: Iterable[Row], seen: set[str]) -> list[Row]:
    """In the order of their hashes. No text comes twice, and each is added to `seen`."""
    counted = tqdm(stories, "pairing", unit=" stories", delay=3, mininterval=2)
    found = [pair for story in counted for pair in pairs(story["source"], story["targets"][0])]
    rows = []
    for source, target in sorted(found, key=_hash):
        if source not in seen and target not in seen:
            seen |= {source, target}
            rows.append({"source": source, "targets": [target]})
    return rows


def pairs(story: str, highlights: str) -> Iterator[tuple[str, str]]:
    """Each short highlight, after the sentence that holds most of its words, and at least half."""
    lines = [_tokens(line) for line in highlights.split("\n")]
    lines = [line[:-1] if line[-1:] == ["."] else line for line in lines]
    if any(line and line[-1] in DANGLING for line in lines):
        return
    sentences = [s for s in _sentences(_tokens(story))[:SENTENCES] if 10 <= len(s) <= 60]
    for line in lines:
        target = line[2:] if line[:2] == ["new", ":"] else line
        words = {token for token in target if any(map(str.isalnum, token))}
        if sentences and words and 4 <= len(target) <= 16:
            shared = [len(words.intersection(sentence)) for sentence in sentences]
            source = sentences[shared.index(max(shared))]
            if 2 * max(shared) >= len(words) and len(source) > len(target):
                yield " ".join(source), " ".join(target)


def _tokens(text: str) -> list[str]:
    """With digits kept and brackets escaped, as See et al. (2017) have them."""
    return [ESCAPES.get(token, token) for token in tokenize(text, "plain")]


def _sentences(tokens: list[str]) -> list[list[str]]:
    """A sentence ends after `.`, `!` or `?`, with the closing quote if one follows."""
    ends = [i + 1 for i, token in enumerate(tokens) if token in (".", "!", "?")]
    ends = [end + 1 if tokens[end : end + 1] == ["''"] else end for end in ends]
    return [tokens[start:end] for start, end in zip([0, *ends], [*ends, len(tokens)])]


def _hash(pair: tuple[str, str]) -> bytes:
    return hashlib.sha256("\t".join(pair).encode()).digest()
