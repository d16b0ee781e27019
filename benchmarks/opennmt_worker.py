"""Runs OpenNMT-py, in its own environment, and times it from the inside.

    python opennmt_worker.py TASK ARGUMENTS.json RESULT.json

No time includes starting Python, building the model or loading it.
"""

import json
import sys
import time
from functools import partial
from pathlib import Path

import torch
from torch.optim.optimizer import register_optimizer_step_post_hook


def train(flags: list[str]) -> dict:
    """The time at the end of each update, and the number of parameters."""
    from onmt.bin.train import _get_parser, train

    found = {"times": []}

    def updated(optimizer, *_):
        found["times"].append(time.perf_counter())
        found["parameters"] = sum(p.numel() for p in optimizer.param_groups[0]["params"])

    register_optimizer_step_post_hook(updated)
    train(_get_parser().parse_args(flags))
    return found


def translate(flags: list[str]) -> dict:
    from onmt.bin.translate import _get_parser
    from onmt.inference_engine import InferenceEnginePY
    from onmt.utils.parse import ArgumentParser

    options = _get_parser().parse_args(flags)
    ArgumentParser.validate_translate_opts(options)
    ArgumentParser._get_all_transform_translate(options)
    mend_copy_attention(options.models[0])
    engine = InferenceEnginePY(options)
    started = time.perf_counter()
    engine.infer_file()
    seconds = time.perf_counter() - started
    return {"seconds": seconds, "summaries": Path(options.output).read_text("utf-8").splitlines()}


def mend_copy_attention(file: str) -> None:
    """This version trains a model with copy attention, but cannot decode one. It looks for the
    generator's weights in another place than it saves them, does not tell its reader to keep the
    source's words, and loses track of whose words are whose once an input has finished."""
    from onmt import inference_engine
    from onmt.translate.translator import Inference

    checkpoint = torch.load(file)
    if not checkpoint["opt"].copy_attn:
        return
    checkpoint["model"] |= {f"generator.{n}": t for n, t in checkpoint["generator"].items()}
    torch.save(checkpoint | {"generator": {}}, file)
    reader, step = inference_engine.build_dynamic_dataset_iter, Inference._decode_and_generate

    def step_on_open_inputs(self, words, memory, batch, **more):
        own = [batch["src_ex_vocab"][b] for b in more["batch_offset"].tolist()]
        return step(self, words, memory, batch | {"src_ex_vocab": own}, **more)

    inference_engine.build_dynamic_dataset_iter = partial(reader, copy=True)
    Inference._decode_and_generate = step_on_open_inputs


def transplant(files: list[str]) -> dict:
    """Replace every weight of a checkpoint."""
    checkpoint, weights = (torch.load(file) for file in files)
    for part, tensors in weights.items():
        shapes = [{n: t.shape for n, t in side.items()} for side in (tensors, checkpoint[part])]
        assert shapes[0] == shapes[1], shapes
    torch.save(checkpoint | weights, files[0])
    return {"words": checkpoint["vocab"]["tgt"]}


if __name__ == "__main__":
    task, arguments, result = sys.argv[1:]
    found = globals()[task](json.loads(Path(arguments).read_text("utf-8")))
    Path(result).write_text(json.dumps(found), "utf-8")
