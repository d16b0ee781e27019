import itertools

import numpy as np
import pytest

from sumbook.experiments.records.provenance import Provenance
from sumbook.experiments.records.record import Evidence, Run, write_record
from sumbook.experiments.replication.claims import paper_test_sets
from sumbook.scoring.signature import TestSet
from sumbook.scoring.statistics import Measure

ROWS = 200
CLEAN = Provenance(
    commit="c0ffee" * 6 + "1234",
    uncommitted=False,
    versions={"sumbook": "0.1.0"},
    hardware="a test machine",
    date="2026-01-01",
)


@pytest.fixture
def curve():
    def make(*losses):
        return [
            {"examples": 100 * step, "seconds": step, "train_loss": 3.5, "valid_loss": loss}
            for step, loss in enumerate(losses, 1)
        ]

    return make


@pytest.fixture
def make_run(curve):
    def make(variant="abs", **changes):
        fields = {
            "chapter": "rush2015",
            "variant": variant,
            "scale": "cpu",
            "seed": 1,
            "kind": "neural",
            "corpus": "gigaword-35k",
            "data": {},
            "recipe": {"hidden": 8, **changes.get("overrides", {})},
            "parameters": 1234,
            "examples": 500,
            "train_seconds": 120,
            "curve": curve(5, 4.2, 4.05, 4.0, 4.0),
            "command": f"sumbook train rush2015 --variant {variant}",
            "provenance": CLEAN,
        }
        return Run(**fields | changes)

    return make


@pytest.fixture
def make_record(tmp_path, make_run):
    """A record with the scores asked for. Rows vary in difficulty, alike for every system, and
    each record has noise of its own. The scores themselves come out exactly."""
    count = itertools.count()

    def measure(name, score, rows, number):
        own = np.random.RandomState([number, len(name)]).uniform(-0.02, 0.02, rows)
        noise = np.linspace(-0.1, 0.1, rows) + own - own.mean()
        if name == "perplexity":
            return Measure("perplexity", np.c_[(np.log(score) + noise) * 8, np.full(rows, 8)])
        return Measure("mean", score / 100 + noise)

    def make(variant="abs", test=None, valid=None, on=None, rows=None, protocol=None, **changes):
        number = next(count)
        outputs = changes.pop("outputs", None)
        run = make_run(variant, **changes)
        test = {"rouge1": 25} if test is None else test
        evidence = {}
        for split, scores in {"test": test, "valid": valid}.items():
            corpus = on or run.corpus
            known = paper_test_sets().get(corpus.removesuffix("-35k"))
            if known and split == "test" and not rows:
                test_set = TestSet(corpus, split, known.rows, known.hash)
            else:
                test_set = TestSet(corpus, split, rows or ROWS, "ab" * 32)
            if scores:
                measures = {n: measure(n, s, test_set.rows, number) for n, s in scores.items()}
                usual = known.protocol if known else "gigaword"
                evidence[split] = Evidence(test_set, protocol or usual, 1, measures)
        return write_record(tmp_path / "runs" / str(number), run, evidence, outputs)

    return make
