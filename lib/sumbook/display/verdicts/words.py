"""What claims, corpora and comparisons are called, and what would settle an open one."""

import math
from collections import Counter
from collections.abc import Sequence

from sumbook.display.names import metric_label
from sumbook.experiments.replication import Replication
from sumbook.experiments.replication.claims import Claim
from sumbook.experiments.verdicts.claims import Verdict
from sumbook.experiments.verdicts.outcomes import Outcome

CORPORA = {  # each training corpus's plain name, and what a stranger must know of it
    "gigaword-35k": ("Gigaword sample", "1% of the Gigaword headlines"),
    "gigaword": ("Gigaword", "all the Gigaword headlines"),
    "highlights": ("Highlights", "news sentences and editors’ bullet points, where copying pays"),
    "reuters21578": ("Reuters", "a small corpus, not the paper’s"),
    "cnndm-25k": ("CNN/Daily Mail sample", "9% of the paper’s articles"),
    "cnndm-ptb": ("CNN/Daily Mail", "all the articles"),
    "cnndm": ("CNN/Daily Mail, official files", "all the articles"),
    "imdb": ("IMDB", "the paper’s own film reviews"),
}
MEANINGS = {
    "held": "every comparison bears the claim out",
    "partly held": "only some comparisons bear it out, or the effect is not the paper’s size",
    "not found": "the evidence speaks against an effect as large as the paper’s",
    "reversed": "a comparison is clearly against the claim, and none bears it out",
    "inconclusive": "the evidence allows either answer",
}
OUT_OF_REACH = 1000  # times the present seeds or rows


def claim_text(claim: Claim) -> str:
    return f"{claim.number}. {'Our own question. ' * claim.own_question}{claim.text}"


def link_to(chapter: str, claim: Claim) -> str:
    """From another chapter, to the claim's card."""
    return f"{chapter}.html#claim-{claim.number}"


def corpus_name(paper: Replication, verdict: Verdict) -> str:
    """Such as "Gigaword sample", with the scale if that is not the book's usual one."""
    name, _ = CORPORA.get(verdict.corpus, (verdict.corpus, ""))
    scale = f"{verdict.scale} scale" * (verdict.scale not in (None, paper.only_scale or "cpu"))
    return ", ".join(filter(None, [name, scale, verdict.condition]))


def basis(verdict: Verdict) -> str:
    """What the corpus is, and how many times its models were trained."""
    _, about = CORPORA.get(verdict.corpus, ("", "other data"))
    seeds = "one run" if verdict.seeds == 1 else f"{verdict.seeds} runs"
    return f"{about}; {seeds} of each model" if verdict.seeds else about


def tally(verdict: Verdict) -> str:
    """Such as "Its comparisons: 2 held, 1 not found." It is empty unless they differ."""
    counts = Counter(map(finding, verdict.outcomes)).most_common()
    each = ", ".join(f"{count} {name}" for name, count in counts)
    return f"Its comparisons: {each}." if verdict.is_measured and len(counts) > 1 else ""


def meanings(verdicts: Sequence[Verdict]) -> str:
    """What each of their labels says, once."""
    said = {v.label.capitalize(): MEANINGS[v.status] for v in verdicts if v.is_measured}
    return " ".join(f"“{label}” means that {meaning}." for label, meaning in said.items())


def finding(outcome: Outcome) -> str:
    if outcome.finding in ("smaller", "larger"):
        return f"clearly {outcome.finding}"
    if outcome.finding == "opposite":
        return "reversed" if outcome.sign else "against the claim"
    return outcome.finding


def comparison(paper: Replication, outcome: Outcome) -> str:
    """Such as "ABS's lead over a bag of words, in points of ROUGE-1"."""
    check = outcome.check
    if check.effect.is_ratio:
        return f"{check.title}, as a ratio"
    term, *_ = check.effect.terms
    if term.metric.endswith("loss"):
        return f"{check.title}, in nats per word (log perplexity)"
    if term.metric.startswith(("rouge", "bleu")):
        return f"{check.title}, in points of {metric_label(paper, term.metric)}"
    term, system = next(iter((outcome.chosen or {}).items()))
    is_share = system.measures(term.split, term.metric)[0].is_percentage
    return f"{check.title}, in {'percentage points' if is_share else term.metric}"


def to_settle(outcome: Outcome) -> str:
    """How many seeds or test rows would decide an inconclusive comparison."""
    if outcome.finding != "inconclusive" or not outcome.effect or not outcome.chosen:
        return ""
    if not outcome.effect.reach:  # no row differs: nothing can narrow
        return ""
    trained = [len(s.records) for s in outcome.systems if s.run.kind == "neural"]
    splits = [(s.records[0].splits, term.split) for term, s in outcome.chosen.items()]
    rows = [scored[split].test_set.rows for scored, split in splits if split in scored]
    more_seeds, more_rows = outcome.effect.needed(outcome.reach_to_settle)
    end = "would settle it" + ("." if outcome.expected else ", if our estimate stands.")
    ways = []
    if trained and 0 < more_seeds < OUT_OF_REACH:
        ways.append(f"{_about(more_seeds * min(trained))} seeds")
    if rows and more_rows < OUT_OF_REACH:
        ways.append(f"{_about(more_rows * min(rows))} rows")
    if ways:
        return f"About {' or '.join(ways)} {end}"
    reach, now = outcome.reach_to_settle, outcome.effect.reach
    if reach and (both := (now / reach) ** 2) < OUT_OF_REACH:
        return f"About {_about(both)} times both the seeds and the rows {end}"
    return "It is too close to its limit for any practical number of seeds or rows to settle."


def _about(count: float) -> str:
    """Rounded up to two digits."""
    unit = 10 ** max(math.floor(math.log10(max(count, 1))) - 1, 0)
    return f"{math.ceil(count / unit) * unit:,}"
