"""The book's findings, with their figures filled in from the records.

Run as a program, it prints them for the README.
"""

import re
from functools import cache
from string import Template

from IPython.display import Markdown

from sumbook.display.pages.comparison import by_length, summarizer_runs
from sumbook.display.tables.scores import command_note
from sumbook.display.verdicts.scoreboard import Arms
from sumbook.experiments.records.outside import outside_systems
from sumbook.experiments.records.record import load_records
from sumbook.experiments.records.systems import select
from sumbook.experiments.replication.closing_study import MATCHED_LENGTH, MODELS
from sumbook.experiments.verdicts.prose import Facts
from sumbook.paths import RESULTS

LINK = re.compile(r"\[([^]]+)\]\(([^)]+)\)")


def findings(root: str = "") -> Markdown:
    """`root` leads to the front page. Sphinx knows no claim's address, so the links are HTML."""
    return Markdown(LINK.sub(rf'<a href="{root}\2">\1</a>', _filled()))


def for_readme() -> str:
    """Its links lead to the notebooks, where a claim has no address of its own."""
    text = re.sub(r"#claim-\d+", "#did-it-replicate", _filled())
    return LINK.sub(r"[\1](book/\2)", text).replace(".html#", ".ipynb#")


def _filled() -> str:
    """A field is {CHAPTER/CORPUS: EXPRESSION}, as in a guard, or one of the $names below."""
    records = load_records()
    facts = cache(lambda subject: Facts(subject, records))
    free, pairs = facts("free2026"), Arms(records).judged_in_both
    articles = select(free.systems, free.paper.systems["articles"], "cnndm-ptb")
    at = summarizer_runs(records)
    rush, _, nallapati, *_ = (by_length(at, m, "rouge1").get(MATCHED_LENGTH) for m in MODELS)
    if not (articles and rush and nallapati):
        return f"The findings need more records. {command_note('cpu')}"
    verdicts = [{pair.first.status, pair.second.status} for pair in pairs]
    text = Template((RESULTS / "findings.md").read_text("utf-8")).substitute(
        minutes=round(articles.run.train_seconds / 60),
        see=f"{outside_systems()['see2017-coverage'].score('test', 'rouge1').score:.1f}",
        one_search=f"{nallapati - rush:.1f}",
        judged=len(pairs),
        held=verdicts.count({"held"}),
        failed=sum(bool(each & {"not found", "reversed"}) for each in verdicts),
    )
    text = re.sub(r"\{(\S+): (.+?)\}", lambda at: facts(at[1]).say(f"{{{at[2]}:.1f}}"), text)
    return "\n".join(filter(None, re.sub(r"(?s)<!--.*?-->", "", text).splitlines()))


if __name__ == "__main__":
    print(for_readme())
