"""Run by test_edits.py, on a copy of the library. For each function that it is given, it edits the
file and reports whether the edit changed the trained weights and the written summaries.

    python edit_the_library.py COPY MODULE:FUNCTION...
"""

import ast
import importlib
import json
import os
import sys
from collections import defaultdict
from pathlib import Path

import torch

# Put into the edited file. It spoils what one function returns: the one that the environment names.
EDIT = """
def edited(function):
    import functools, os, torch

    def spoilt(x, factor=0.5):
        if isinstance(x, tuple | list):
            parts = [spoilt(part, 0.5 + n) if n < 2 else part for n, part in enumerate(x)]
            return type(x)(*parts) if hasattr(x, "_fields") else type(x)(parts)
        if callable(x):
            return lambda *given: spoilt(x(*given))
        if isinstance(x, float) or (torch.is_tensor(x) and x.is_floating_point()):
            return x * factor
        if not torch.is_tensor(x) or "best_extensions" in function.__name__:
            return x
        if x.dtype == torch.bool:
            return torch.ones_like(x)
        return torch.arange(int(os.environ["V"])) if x.dim() == 1 else x.clamp(max=3)

    @functools.wraps(function)
    def call(*given, **named):
        result = function(*given, **named)
        return spoilt(result) if os.environ["EDITED"] == function.__qualname__ else result

    return call
"""
TRICKS = {"shortlist": 5, "target_vocabulary": 14, "calibrate_shortlist": True, "feedback": 0.5}
SMALL = {"embedding": 6, "beam": 2, "max_length": 3, "min_length": 2, "embedding_scale": 1.0}
MODELS = [
    ("nallapati2016", {"hidden": 6, "attention": 4, "pointer": True, "temporal": True}),
    ("nallapati2016", {"hidden": 6, "attention": 4, "hierarchical": True}),
    ("chopra2016", {"decoder": "elman"}),
    ("chopra2016", {"decoder": "lstm"}),
    ("chopra2016", {"decoder": "luong"}),
    ("free2026", {"hidden": 8, "attention": 6, "parallel": True, "selection": 1.0}),
    ("free2026", {"transformer": True, "heads": 2, "feed_forward": 4}),
    ("denil2014", {}),
]
TEXTS = [
    ("the cat sat . zebras saw the cat", "zebras saw cat"),
    ("a dog barked", "dog barked at a"),
]
MORE = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]


def outcome(chapter, settings):
    """The weights after one update, and what the model wrote before it."""
    from sumbook.corpora import reviews
    from sumbook.experiments.fast.trainer import FastTrainer
    from sumbook.experiments.runs.networks import make_network
    from sumbook.experiments.runs.writer import Writer
    from sumbook.text.vocabulary import Vocabulary

    paper = importlib.import_module(f"sumbook.papers.{chapter}")
    words = Vocabulary.build(
        [["the", "cat", "sat", ".", "saw", "a", "dog", "barked", "at"], MORE], []
    )
    words = Vocabulary(words.words, words.counts, 14)
    os.environ["V"] = str(words.target_size)
    recipe = paper.Recipe(**({} if chapter == "denil2014" else SMALL | TRICKS | settings))
    torch.manual_seed(0)
    network, written = make_network(paper.build, recipe, words), None
    if chapter == "denil2014":
        batch = reviews.collate([reviews.Review.read(text, 1) for text, _ in TEXTS], words)
    else:
        writer = Writer(network, recipe, words)
        pairs = [writer.pair(writer.read(text), summary) for text, summary in TEXTS]
        batch, written = writer.collate(pairs), repr(writer.search(pairs))
        network.shortlist.listed += torch.arange(14)  # as if it had trained for a while
    FastTrainer(network.train(), [], [], list, recipe.changed({"optimizer": "sgd"}), 1).step(batch)
    return torch.cat([weights.flatten() for weights in network.parameters()]).tolist(), written


def with_edits(source, names):
    tree = ast.parse(source)
    for owner in [tree, *(node for node in tree.body if isinstance(node, ast.ClassDef))]:
        for node in owner.body:
            if isinstance(node, ast.FunctionDef):
                name = node.name if owner is tree else f"{owner.name}.{node.name}"
                node.decorator_list += [ast.Name("edited")] * (name in names)
    return EDIT + ast.unparse(tree)


def changes(name, number, usual):
    """What the edit changes in one model. `usual` keeps the outcomes with no edit at work."""
    if number not in usual:
        os.environ["EDITED"] = ""
        usual[number] = outcome(*MODELS[number])
    os.environ["EDITED"] = name
    found = zip(("weights", "summaries"), outcome(*MODELS[number]), usual[number])
    return [what for what, now, before in found if now != before]


def main(copy, *functions):
    by_module, report, number = defaultdict(list), {}, 0
    for function in functions:
        module, name = function.split(":")
        by_module[module].append(name)
    for module, names in by_module.items():
        file = Path(copy, module.replace(".", "/") + ".py")
        source = file.read_text("utf-8")
        file.write_text(with_edits(source, names), "utf-8")
        for loaded in [name for name in sys.modules if name.partition(".")[0] == "sumbook"]:
            del sys.modules[loaded]
        plain, tuned = {}, {}
        for name in names:
            os.environ["SUMBOOK_PLAIN"] = "1"
            for _ in MODELS:  # until one uses the function
                if expected := changes(name, number, plain):
                    break
                number = (number + 1) % len(MODELS)
            os.environ["SUMBOOK_PLAIN"] = "0"
            report[name] = {"plain": expected, "usual": changes(name, number, tuned)}
        file.write_text(source, "utf-8")
    print(json.dumps(report))


if __name__ == "__main__":
    sys.path.insert(0, sys.argv[1])
    main(*sys.argv[1:])
