"""The peer, OpenNMT-py: its environment, its files, and calls to it."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import torch

from sumbook.corpora.prepared import Prepared
from sumbook.experiments.allocator import KEPT
from sumbook.experiments.runs.writer import Writer
from sumbook.text.vocabulary import END, PAD, SPECIALS, UNK

VERSION = "3.5.1"
# It asks for an older PyTorch, but runs on ours, so both sides get the same kernels.
NEEDS = (
    "configargparse ctranslate2 tensorboard flask waitress pyonmttok pyyaml sacrebleu rapidfuzz "
    "pyahocorasick six spacy fasttext-wheel numpy<2"
)
WORKER = Path(__file__).with_name("opennmt_worker.py")
THEIR_SPECIALS = [
    UNK,
    PAD,
    END,
    END,
]  # our ids for its first four: we start and end with one symbol


def install(folder: Path) -> Path:
    """Its Python."""
    python, done = folder / "bin" / "python", folder / "installed"
    if not done.exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", folder], check=True)
        pip = [python, "-m", "pip", "install", "--quiet"]
        subprocess.run(
            [*pip, f"torch=={torch.__version__.split('+')[0]}", *NEEDS.split()], check=True
        )
        subprocess.run([*pip, "--no-deps", f"OpenNMT-py=={VERSION}"], check=True)
        done.touch()
    return python


@dataclass(frozen=True)
class Peer:
    python: Path
    folder: Path  # for its data, checkpoints and log
    threads: int
    keeps_memory: bool = True  # the allocator settings that Sumbook gives itself

    def write(self, name: str, texts: list[list[str]]) -> None:
        (self.folder / name).write_text("".join(" ".join(t) + "\n" for t in texts), "utf-8")

    def write_training(self, pairs: Prepared) -> None:
        """The pairs, and our words in our order, with their ranks standing in for counts."""
        self.write("train.src", list(pairs.sources))
        self.write("train.tgt", list(pairs.targets))
        words = pairs.vocabulary().words[len(SPECIALS) :]
        self.write("words", [[word, str(len(words) - rank)] for rank, word in enumerate(words)])

    def call(self, task: str, arguments: list[str]) -> dict:
        (self.folder / "arguments.json").write_text(json.dumps(arguments), "utf-8")
        environment = os.environ | {
            "OMP_NUM_THREADS": str(self.threads),
            "TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD": "1",  # or it cannot read its own checkpoints
        }
        if self.keeps_memory:
            environment |= {f"MALLOC_{name}_THRESHOLD_": str(KEPT) for name in ("MMAP", "TRIM")}
        command = [self.python, WORKER, task, "arguments.json", "result.json"]
        ran = subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, text=True
        )
        if ran.returncode:
            sys.exit(f"OpenNMT-py failed:\n{ran.stderr[-3000:]}")
        return json.loads((self.folder / "result.json").read_text("utf-8"))

    def train(self, name: str, settings: dict[str, object]) -> dict:
        usual = {
            "data": {"corpus_1": {"path_src": "train.src", "path_tgt": "train.tgt"}},
            "src_vocab": "words",
            "share_vocab": True,
            "vocab_size_multiple": 1,
            "save_model": name,
            "batch_type": "sents",
            "bucket_size": 35_000,
            "num_workers": 0,
            "optim": "adam",
            "adam_beta2": 0.98,
            "max_grad_norm": 1.0,
        }
        return self.call("train", flags(usual | settings))

    def translate(self, checkpoint: str, source: str, settings: dict[str, object]) -> dict:
        files = {"model": checkpoint, "src": source, "output": "summaries"}
        return self.call("translate", flags(files | settings))

    def give_weights(self, checkpoint: str, writer: Writer) -> None:
        """Put the weights of our `luong-nmt`, with a shared table, into the peer's same model."""
        network = writer.network
        ids = [*THEIR_SPECIALS, *range(len(SPECIALS), len(writer.vocabulary))]
        table, bias = network.embedding.weight[ids], network.output.bias[ids]
        bias[2] = -1e4  # its start symbol is never written
        model = {f"encoder.rnn.{n}": p for n, p in network.encoder.lstm.named_parameters()}
        model |= {f"decoder.rnn.layers.{n}": p for n, p in network.decoder.cells.named_parameters()}
        model["decoder.attn.linear_out.weight"] = network.decoder.W_c.weight
        for side in ("encoder", "decoder"):
            model[f"{side}.embeddings.make_embedding.emb_luts.0.weight"] = table
        generator = {"weight": table @ network.output.project.weight, "bias": bias}
        torch.save({"model": model, "generator": generator}, self.folder / "ours.pt")
        words = self.call("transplant", [checkpoint, "ours.pt"])["words"]
        assert words[len(THEIR_SPECIALS) :] == list(writer.vocabulary.words[len(SPECIALS) :])


def flags(settings: dict[str, object]) -> list[str]:
    words = []
    for name, value in settings.items():
        if value is not False:
            words += [f"--{name}"] if value is True else [f"--{name}", str(value)]
    return words
