"""A pretrained reference: T5, fine-tuned by the book's own loop and scored by its own protocol.

It needs the extra `pretrained`, and downloads the model on first use. Its checkpoint takes a
gigabyte while it trains. The finished run keeps the record, and no model.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from sumbook.corpora.store import Split
from sumbook.experiments.records.record import Record, write_record
from sumbook.experiments.runs.hub import download
from sumbook.experiments.runs.job import Job
from sumbook.experiments.runs.scoring import summary_evidence
from sumbook.experiments.runs.training import RunTrainer
from sumbook.papers.recipes import SummarizerRecipe
from sumbook.text.reading import read_source, read_target
from sumbook.training.batching import in_length_order

MODELS = {"t5-small": "google-t5/t5-small"}
PROMPT = "summarize: "  # as in T5's own training
SEARCH_BATCH = 64


@dataclass(frozen=True)
class Pieces:
    source: list[int]
    target: list[int]

    def __len__(self) -> int:
        return len(self.source)


class Reference(nn.Module):
    """A `transformers` model, as the training loop wants it."""

    def __init__(self, network: Any, tokenizer: Any, recipe: SummarizerRecipe):
        super().__init__()
        self.network, self.tokenizer, self.recipe = network, tokenizer, recipe
        self.pad: int = tokenizer.pad_token_id

    def pieces(self, split: Split) -> list[Pieces]:
        """The words that the other models read, cut into T5's pieces."""
        sources = [read_source(row["source"], self.recipe).words for row in split.rows]
        targets = [read_target(row["targets"][0], self.recipe) for row in split.rows]
        read = self.tokenizer([PROMPT + " ".join(words) for words in sources])["input_ids"]
        written = self.tokenizer([" ".join(words) for words in targets])["input_ids"]
        return list(map(Pieces, read, written))

    def collate(self, rows: Sequence[Pieces]) -> tuple[Tensor, Tensor]:
        def padded(ids: list[list[int]]) -> Tensor:
            table = pad_sequence(list(map(torch.tensor, ids)), True, self.pad)
            return table.to(self.network.device)

        return padded([row.source for row in rows]), padded([row.target for row in rows])

    def forward(self, batch: tuple[Tensor, Tensor]) -> tuple[Tensor, Tensor]:
        """Each row's summed loss, and its number of pieces."""
        source, target = batch
        before = self.network.prepare_decoder_input_ids_from_labels(target)
        logits = self.network(source, source != self.pad, before, use_cache=False).logits
        losses = F.cross_entropy(
            logits.flatten(0, 1).float(), target.flatten(), ignore_index=self.pad, reduction="none"
        )
        return losses.view_as(target).sum(dim=1), (target != self.pad).sum(dim=1).float()

    @torch.no_grad()
    def write(self, split: Split) -> list[str]:
        """The recipe's lengths count pieces here, not words."""
        rows, summaries = self.eval().pieces(split), [""] * len(split)
        for batch in in_length_order([len(row) for row in rows], SEARCH_BATCH):
            source, _ = self.collate([rows[i] for i in batch])
            found = self.network.generate(
                input_ids=source,
                attention_mask=source != self.pad,
                do_sample=False,
                num_beams=self.recipe.beam,
                min_new_tokens=self.recipe.min_length,
                max_new_tokens=self.recipe.max_length,
                suppress_tokens=[self.tokenizer.unk_token_id],  # as the other models never write it
            )
            texts = self.tokenizer.batch_decode(
                found, skip_special_tokens=True, clean_up_tokenization_spaces=False
            )
            for i, text in zip(batch, texts):
                summaries[i] = " ".join(text.split())
        return summaries


def run_pretrained(job: Job) -> Record:
    train, valid, name = job.split("train"), job.split("valid"), MODELS[job.variant.name]
    scored = [valid, job.split("test")] if job.test else [valid]
    network, tokenizer = download(name)
    model = Reference(network, tokenizer, job.recipe_as(SummarizerRecipe))

    torch.manual_seed(job.seed)
    pieces = model.pieces(train), model.pieces(valid)
    run = RunTrainer(job, job.describe([train, valid]), model, *pieces, model.collate).complete()
    outputs = {split.name: model.write(split) for split in scored}
    judging = model.recipe.judged_rows, job.device
    evidence = {s.name: summary_evidence(outputs[s.name], s, *judging) for s in scored}
    run = run.model_copy(update={"seconds": job.seconds, "notes": run.notes | {"pretrained": name}})
    return write_record(job.folder, run, evidence, outputs.get("test"))
