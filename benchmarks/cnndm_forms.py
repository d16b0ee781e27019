"""Measure how far the form of CNN/Daily Mail moves its tokens and a score, for the scoring guide.

usage: python benchmarks/cnndm_forms.py ARTICLES.jsonl[.gz]

Each line has a cased, untokenized test article as its "source". The book's are the 250 of FRANK
(Pagnoni et al. 2021). It needs the corpus cnndm-ptb. The file that this writes holds no text.
"""

import json
import re
import sys
import unicodedata
from dataclasses import asdict
from difflib import SequenceMatcher
from pathlib import Path

from sumbook.corpora.store import load_split
from sumbook.corpora.stories import NO_LETTER, TOKENIZED
from sumbook.display.pages.scoring import FORMS_FILE
from sumbook.errors import UserError
from sumbook.experiments.replication.checks import ROUGE
from sumbook.scoring.effects import Seeds, difference
from sumbook.scoring.lead import first_sentences
from sumbook.scoring.summaries import measure_summaries
from sumbook.text.tokenize import ESCAPES, sentences, tokenize
from sumbook.usertext.lines import read_lines

CHARACTER = re.compile("([A-Za-z0-9])")


def untokenized(text: str) -> str:
    """Undo what ROUGE can see of the tokenizing: escaped brackets, and a split n't."""
    for bracket, escape in ESCAPES.items():
        text = text.replace(escape, bracket)
    return text.replace(" n't", "n't")


def with_lone_stops(cased: str, tokenized: str) -> str:
    """The official download closes each caption with " .", which FRANK's copy lacks."""
    ours, theirs = (
        CHARACTER.split(unicodedata.normalize("NFKC", text))
        for text in (cased, untokenized(tokenized))
    )
    if "".join(ours[1::2]).lower() != "".join(theirs[1::2]):
        raise UserError(f"This article differs from its tokenized form: {cased[:60]}")
    for gap in range(0, len(ours), 2):
        if "." in theirs[gap].split() and "." not in ours[gap]:
            ours[gap] = re.sub(r"(?=\s)|$", " .", ours[gap], count=1)
    return "".join(ours)


def changed(texts: list[str], wanted: list[list[str]]) -> float:
    """The percentage of tokens that must be added, dropped or replaced."""
    edits = 0
    for text, tokens in zip(texts, wanted):
        steps = SequenceMatcher(None, tokenize(text, "ptb"), tokens, autojunk=False).get_opcodes()
        edits += sum(max(j - i, y - x) for step, i, j, x, y in steps if step != "equal")
    return round(100 * edits / sum(map(len, wanted)), 4)


def as_read(article: str) -> str:
    """What a model would write that copied the first three sentences that it reads."""
    return "\n".join(map(" ".join, sentences(article, "ptb")[:3]))


def main(file: Path) -> None:
    test = load_split(TOKENIZED, "test").rows
    by_letters = {NO_LETTER.sub("", row["source"].lower()): row for row in test}
    given = sorted({json.loads(line)["source"] for line in read_lines(file) if line.strip()})
    rows = [by_letters[NO_LETTER.sub("", text.lower())] for text in given]
    tokenized, references = [row["source"] for row in rows], [row["targets"] for row in rows]
    cased = list(map(with_lone_stops, given, tokenized))
    plain = [list(map(untokenized, row)) for row in references]

    scores = {}
    for name, write in {"Lead-3": first_sentences, "Lead-3, in a model's tokens": as_read}.items():
        before = measure_summaries(list(map(write, tokenized)), references, None, "cnndm")
        for form, articles in {"with lone stops": cased, "without": given}.items():
            after = measure_summaries(list(map(write, articles)), plain, None, "cnndm")
            moves = {m: asdict(difference(Seeds([after[m]]), Seeds([before[m]]))) for m in ROUGE}
            scores[f"{name}; {form}"] = {
                metric: {part: round(value, 4) for part, value in move.items()}
                for metric, move in moves.items()
            }
    read = [tokenize(text, "ptb") for text in tokenized]
    tokens = {
        "tokenized": changed(tokenized, [text.split() for text in tokenized]),
        "with lone stops": changed(cased, read),
        "without": changed(given, read),
    }
    record = {"stories": len(rows), "tokens": tokens, "scores": scores}
    FORMS_FILE.write_text(json.dumps(record, indent=1) + "\n", encoding="utf-8")
    print(f"Wrote {FORMS_FILE}")


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
    except UserError as error:
        sys.exit(str(error))
