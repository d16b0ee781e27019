"""Check `sumbook score` against scores from the Perl script, on real systems' output.

The expected scores are ROUGE-1.5.5's, run with `-m -n 2` (and `-b 75` for DUC) and no WordNet
exceptions, and averaged over rows. The corpora and the outputs may not be redistributed. Put the
corpora in $SUMBOOK_DATA and the outputs in its folder `outputs`; each case says where its file is
from. Exits 1 if a score is off, and 2 if a case could not be run.
"""

import sys
from dataclasses import dataclass

from sumbook.corpora.kinds import corpus_kind
from sumbook.corpora.store import data_folders, load_split
from sumbook.errors import UserError
from sumbook.scoring.sentences import sentences
from sumbook.scoring.summaries import score
from sumbook.usertext.lines import read_lines

TOLERANCE = 0.05
LEAD_3 = "first three sentences"  # of the first 500 rows; made here, from the corpus


@dataclass(frozen=True)
class Case:
    summaries: str
    corpus: str
    expected: tuple[float, float, float]
    origin: str = ""  # GitHub repository, commit and path


CASES = [
    Case(
        "duc2004.prefix.txt",
        "duc2004",
        (22.35, 6.40, 19.59),
        "cbaziotis/seq3 at c2887b1, evaluation/DUC2004/prefix.txt",
    ),
    Case(
        "duc2004.seq3.txt",
        "duc2004",
        (22.32, 6.33, 19.57),
        "cbaziotis/seq3 at 2c480f3, evaluation/hyps/DUC2004_seq3.full_preds.txt",
    ),
    Case(
        "gigaword.msrp-len8.txt",
        "gigaword-35k",
        (29.01, 11.40, 26.74),
        "dmhyun/MSRP at 42567ea, outputs/msrp/msrp_length_8.txt",
    ),
    Case(
        "gigaword.zhou2019-contextual-match.txt",
        "gigaword-35k",
        (26.48, 10.05, 24.42),
        "jzhou316/Unsupervised-Sentence-Summarization at fcf4fcd, "
        "results_elmo_giga/*_b1.0_single.txt",
    ),
    Case(LEAD_3, "cnndm-25k", (37.57, 16.18, 33.92)),
]


def measure(case: Case) -> list[float]:
    rows = load_split(case.corpus, "test").rows
    if case.summaries == LEAD_3:
        rows = rows[:500]
        summaries = [" ".join(sentences(row["source"])[:3]) for row in rows]
    elif (file := data_folders()[0] / "outputs" / case.summaries).is_file():
        summaries = list(read_lines(file))
    else:
        raise UserError(f"There is no {file}. It comes from GitHub: {case.origin}.")
    protocol = corpus_kind(case.corpus).protocol
    result = score(summaries, [row["targets"] for row in rows], protocol=protocol)
    return [result[name]["score"] for name in ("rouge1", "rouge2", "rougeL")]


def main() -> int:
    wrong = missing = 0
    print(f"{'summaries':40}{'corpus':14}{'ours':>18}{'ROUGE-1.5.5':>22}")
    for case in CASES:
        try:
            found = measure(case)
        except UserError as error:
            print(f"{case.summaries}: not checked. {error}", file=sys.stderr)
            missing += 1
            continue
        agrees = all(abs(a - b) <= TOLERANCE for a, b in zip(found, case.expected))
        wrong += not agrees
        ours, theirs = ("".join(f"{x:6.2f}" for x in row) for row in (found, case.expected))
        print(f"{case.summaries:40}{case.corpus:14}{ours}    {theirs}  {'ok' if agrees else 'OFF'}")
    return 1 if wrong else 2 if missing else 0


if __name__ == "__main__":
    sys.exit(main())
