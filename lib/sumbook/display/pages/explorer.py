"""Every published score, to be filtered in the page itself."""

from collections import defaultdict
from dataclasses import astuple
from typing import Any

from sumbook.choices import SCALES
from sumbook.display.colours import BASELINE, colour
from sumbook.display.interactive import Interactive, rounded
from sumbook.display.names import first_author, name_of, with_statistic
from sumbook.display.published import Records, with_yours
from sumbook.display.stages import also_trained_on
from sumbook.experiments.records.systems import System, group
from sumbook.experiments.replication import all_replications, get_replication
from sumbook.experiments.replication.checks import ROUGE

# Perplexity is left out: it does not compare between vocabularies, or with a pointer's.
SUMMARY_METRICS = (*ROUGE, "bleu", "copy_rate", "length")
BASELINES = "Baselines and pretrained models"


def results_explorer(records: Records = None) -> Interactive:
    tests: dict[tuple[str, str], list[System]] = defaultdict(list)
    for system in group(r for r in with_yours(records) if "test" in r.splits and r.run.is_result):
        signature = system.records[0].splits["test"].signature
        if not system.is_probe:
            tests[system.run.corpus, signature].append(system)
    corpora = [_corpus(systems) for systems in sorted(tests.values(), key=len, reverse=True)]
    corpora = [corpus for corpus in corpora if corpus["metrics"]]
    names = "; ".join(corpus["name"] for corpus in corpora) or "nothing yet"
    colours = {first_author(paper.chapter): colour(paper.chapter) for paper in all_replications()}
    return Interactive(
        script="results",
        title="Our runs, ranked",
        data={"scales": SCALES[1:], "corpora": corpora, "colours": colours | {BASELINES: BASELINE}},
        alt=f"A ranking of our runs by scale, corpus, metric and chapter. It covers {names}.",
        caption="A dot is a score, and its line the 95% interval. Try “Words”: a metric that "
        "counts matching words also depends on how many a model writes.",
    )


def _corpus(systems: list[System]) -> dict[str, Any]:
    """Systems that share a training corpus, and were scored alike on the same rows."""
    run, tested_on = systems[0].run, systems[0].tested_on
    paper = get_replication(run.chapter)
    metrics = []
    for metric in dict.fromkeys([*paper.main_metrics, *SUMMARY_METRICS]):
        if have := [system for system in systems if system.has("test", metric)]:
            label = with_statistic(paper, metric, have[0].records[0].splits["test"].protocol)
            metrics.append({"name": label, "rows": [_row(system, metric) for system in have]})
    name = run.corpus if tested_on == run.corpus else f"{run.corpus}, tested on {tested_on}"
    return {"name": name, "trained": paper.trained_on(run.corpus), "metrics": metrics}


def _row(system: System, metric: str) -> dict[str, Any]:
    run, chapter = system.run, first_author(system.run.chapter)
    return {
        "name": name_of(system).readable,
        "scales": SCALES[1:] if get_replication(run.chapter).only_scale else [run.scale],
        "chapter": chapter,
        "kind": BASELINES if colour(run.variant, run.chapter) == BASELINE else chapter,
        "also": list(also_trained_on(run)),
        "seeds": len(system.records) if run.kind == "neural" else 0,
        "interval": rounded(list(astuple(system.score("test", metric))), 2),
    }
