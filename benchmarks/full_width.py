"""How each `gpu` recipe starts: its first 500 updates on `highlights`, at full width, on a CPU.

The model, its vocabulary, the rate and the warm-up are the recipe's own. Only the batch is smaller.

    python benchmarks/full_width.py chopra2016
    python benchmarks/full_width.py chopra2016 --set key_scale=0.044
"""

import argparse
import json
from itertools import islice

from report import FOLDER, report

from sumbook.experiments.chapter.parameters import parse_settings
from sumbook.experiments.fast.trainer import FastTrainer
from sumbook.experiments.runs.job import Job
from sumbook.experiments.runs.summarizing import (
    attention_spread,
    pairs_of,
    training_pairs,
    untrained_writer,
)
from sumbook.experiments.runs.training import flushing_denormals
from sumbook.experiments.runs.variants import Variant
from sumbook.training.loop import budget_of, mean_loss, row_losses

NAME, UPDATES, LOOK_EVERY, BATCH, VALID_ROWS = "full-width", 500, 100, 32, 200


def first_updates(chapter: str, changes: dict[str, object]) -> dict[str, object]:
    options = {"corpus": "highlights", "device": "cpu", "overrides": changes}
    job = Job.planned(Variant.named(chapter, None), "gpu", "", **options)
    train = job.prepared()
    writer = untrained_writer(job, train)
    network, pairs = writer.network, training_pairs(writer, train)
    held = pairs_of(writer, job.split("valid"))[:VALID_ROWS]
    updates = budget_of(job.recipe, train) // job.recipe.batch_size  # of the whole run
    settings = job.recipe.changed({"batch_size": BATCH, "examples": BATCH * updates})
    trainer, curve = FastTrainer(network, pairs, [], writer.collate, settings, job.seed), []

    for update, (size, batch) in enumerate(islice(trainer.batches(), UPDATES), start=1):
        network.train()
        trainer.set_learning_rate()
        trainer.step(batch)
        trainer.state.history.examples += size
        if update % LOOK_EVERY == 0:
            loss = mean_loss(row_losses(network, held, writer.collate, BATCH))
            spread = attention_spread(network, writer.collate(held[:64]))
            curve.append({"updates": update, "loss": round(loss, 3), "spread": round(spread, 3)})
            print(job.variant.name, curve[-1], flush=True)
    run = {"chapter": chapter, "variant": job.variant.name, "changes": job.overrides}
    return run | {"parameters": sum(p.numel() for p in network.parameters()), "curve": curve}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("chapter")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    options = parser.parse_args()
    with flushing_denormals():
        found = first_updates(options.chapter, parse_settings(options.set))
    file = FOLDER / f"{NAME}.json"
    earlier = json.loads(file.read_bytes())["runs"] if file.exists() else []
    runs = {(run["chapter"], str(run["changes"])): run for run in [*earlier, found]}
    report(NAME, {"batch": BATCH, "rows": VALID_ROWS, "runs": list(runs.values())})


if __name__ == "__main__":
    main()
