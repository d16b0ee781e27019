"""The limits on what the repository and the wheel hold. book/guide/maintaining.md lists them."""

from collections import defaultdict
from pathlib import Path

import pytest

from sumbook.corpora.identity import KNOWN
from sumbook.corpora.kinds import corpus_kind, is_gigaword
from sumbook.display.site.downloads import make_wheel
from sumbook.experiments.campaign.all_runs import all_runs
from sumbook.experiments.campaign.planned_run import Published
from sumbook.experiments.records.record import load_records
from sumbook.experiments.runs.model_files import names
from sumbook.paths import WEIGHTS

ROOT = Path(__file__).parents[1]
RECORD_LIMIT = 2**20


@pytest.fixture(scope="module")
def records():
    return load_records()


def size(folder):
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def rows_scored(planned):
    """A training run scores its validation rows too."""
    splits = KNOWN[planned.tested_on or planned.corpus].splits
    if planned.tested_on:
        return splits["test"].rows
    held_out = splits.get("valid", splits["train"])  # IMDb's come from its training split
    return splits["test"].rows + min(held_out.rows, planned.recipe.valid_rows or 10**9)


def kind(corpus):
    """The protocol decides a row's scores, and only on Gigaword are the summaries kept too."""
    return corpus_kind(corpus).protocol, is_gigaword(corpus)


def planned_sizes(scale, records):
    """Of each record that the campaign lacks, at the most bytes a row of any on its corpus or,
    where there is none yet, of its kind."""
    bytes_a_row = defaultdict(list)
    for record in records:
        rows = sum(split.test_set.rows for split in record.splits.values())
        for like in (record.tested_on, kind(record.tested_on)):
            bytes_a_row[like].append(size(record.folder) / rows)
    published = Published(records).records
    lacking = [run for run in all_runs(scale) if run.name not in published]
    corpora = (run.tested_on or run.corpus for run in lacking)
    return [
        rows_scored(run) * max(bytes_a_row[corpus] or bytes_a_row[kind(corpus)])
        for run, corpus in zip(lacking, corpora)
    ]


def test_each_record_fits_its_allowance_and_so_will_those_of_the_gpu_campaign(records):
    largest = max(records, key=lambda record: size(record.folder))
    assert size(largest.folder) < RECORD_LIMIT, largest.folder
    assert max(planned_sizes("gpu", records), default=0) < RECORD_LIMIT


def test_the_committed_models_fit_their_allowance():
    assert {folder.name for folder in WEIGHTS.iterdir()} <= set(names())
    assert size(WEIGHTS) < 48 * 2**20


def test_the_wheel_stays_under_100_mb_with_the_whole_gpu_campaign(records, tmp_path):
    today = make_wheel(ROOT, tmp_path).stat().st_size
    assert today > size(WEIGHTS) / 2  # or it would not be the wheel that holds them
    assert today + sum(planned_sizes("gpu", records)) < 100_000_000
