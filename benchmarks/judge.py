"""Check the judge's flag against people's labels for summaries of CNN/Daily Mail articles.

The labels are not ours to ship. They come from:

  falke2019  Falke, Ribeiro, Utama, Dagan and Gurevych (2019), under CC BY-SA 4.0. 300 summaries:
             data/falke-correctness/test_*_org.json in github.com/W4ngatang/qags
  frank      Pagnoni, Balachandran and Tsvetkov (2021), under the MIT licence. The 1,250 summaries
             of CNN/Daily Mail among the human annotations in github.com/artidoro/frank

Write a set as gzipped JSON lines, with the fields source, summary, system, hash (the story's id)
and faithful (true if people found every sentence correct).

In the book the judge reads one sentence and its headline. So here it reads each sentence of a
summary beside the article's sentence that shares most words with it, and one flag flags the
summary. That takes about 1.5 s a summary on one core, and needs the extra `pretrained`.

Rows are taken in a seeded order, and a later run goes on from the last. No text is stored.

    python -m benchmarks.judge frank frank.jsonl.gz
"""

import argparse
import gzip
import hashlib
import json
import sys
from pathlib import Path

from benchmarks.report import FOLDER, report

from sumbook.errors import UserError
from sumbook.experiments.runs.hub import contradicted
from sumbook.scoring.faithfulness import DRAW_SEED, JUDGE
from sumbook.text.tokenize import split_at_stops, tokenize

SIZES = {"falke2019": 300, "frank": 1250}
FIELDS = {"source": str, "summary": str, "system": str, "hash": str, "faithful": bool}
AT_ONCE = 100  # rows, after which the results are saved


def read_labels(file: Path, size: int) -> list[dict]:
    """In a seeded order that does not depend on the file's."""
    try:
        rows = [json.loads(line) for line in gzip.decompress(file.read_bytes()).splitlines()]
        is_whole = all(isinstance(row[name], kind) for row in rows for name, kind in FIELDS.items())
    except (OSError, EOFError, ValueError, KeyError, TypeError) as error:
        raise UserError(f"Cannot read {file}: {error!r}\n\n{__doc__}") from None
    if not is_whole or len(rows) != size or len(set(map(key, rows))) != size:
        raise UserError(f"{file} should hold {size:,} labelled summaries.\n\n{__doc__}")
    return sorted(rows, key=lambda row: hashlib.sha256(f"{DRAW_SEED} {key(row)}".encode()).digest())


def key(row: dict) -> str:
    return f"{row['hash'][:12]} {row['system']}"


def sentence_pairs(source: str, summary: str) -> list[tuple[str, str]]:
    """Each sentence of the summary, after the source's that shares most words with it."""
    article, written = (split_at_stops(tokenize(text, "ptb")) for text in (source, summary))
    nearest = [max(article, key=lambda each: len({*each} & {*sentence})) for sentence in written]
    return [(" ".join(premise), " ".join(sentence)) for premise, sentence in zip(nearest, written)]


def judge(rows: list[dict]) -> dict[str, dict[str, bool]]:
    pairs = [sentence_pairs(row["source"], row["summary"]) for row in rows]
    distinct = sorted({pair for found in pairs for pair in found})
    flags = dict(zip(distinct, contradicted(*zip(*distinct))))
    return {
        key(row): {"faithful": row["faithful"], "flagged": any(map(flags.get, found))}
        for row, found in zip(rows, pairs)
    }


def extend(name: str, file: Path, count: int | None, folder: Path = FOLDER) -> None:
    """Judge those of a set's first `count` rows that the stored results lack."""
    stored = folder / "judge.json"
    sets = json.loads(stored.read_bytes())["sets"] if stored.exists() else {}
    done = sets.setdefault(name, {"size": SIZES[name], "rows": {}})["rows"]
    left = [row for row in read_labels(file, SIZES[name])[:count] if key(row) not in done]
    for start in range(0, len(left), AT_ONCE):
        done |= judge(left[start : start + AT_ONCE])
        report("judge", {"judge": JUDGE, "sets": sets}, folder=folder)
    print(f"{name}: {len(done):,} of {SIZES[name]:,} summaries are judged.")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("name", choices=list(SIZES))
    parser.add_argument("file", type=Path)
    parser.add_argument("--rows", type=int, help="how many to have judged in all (default: all)")
    args = parser.parse_args()
    if args.rows is not None and args.rows < 1:
        parser.error("--rows must be at least 1.")
    extend(args.name, args.file, args.rows)


if __name__ == "__main__":
    try:
        main()
    except UserError as error:
        sys.exit(str(error))
