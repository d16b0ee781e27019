from dataclasses import replace

import pytest

from sumbook.experiments.records.publish import objections
from sumbook.experiments.runs.job import Job
from sumbook.experiments.runs.running import run_job


def job_at(commit, folder, uncommitted=False, **overrides):
    job = Job.checked("rush2015", "abs", "smoke", folder, device="cpu", overrides=overrides)
    code = {"commit": commit, "uncommitted": uncommitted}
    return replace(job, provenance=job.provenance.model_copy(update=code))


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    return run_job(job_at("old", tmp_path_factory.mktemp("trained"), uncommitted=True))


def test_a_shared_network_names_the_code_that_scored_and_that_trained(trained, tmp_path):
    record = run_job(job_at("new", tmp_path, beam=1), trained.folder)
    assert (record.run.weights, record.run.provenance.commit) == (trained.run.weights, "new")
    sitting = {"until": trained.run.examples, "commit": "old", "uncommitted": True}
    assert record.run.notes["resumed"] == [sitting]
    assert any("uncommitted" in reason for reason in objections(record))


def test_the_same_code_leaves_no_note(trained, tmp_path):
    record = run_job(job_at("old", tmp_path, uncommitted=True, beam=1), trained.folder)
    assert "resumed" not in record.run.notes | trained.run.notes
