"""Reuters-21578: from its SGML to opening paragraphs and titles."""

import html
import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from sumbook.corpora.fetching.layouts import MAX_IN_MEMORY, Splits, lacks, the_archive
from sumbook.corpora.rows import Row
from sumbook.corpora.unpacking import tar_members

MEMBER = re.compile(r"(?:^|/)reut2-(\d+)\.sgm$")
BRACKETED = re.compile(r"<([^<>]*)>")  # a ticker, or the name of a company that has none
TICKER = re.compile(r"<[^<>\s]*>")
SIGN_OFF = re.compile(r"\breuters?\Z", re.IGNORECASE)
PARAGRAPH = re.compile(r"\n(?= {2})")
MOST_BRACKETS = 6  # each doubles a story's spellings
VALID, TEST = 500, 1000


def stories(files: Sequence[Path]) -> Splits:
    """Every story with a title and a body, by date, as the newswire wrote it."""
    path, rows = the_archive(files), []
    for _, data in sorted((m[1], data) for m, data in tar_members(path, MEMBER, MAX_IN_MEMORY)):
        for story in data.decode("latin-1").split("</REUTERS>"):
            title, body = (_between(story, tag) for tag in ("TITLE", "BODY"))
            if title and body:
                opening = PARAGRAPH.split(SIGN_OFF.sub("", body))
                paragraphs = [text for text in opening if text.strip()][:2]
                rows.append({"source": "\0".join(paragraphs), "targets": [title]})
    if not rows:
        raise lacks(path, "stories in files such as reut2-000.sgm")
    return {"train": rows}


def _between(story: str, tag: str) -> str:
    text = story.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0]
    return re.sub(r"[\x00-\x08\x0e-\x1f\x7f]", "", html.unescape(text)).strip()


def spellings(story: Row) -> Iterator[Row]:
    """Each way to tidy a story: with one paragraph or two, and each bracket's text kept or not."""
    both = story["source"]
    for source in dict.fromkeys([both, both.partition("\0")[0]]):
        parts = BRACKETED.split(f"{story['targets'][0]}\0{source}")
        if len(parts) // 2 > MOST_BRACKETS:
            yield _row(TICKER.sub(" ", f"{story['targets'][0]}\0{source}"))
            continue
        for gap in ("", " ") if parts[1:] else ("",):
            choices = [(part, gap) if i % 2 else (part,) for i, part in enumerate(parts)]
            yield from (_row("".join(chosen)) for chosen in itertools.product(*choices))


def _row(text: str) -> Row:
    lines = (" ".join(re.sub("[<>]", "", part).split()) for part in text.split("\0"))
    title, *paragraphs = lines
    return {"source": "\n".join(filter(None, paragraphs)), "targets": [title]}


def by_rule(splits: Splits) -> Splits:
    """For when the list of rows fails: the stories that open with a sentence, split by date."""
    kept: dict[str, Row] = {}
    for story in splits["train"]:
        row = _row(TICKER.sub(" ", f"{story['targets'][0]}\0{story['source']}"))
        first = row["source"].partition("\n")[0]
        if row["targets"][0] and 10 <= len(first.split()) <= 100 and first[-1] in '.!?"':
            kept.setdefault(first, row)
    rows = list(kept.values())
    test = len(rows) - min(TEST, -(-len(rows) // 10))
    valid = test - min(VALID, -(-test // 10))
    return {"train": rows[:valid], "valid": rows[valid:test], "test": rows[test:]}
