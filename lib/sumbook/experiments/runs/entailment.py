"""A pretrained entailment model, as the judge of whether a source contradicts its summary.

It needs the extra `pretrained`, and downloads 1.6 GB on first use.
"""

from collections.abc import Sequence

import torch

from sumbook.experiments.runs.hub import download
from sumbook.scoring.faithfulness import JUDGE
from sumbook.training.batching import in_length_order

AT_ONCE = 16


@torch.inference_mode()
def contradicted(
    sources: Sequence[str], summaries: Sequence[str], device: torch.device | str = "cpu"
) -> list[bool]:
    """Whether contradiction is the most probable of the judge's three labels. It reads at most
    1,024 subwords of a pair, and text that spells one of its symbols, as <unk> does, stays text."""
    judge, tokenizer = download(JUDGE, "SequenceClassification")
    judge.to(device).eval()
    pairs = tokenizer(list(sources), list(summaries), truncation=True, split_special_tokens=True)
    ids = pairs["input_ids"]
    labels: dict[int, int] = {}
    for rows in in_length_order(list(map(len, ids)), AT_ONCE):
        batch = tokenizer.pad({"input_ids": [ids[row] for row in rows]}, return_tensors="pt")
        labels.update(zip(rows, judge(**batch.to(device)).logits.argmax(dim=-1).tolist()))
    return [labels[row] == judge.config.label2id["contradiction"] for row in range(len(ids))]
