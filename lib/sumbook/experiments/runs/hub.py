"""Pretrained models from Hugging Face. They need the extra `pretrained`."""

from collections.abc import Sequence
from typing import Any

import torch

from sumbook.errors import UserError
from sumbook.scoring.faithfulness import JUDGE
from sumbook.training.batching import in_length_order

REVISIONS = {
    "google-t5/t5-small": "df1b051c49625cf57a3d0d8d3863ed4d13564fe4",
    "facebook/bart-large-mnli": "d7645e127eaf1aefc7862fd59a17a5aa8558b8ce",
}
AT_ONCE = 16  # pairs that the judge reads


def download(name: str, task: str = "Seq2SeqLM") -> tuple[Any, Any]:
    """A network and its tokenizer. `task` ends the name of an `AutoModelFor...` class."""
    try:
        import transformers
    except ImportError:
        raise UserError(
            f"{name} needs the package transformers. In the checkout, run: "
            "pip install -e '.[pretrained]'"
        ) from None
    loader, revision = getattr(transformers, f"AutoModelFor{task}"), REVISIONS[name]
    try:
        network = loader.from_pretrained(name, revision=revision, use_safetensors=True)
        return network, transformers.AutoTokenizer.from_pretrained(name, revision=revision)
    except OSError as error:
        raise UserError(f"Cannot download {name} from Hugging Face: {error}") from None


@torch.inference_mode()
def contradicted(
    sources: Sequence[str], summaries: Sequence[str], device: torch.device | str = "cpu"
) -> list[bool]:
    """Whether contradiction is the likeliest of the judge's three labels. It reads at most
    1,024 subwords of a pair, and text that spells one of its symbols, as <unk> does, stays text.
    The judge is a download of 1.6 GB."""
    judge, tokenizer = download(JUDGE, "SequenceClassification")
    judge.to(device).eval()
    pairs = tokenizer(list(sources), list(summaries), truncation=True, split_special_tokens=True)
    ids = pairs["input_ids"]
    labels: dict[int, int] = {}
    for rows in in_length_order(list(map(len, ids)), AT_ONCE):
        batch = tokenizer.pad({"input_ids": [ids[row] for row in rows]}, return_tensors="pt")
        labels.update(zip(rows, judge(**batch.to(device)).logits.argmax(dim=-1).tolist()))
    return [labels[row] == judge.config.label2id["contradiction"] for row in range(len(ids))]
