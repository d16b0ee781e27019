"""Judge a committed model's readable headlines for the present-day leads of `wikinews`.

For each row it stores ROUGE-1, whether the headline ends on a dangling word, and whether the
judge flags it. It stores no text. The judge needs the extra
`pretrained`, and downloads 1.6 GB from Hugging Face.

    python -m benchmarks.headlines free2026 nallapati2016 human
"""

import argparse
import json
import re

from benchmarks.report import FOLDER, report

import sumbook
from sumbook.corpora.store import load_split
from sumbook.experiments.runs.hub import contradicted
from sumbook.experiments.runs.model_files import locate, read_card
from sumbook.scoring.faithfulness import JUDGE
from sumbook.scoring.summaries import rouge1
from sumbook.text.tokenize import tokenize

HUMAN = "human"
DANGLING = """a an the and or but of to in on at by for from with as after before over into against
about than that who which his her its their is are was were be has have had will 's says said"""


def dangles(headline: str) -> bool:
    words = [token for token in tokenize(headline) if re.search(r"[\w#]", token)]
    return not words or words[-1] in DANGLING.split()


def measure(name: str, rows: list[dict]) -> dict:
    sources = [row["source"] for row in rows]
    if name == HUMAN:
        headlines, found = [row["targets"][0] for row in rows], {}
    else:
        headlines = sumbook.summarize(sources, f"book:{name}", device="cpu")
        run = read_card(locate(name)).run
        scores = [rouge1(text, row["targets"], "gigaword") for text, row in zip(headlines, rows)]
        found = {"weights": run.weights, "rouge1": [round(score, 4) for score in scores]}
    found["dangling"] = [int(dangles(text)) for text in headlines]
    found["contradicted"] = [int(label) for label in contradicted(sources, headlines)]
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("systems", nargs="+", help=f"chapters, or {HUMAN}; others stay as stored")
    names, split = parser.parse_args().systems, load_split("wikinews", "test")
    file = FOLDER / "headlines.json"
    systems = json.loads(file.read_bytes())["systems"] if file.exists() else {}
    for name in names:
        systems[name] = found = measure(name, split.rows)
        report("headlines", {"judge": JUDGE, "rows": split.hash, "systems": systems})
        means = {key: sum(rows) / len(rows) for key, rows in found.items() if key != "weights"}
        print(name, *(f"{key} {mean:.4f}" for key, mean in means.items()), flush=True)


if __name__ == "__main__":
    main()
